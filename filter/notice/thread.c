#include "gitbox/notice/thread.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

const char *const fact_names[] = {
    "participant", "reviewer",  "mention",    "path",     "review_request",
    "author",      "attention", "named",      "question", "shared_request",
    "assignment",  "assignee",  "retraction", "approval", "objection",
    "pass",        "fail",      "thanks",     "news",     "directed",
    "start",       "quote",     "edit",       "removal",  NULL};

struct thread thread_unknown(void)
{
    return (struct thread){.title = "", .author = "", .last_actor = "", .url = ""};
}

static void add_fact(struct arena *arena, struct thread *thread, enum fact_kind kind,
                     const char *value)
{
    *ARRAY_PUSH(arena, &thread->facts) = (struct fact){.kind = kind, .value = value, .by = ""};
}

void thread_add_facts(struct arena *arena, struct thread *thread, enum fact_kind kind,
                      const struct names *values, const char *by)
{
    ARRAY_EACH (value, values)
        *ARRAY_PUSH(arena, &thread->facts) = (struct fact){.kind = kind, .value = *value, .by = by};
}

void thread_add_vote(struct arena *arena, struct thread *thread, const struct notice *notice,
                     enum vote vote)
{
    uint64_t kind = (uint64_t)notice->kind.job << 32 | notice->kind.first_line;
    if (vote != VOTE_NONE)
        add_fact(arena, thread, FACT_APPROVAL + (vote - VOTE_APPROVAL),
                 vote >= VOTE_PASS ? arena_printf(arena, "%" PRIx64, kind) : "");
}

/* A mention that the text does not explain, as where only the forge tells of it, is a plain one. */
static void add_mentions(struct arena *arena, struct thread *thread, const struct notice *notice)
{
    enum { MAX_COMPARED = 100 };
    const struct remarks *remarks = &notice->remarks;
    ARRAY_EACH (name, &notice->mentions) {
        bool is_named = notice->mentions.count <= MAX_COMPARED &&
                        names_has(&remarks->named, *name) && !names_has(&remarks->addressed, *name);
        *ARRAY_PUSH(arena, &thread->facts) = (struct fact){
            .kind = is_named ? FACT_NAMED : FACT_MENTION, .value = *name, .by = notice->actor};
    }
    thread_add_facts(arena, thread, FACT_QUESTION, &remarks->questioned, notice->actor);
}

static void add_wording(struct arena *arena, struct thread *thread, const struct notice *notice)
{
    const struct remarks *remarks = &notice->remarks;
    const struct {
        enum fact_kind kind;
        uint32_t value;
    } traits[] = {
        {.kind = FACT_QUESTION, .value = remarks->asks},
        {.kind = FACT_THANKS, .value = remarks->is_thanks},
        {.kind = FACT_NEWS, .value = remarks->has_news},
        {.kind = FACT_DIRECTED, .value = remarks->is_directed},
        {.kind = FACT_EDIT, .value = notice->is_edit},
        {.kind = FACT_START, .value = remarks->start},
        {.kind = FACT_QUOTE, .value = remarks->quote},
    };
    for (size_t i = 0; i < COUNT_OF(traits); i++)
        if (traits[i].value)
            add_fact(arena, thread, traits[i].kind,
                     traits[i].value > 1 ? arena_printf(arena, "%" PRIx32, traits[i].value) : "");
    thread_add_vote(arena, thread, notice, remarks->stated.vote);
}

static void add_requests(struct arena *arena, struct thread *thread, const struct notice *notice)
{
    bool is_request = notice->event == EVENT_REVIEW_REQUESTED;
    if (is_request && notice->asked.count && notice->source == SOURCE_GITLAB)
        add_fact(arena, thread, FACT_SHARED_REQUEST, "");
    else if (is_request ? !notice->asked.count : strcmp(notice->reason, "review_requested") == 0)
        add_fact(arena, thread, FACT_REVIEW_REQUEST, "");
    thread_add_facts(arena, thread, FACT_REVIEW_REQUEST, &notice->asked, "");
    if (notice_is_for_assignee(notice))
        add_fact(arena, thread, notice->event == EVENT_OPENED ? FACT_ASSIGNMENT : FACT_ASSIGNEE,
                 "");
    thread_add_facts(arena, thread, FACT_ASSIGNMENT, &notice->assigned, "");
}

struct thread thread_of_notice(struct arena *arena, const struct notice *notice)
{
    if (notice->is_removal) {
        struct thread thread = thread_unknown();
        thread.type = notice->type;
        thread.news = notice;
        add_fact(arena, &thread, FACT_REMOVAL, "");
        return thread;
    }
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
        add_fact(arena, &thread, FACT_PARTICIPANT, notice->actor);
    if (notice_is_writing(notice) && event != EVENT_OPENED)
        add_wording(arena, &thread, notice);
    if (event_is_review(event))
        add_fact(arena, &thread, FACT_REVIEWER, notice->actor);
    if (notice->author && *notice->author)
        add_fact(arena, &thread, FACT_AUTHOR, notice->author);
    if (notice->states_attention)
        add_fact(arena, &thread, FACT_ATTENTION, "");
    add_requests(arena, &thread, notice);
    add_mentions(arena, &thread, notice);
    thread_add_facts(arena, &thread, FACT_ATTENTION, &notice->attention, "");
    thread_add_facts(arena, &thread, FACT_REVIEWER, &notice->reviewers, "");
    thread_add_facts(arena, &thread, FACT_RETRACTION, &notice->retracted, "");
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
    into->done_until = from->done_until > into->done_until ? from->done_until : into->done_until;
    ARRAY_EACH (fact, &from->facts)
        *ARRAY_PUSH(arena, &into->facts) = *fact;
}

static size_t *passed_for(struct known_facts *known, const void *question)
{
    ARRAY_EACH (search, &known->searches)
        if (search->question == question)
            return &search->passed;
    struct fact_search *search = ARRAY_PUSH(known->arena, &known->searches);
    search->question = question;
    return &search->passed;
}

bool thread_has_fact(const struct thread *thread, const void *question,
                     bool (*answers)(const struct fact *, void *context), void *context)
{
    struct known_facts *known = thread->known;
    size_t afresh = 0, *passed = known && question ? passed_for(known, question) : &afresh;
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

static int is_no_letter(int c)
{
    return !isalnum(c);
}

/* As a tag, and not in "Save a draft on exit". */
bool thread_is_draft(const struct thread *thread)
{
    for (struct span rest = span_of(thread->title);
         span_take_while(&rest, is_no_letter), rest.len;) {
        struct span word = span_take_while(&rest, isalnum);
        bool is_tag = rest.len && strchr("]):", *rest.data);
        bool is_at_edge = word.data == thread->title || !rest.len;
        if (span_is_nocase(word, "wip") ? is_tag || is_at_edge
                                        : span_is_nocase(word, "draft") && is_tag)
            return true;
    }
    return false;
}

bool thread_is_done_with(const struct thread *thread, int64_t serial, time_t date)
{
    time_t doubtful = serial >= thread->done_next ? DONE_LATE_SECONDS : 0;
    return serial < thread->done || (thread->done_date && date < thread->done_date - doubtful);
}
