/* Leaving: what takes a message back to how it was before we touched it. No I/O. */
#ifndef GITBOX_RESTORE_H
#define GITBOX_RESTORE_H

#include "gitbox/decide/settle.h"

/* How a message was found. Strings are borrowed, and "" for one that we delivered. */
struct original {
    const char *folder;
    const char *undo_data;
    int64_t date;   /* of our first change, in nanoseconds */
    uint64_t flags; /* that it had already when we came to give them, so they are the reader's */
};

/* What a step, once taken, tells of that. */
struct original original_before(const struct step *step);

/* Nothing records the filing of a twin, but all that we ever do to one is to fold it. */
struct filing restore_twins_filing(const struct folding *folding, const struct found *found,
                                   const struct original *original, bool was_delivered);

/* Its change is empty if nothing of ours is left on the message, or the reader has moved it.
 * Delivered mail goes to `inbox`. The result belongs to the arena and borrows from the arguments.
 */
struct step restore_step(struct arena *arena, const struct folding *folding,
                         const struct copy *copy, const struct found *found,
                         const struct original *original, const char *inbox);

#endif
