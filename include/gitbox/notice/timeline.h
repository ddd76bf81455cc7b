/* What has happened in a thread, and when. Many mails can tell of one act: edits, and other
 * senders' copies. A timeline has each act once, at the earliest of them, in whatever order they
 * are added. Everything in it belongs to its arena. */
#ifndef GITBOX_TIMELINE_H
#define GITBOX_TIMELINE_H

#include "gitbox/base/table.h"
#include "gitbox/notice/thread.h"

enum act_kind {
    ACT_POST,           /* an opening, a comment or a review */
    ACT_MENTION,        /* of `whom`, in a post or in an edit of it */
    ACT_QUESTION,       /* for `whom`, beside the mention */
    ACT_NAMING,         /* a mention that only thanks, credits or is a cc */
    ACT_ASSIGNMENT,     /* of `whom`, or else of the reader */
    ACT_RETRACTION,     /* of the approval or objection of `whom` */
    ACT_SHARED_REQUEST, /* for a review, mailed alike to all who have ever been asked */
    ACT_REQUEST,        /* for the review of `whom`, or else of the reader */
    ACT_PAST_REQUEST,   /* a mail says only that there has been one, at some time */
    ACT_ATTENTION,      /* a mail says whose turn it is: one act without `whom`, and one for each */
    ACT_ENDING,         /* a merge or a closing */
    ACT_OTHER,
};

/* The `serial` of a mail that the ledger does not have yet. */
#define SERIAL_NEW INT64_MAX

/* What a post says in its latest wording. See `struct remarks`. */
struct wording {
    uint64_t copy; /* these are of the mail that has it */
    int64_t serial;
    time_t date;
    enum source source;

    enum vote vote;
    struct report_kind kind;
    bool asks, has_news, is_directed, is_thanks;
    uint32_t start, quote;
    uint64_t paths;

    enum vote verdict; /* given with the forge's button, so that no edit changes it */
    bool is_removed;
};

struct act {
    uint64_t copy;
    int64_t serial; /* rises in the order of arrival; 0 for mail that was only learned from */
    time_t date;
    enum source source;
    enum event event;
    const char *actor, *post;

    enum act_kind kind;
    const char *whom;        /* or "" */
    struct wording *wording; /* of its post; never NULL in a timeline */
    bool is_edit;            /* its mail says so, and then its post is older than `date` */
    bool is_repeat;          /* its mail is one, and so has told no facts */
};

/* Start with `struct timeline timeline = {.arena = arena}`. */
struct timeline {
    struct arena *arena;
    ARRAY_OF(struct act *) acts; /* in the order in which they were added */
    time_t earliest;             /* of their dates; or 0 */
    struct table by_identity;    /* private */

    /* What rules/ has gathered from the acts. It is dropped when one of those changes. */
    struct latest *latest;
};

/* An empty one if the thread has been recalled without. */
const struct timeline *timeline_of(const struct thread *thread);

/* Adds what a mail did, or after that a fact that it told. `mail` needs no `kind`, `whom` or
 * `wording`. */
void timeline_add(struct timeline *timeline, const struct act *mail, const struct fact *fact);

/* The `mail` for a notice. */
struct act act_of_notice(const struct notice *notice);

/* Adds both for a notice, with the facts of `told`. */
void timeline_add_notice(struct timeline *timeline, const struct notice *notice,
                         const struct thread *told);

/* Whether another mail has told of this act. */
bool timeline_has(const struct timeline *timeline, const struct act *act);

/* The wording of the act's post in this timeline, or NULL. */
struct wording *timeline_wording(const struct timeline *timeline, const struct act *act);

/* Whether a mail of a post that is known in the wording `old` changes what that says. */
bool wording_is_changed_by(const struct wording *old, const struct wording *fresh);

/* By date, then by the id of a comment, and then by arrival. Any act is after NULL. */
bool act_is_after(const struct act *act, const struct act *other);

/* The thread's first opening; NULL if only a reopening, or none, has been seen. */
const struct act *timeline_opening(const struct timeline *timeline);

/* GitBox words a reopening as it does an opening, so only what came before tells them apart. */
bool timeline_is_reopened_by(const struct timeline *timeline, const struct notice *notice);

#endif
