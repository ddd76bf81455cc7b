/* What is known of a pull request, issue or discussion. Knowledge only adds up, and in any order
 * to the same result. A thread borrows its strings, which are never NULL. */
#ifndef GITBOX_THREAD_H
#define GITBOX_THREAD_H

#include "notice/notice.h"

enum fact_kind { FACT_PARTICIPANT, FACT_REVIEWER, FACT_MENTION, FACT_PATH, FACT_REVIEW_REQUEST };
extern const char *const fact_names[];

struct fact {
    enum fact_kind kind;
    const char *value;
    const char *by; /* who made a mention: whether that is a robot is the configuration's to say */
};

struct thread {
    enum thread_type type;
    const char *title, *author, *last_actor;
    enum state state;
    time_t state_date, last_date;
    ARRAY_OF(struct fact) facts;
};

/* A thread of which nothing is known. */
struct thread thread_unknown(void);

/* What one notice tells. */
struct thread thread_of_notice(struct arena *arena, const struct notice *notice);

void thread_add_facts(struct arena *arena, struct thread *thread, enum fact_kind kind,
                      const struct names *values, const char *by);
void thread_merge(struct arena *arena, struct thread *into, const struct thread *from);

/* Those who commented on the code or gave a review, the author excepted. */
struct names thread_reviewers(struct arena *arena, const struct thread *thread);

#endif
