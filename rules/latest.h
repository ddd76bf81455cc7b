/* The latest acts of each sort in a thread, from which turns and the state of a review follow. They
 * are kept with the timeline, and each act is looked at once, so a long thread costs no more for
 * each mail than a short one. */
#ifndef GITBOX_LATEST_H
#define GITBOX_LATEST_H

#include "gitbox/notice/timeline.h"
#include "gitbox/rules/config.h"

enum { RECENT_POSTS = 16 };

struct acts {
    const struct act **items;
    size_t count;
};

/* Each act may be NULL. None is of a removed post, and none that could give a turn is one that the
 * user has said `done` to. */
struct latest {
    const struct config *config; /* for whom and for what state of the thread they are */
    const char *author;
    int64_t done, done_next;
    time_t done_date;
    size_t count; /* of the timeline's acts that have been looked at */

    bool has_posted;                         /* the user, be it only by an edit */
    const struct act *own;                   /* post */
    const struct act *other;                 /* post, by a person other than the author */
    const struct act *recent[RECENT_POSTS];  /* by people and the author, latest first */
    const struct act *review, *first_review; /* by a person other than the author */

    const struct act *request, *team_request, *assignment, *question, *mention, *naming;
    const struct act *first_request;             /* or sign of one; it may have been dealt with */
    const struct act *reply, *asking_reply;      /* to the user as the author */
    const struct act *attention, *own_attention; /* any set, and one that has the user */

    struct acts votes;   /* each person's sign-off or objection, or its retraction */
    struct acts reports; /* of each robot and kind */
};

/* With the notice in hand. The result belongs to the arena, and borrows from the thread. */
struct latest latest_of(struct arena *arena, const struct config *config,
                        const struct thread *thread);

/* Whether `done` covers an act. */
bool latest_is_done(const struct latest *latest, const struct act *act);

#endif
