#include "gitbox/notice/thread.h"

#include <string.h>

const char *const fact_names[] = {"participant",    "reviewer", "mention",   "path",
                                  "review_request", "author",   "attention", NULL};

struct thread thread_unknown(void)
{
    return (struct thread){.title = "", .author = "", .last_actor = "", .url = ""};
}

static void add_fact(struct arena *arena, struct thread *thread, struct fact fact)
{
    *ARRAY_PUSH(arena, &thread->facts) = fact;
}

void thread_add_facts(struct arena *arena, struct thread *thread, enum fact_kind kind,
                      const struct names *values, const char *by)
{
    ARRAY_EACH (value, values)
        add_fact(arena, thread, (struct fact){kind, *value, by});
}

struct thread thread_of_notice(struct arena *arena, const struct notice *notice)
{
    enum event event = notice->event;
    struct thread thread = {
        .type = notice->type,
        .title = notice->title,
        .author = notice->author          ? notice->author
                  : event == EVENT_OPENED ? notice->actor
                                          : "",
        .last_actor = notice->actor,
        .url = notice->url,
        .state = notice->state,
        .state_date = notice->state == STATE_UNKNOWN ? 0 : notice->date,
        .last_date = notice->date,
        .news = notice,
    };
    if (notice_is_writing(notice))
        add_fact(arena, &thread, (struct fact){FACT_PARTICIPANT, notice->actor, ""});
    if (event == EVENT_REVIEW || event == EVENT_APPROVED || event == EVENT_CHANGES_REQUESTED)
        add_fact(arena, &thread, (struct fact){FACT_REVIEWER, notice->actor, ""});
    if (event == EVENT_REVIEW_REQUESTED || strcmp(notice->reason, "review_requested") == 0)
        add_fact(arena, &thread, (struct fact){FACT_REVIEW_REQUEST, "", ""});
    if (notice->author && *notice->author)
        add_fact(arena, &thread, (struct fact){FACT_AUTHOR, notice->author, ""});
    if (notice->states_attention)
        add_fact(arena, &thread, (struct fact){FACT_ATTENTION, "", ""});
    thread_add_facts(arena, &thread, FACT_ATTENTION, &notice->attention, "");
    thread_add_facts(arena, &thread, FACT_REVIEWER, &notice->reviewers, "");
    thread_add_facts(arena, &thread, FACT_REVIEW_REQUEST, &notice->asked, "");
    thread_add_facts(arena, &thread, FACT_MENTION, &notice->mentions, notice->actor);
    thread_add_facts(arena, &thread, FACT_PATH, &notice->paths, "");
    return thread;
}

void thread_merge(struct arena *arena, struct thread *into, const struct thread *from)
{
    bool later = from->last_date >= into->last_date;
    if (*from->title && (later || !*into->title))
        into->title = from->title;
    if (*from->url && (later || !*into->url))
        into->url = from->url;
    if (later) {
        into->type = from->type;
        into->last_date = from->last_date;
        into->last_actor = from->last_actor;
    }
    if (!*into->author)
        into->author = from->author;
    if (from->state_date > into->state_date ||
        (from->state_date == into->state_date && from->state > into->state)) {
        into->state = from->state;
        into->state_date = from->state_date;
    }
    into->news = from->news;
    into->done = from->done > into->done ? from->done : into->done;
    into->done_date = from->done_date > into->done_date ? from->done_date : into->done_date;
    ARRAY_EACH (fact, &from->facts)
        add_fact(arena, into, *fact);
}

static size_t *bookmark_for(struct known_facts *known, const void *question)
{
    ARRAY_EACH (bookmark, &known->bookmarks)
        if (bookmark->question == question)
            return &bookmark->passed;
    struct bookmark *bookmark = ARRAY_PUSH(known->arena, &known->bookmarks);
    bookmark->question = question;
    return &bookmark->passed;
}

bool thread_has_fact(const struct thread *thread, const void *question,
                     bool (*answers)(const struct fact *, void *context), void *context)
{
    struct known_facts *known = thread->known;
    size_t afresh = 0, *passed = known && question ? bookmark_for(known, question) : &afresh;
    for (; known && *passed < known->facts.count; ++*passed)
        if (answers(&known->facts.items[*passed], context))
            return true;
    ARRAY_EACH (fact, &thread->facts)
        if (answers(fact, context))
            return true;
    return false;
}

const char *thread_url(struct arena *arena, const struct thread_key *key,
                       const struct thread *thread, const char *post)
{
    bool on_github = strcmp(key->host, DEFAULT_HOST) == 0;
    return link_to_post(arena, on_github ? link_to_github(arena, key, thread->type) : thread->url,
                        post);
}

struct gathering {
    struct arena *arena;
    const char *author;
    struct names reviewers;
};

static bool gather_reviewer(const struct fact *fact, void *context)
{
    struct gathering *gathering = context;
    if (fact->kind == FACT_REVIEWER && !person_is(fact->value, gathering->author))
        names_add_once(gathering->arena, &gathering->reviewers,
                       person_name(gathering->arena, fact->value));
    return false;
}

struct names thread_reviewers(struct arena *arena, const struct thread *thread)
{
    struct gathering gathering = {arena, thread->author};
    thread_has_fact(thread, NULL, gather_reviewer, &gathering);
    return gathering.reviewers;
}
