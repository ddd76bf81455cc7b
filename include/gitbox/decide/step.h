/* What is to be done to one message. No I/O. Results belong to the arena and, but for a copy,
 * borrow from the arguments. */
#ifndef GITBOX_STEP_H
#define GITBOX_STEP_H

#include "gitbox/decide/copy.h"

enum action {
    ACTION_FOLD,
    ACTION_UNFOLD,
    ACTION_REFILE,
    ACTION_LABEL,
    ACTION_INHERIT,
    ACTION_RESTORE,
};
extern const char *const action_names[];

/* A change to one message, and to the ledger's filing of it. Either may be empty. */
struct step {
    enum action action;
    uint64_t id;
    bool is_twin;        /* it is not the message that the ledger has filed under `id` */
    bool needs_previous; /* it is taken only if the step before it succeeds */
    struct found found;  /* of this, the journal keeps only the undo data */
    struct change change;
    struct filing before, after; /* the key of `after` is known only once the change is made */

    int64_t seq;      /* in the journal; 0 until it is there */
    int64_t run;      /* 0 if it cannot be undone; then it leaves the journal once it is taken */
    int64_t date;     /* in nanoseconds */
    int64_t reverses; /* the `seq` of the step that it undoes, or 0 */
};

struct steps {
    struct step *items;
    size_t count;
};

/* A step that does nothing yet to the copy as it is found. */
struct step step_begin(enum action action, const struct copy *copy, const struct found *found);

/* Whether a step changes neither the message nor its filing. */
bool step_is_idle(const struct step *step);

struct step step_copy(struct arena *arena, const struct step *step);

/* The step that takes a change back, for the message as it is found now and filed as `now`. If we
 * have moved the message on since, what we did then is taken back with it. */
struct step step_reverse(struct arena *arena, const struct step *step, const struct found *found,
                         const struct filing *now);

/* A copy's filing once the step has been taken, and has given it `key`, which may be "". Another
 * process may have changed it to `now` meanwhile. */
struct filing step_result(struct arena *arena, const struct step *step, const struct filing *now,
                          const char *key);

#endif
