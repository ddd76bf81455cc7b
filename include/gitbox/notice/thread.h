/* What is known of a pull request, issue or discussion. Knowledge only adds up, and for
 * notices of distinct dates in any order to the same result. A thread borrows its strings, which
 * are never NULL. */
#ifndef GITBOX_THREAD_H
#define GITBOX_THREAD_H

#include "gitbox/base/table.h"
#include "gitbox/notice.h"

enum fact_kind {
    FACT_PARTICIPANT,
    FACT_REVIEWER,
    FACT_MENTION,
    FACT_PATH,
    FACT_REVIEW_REQUEST, /* of a person, or of the reader if it is "" */
    FACT_AUTHOR,         /* by a mail that need not be theirs */
    FACT_ATTENTION,      /* the forge says whose turn it is; "" comes with every such statement */

    FACT_NAMED,          /* a mention that only thanks, credits or is a cc */
    FACT_QUESTION,       /* for a person who is mentioned too; or "", as the post asks something */
    FACT_SHARED_REQUEST, /* for a review: of the reader, unless they have been asked before */
    FACT_ASSIGNMENT,     /* of a person, or of the reader if it is "" */
    FACT_ASSIGNEE,       /* the reader is one, since some time */
    FACT_RETRACTION,     /* of a person's approval or objection */

    /* These are about one wording of a post, and their values are not people. */
    FACT_APPROVAL,
    FACT_OBJECTION,
    FACT_PASS, /* this and the next have the report's kind */
    FACT_FAIL,
    FACT_THANKS,
    FACT_NEWS,
    FACT_DIRECTED,
    FACT_START,
    FACT_QUOTE,
    FACT_EDIT,
    FACT_REMOVAL,
};
extern const char *const fact_names[];

struct fact {
    enum fact_kind kind;
    const char *value;
    const char *by; /* who made a mention: whether that is a robot is the configuration's to say */
};

/* How many of a thread's facts are known not to answer a question. */
struct fact_search {
    const void *question;
    size_t passed;
};

/* Who has opened threads in a repository. */
struct repo_history {
    struct table first_numbers; /* to an int64_t, from person_digest(0, author) */
    time_t since;               /* when its earliest mail was sent; or 0 */
};

/* Facts that many notices share. They are only ever appended to, so that each question need look
 * at each of them once, however long the thread grows. */
struct known_facts {
    struct arena *arena; /* which owns the rest */
    ARRAY_OF(struct fact) facts;
    ARRAY_OF(struct fact_search) searches;
    struct timeline *timeline;          /* once it has been asked for */
    const struct repo_history *history; /* if the rules need it; else NULL */
};

struct thread {
    enum thread_type type;
    const char *title, *author, *last_actor;
    const char *url; /* as in a notice; see thread_url() */
    enum state state;
    time_t state_date, last_date;
    struct known_facts *known;   /* from the ledger; or NULL */
    ARRAY_OF(struct fact) facts; /* besides those */

    const struct timeline *timeline; /* from the ledger, if it was asked for; or NULL */
    const struct notice *news;       /* that has told `facts`; or NULL */
    int64_t done;                    /* the user has dealt with the copies below this serial, */
    time_t done_until;               /* the date of the latest mail when they said so */
    time_t done_date;                /* by `done_folder`: also with the mail from before this, */
    int64_t done_next; /* unless its serial is this or more, and it is only a little older */
};

/* A thread of which nothing is known. */
struct thread thread_unknown(void);

/* What one notice tells. */
struct thread thread_of_notice(struct arena *arena, const struct notice *notice);

void thread_add_facts(struct arena *arena, struct thread *thread, enum fact_kind kind,
                      const struct names *values, const char *by);

/* Adds the fact for a notice's sign-off, objection or result. */
void thread_add_vote(struct arena *arena, struct thread *thread, const struct notice *notice,
                     enum vote vote);

void thread_merge(struct arena *arena, struct thread *into, const struct thread *from);

/* Whether `answers` says true of any fact. Once it has said false of one, it must always do so for
 * the same `question`, which is any address; NULL asks afresh. */
bool thread_has_fact(const struct thread *thread, const void *question,
                     bool (*answers)(const struct fact *, void *context), void *context);

/* The link to a post of the thread, or to the thread itself for "". It is "" if none is known. */
const char *thread_url(struct arena *arena, const struct thread_key *key,
                       const struct thread *thread, const char *post);

/* Whether its title says WIP or draft. */
bool thread_is_draft(const struct thread *thread);

/* Whether the user has dealt with a mail. */
enum { DONE_LATE_SECONDS = 24 * 3600 };
bool thread_is_done_with(const struct thread *thread, int64_t serial, time_t date);

#endif
