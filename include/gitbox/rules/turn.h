/* Whose turn it is in a thread; docs/status.md has the definitions. No I/O. Results belong to the
 * arena, or are borrowed from the thread. */
#ifndef GITBOX_TURN_H
#define GITBOX_TURN_H

#include "gitbox/notice/timeline.h"
#include "gitbox/rules/config.h"

/* In falling order of urgency. */
enum reason {
    REASON_REVIEW,
    REASON_ASSIGNED,
    REASON_MENTION,
    REASON_REPLY,
    REASON_ANSWER,
    REASON_CHECKS,
    REASON_NONE,
};
extern const char *const reason_names[];

struct turn {
    enum reason reason;
    const struct act *act; /* the latest that gives this reason; NULL if there is none */
    time_t renewed;        /* the date of the latest that gives any */
};

/* The thread must have been recalled with its timeline. Muting is the caller's to mind. */
struct turn turn_of(struct arena *arena, const struct config *config, const struct thread *thread);

/* Whether a notice is of a kind that can make it the user's turn, whatever its words are. The
 * thread must have its facts, and its timeline too if the notice has an attention set. */
bool turn_is_given_by(struct arena *arena, const struct config *config, const struct thread *thread,
                      const struct notice *notice);

/* Whether it is a request to the team `whom`. */
bool turn_is_for_team(const struct act *act);

/* Anyone but the user and the robots. */
bool is_person(const struct config *config, const char *login);

#endif
