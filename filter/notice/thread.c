#include "notice/thread.h"

#include <string.h>
#include <strings.h>

const char *const fact_names[] = {"participant", "reviewer",       "mention",
                                  "path",        "review_request", NULL};

struct thread thread_unknown(void)
{
    return (struct thread){.title = "", .author = "", .last_actor = ""};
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
        .author = event == EVENT_OPENED ? notice->actor : "",
        .last_actor = notice->actor,
        .state = notice->state,
        .state_date = notice->state == STATE_UNKNOWN ? 0 : notice->date,
        .last_date = notice->date,
    };
    if (notice_is_writing(notice))
        add_fact(arena, &thread, (struct fact){FACT_PARTICIPANT, notice->actor, ""});
    if (event == EVENT_REVIEW || event == EVENT_APPROVED || event == EVENT_CHANGES_REQUESTED)
        add_fact(arena, &thread, (struct fact){FACT_REVIEWER, notice->actor, ""});
    if (event == EVENT_REVIEW_REQUESTED || strcmp(notice->reason, "review_requested") == 0)
        add_fact(arena, &thread, (struct fact){FACT_REVIEW_REQUEST, "", ""});
    thread_add_facts(arena, &thread, FACT_MENTION, &notice->mentions, notice->actor);
    thread_add_facts(arena, &thread, FACT_PATH, &notice->paths, "");
    return thread;
}

void thread_merge(struct arena *arena, struct thread *into, const struct thread *from)
{
    bool later = from->last_date >= into->last_date;
    if (*from->title && (later || !*into->title))
        into->title = from->title;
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
    ARRAY_EACH (fact, &from->facts)
        add_fact(arena, into, *fact);
}

struct names thread_reviewers(struct arena *arena, const struct thread *thread)
{
    struct names reviewers = {0};
    ARRAY_EACH (fact, &thread->facts)
        if (fact->kind == FACT_REVIEWER && strcasecmp(fact->value, thread->author) != 0)
            names_add_once(arena, &reviewers, fact->value);
    return reviewers;
}
