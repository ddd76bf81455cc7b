/* Carrying out the plan for one incoming message. Functions report their own failure. */
#ifndef GITBOX_DELIVERY_H
#define GITBOX_DELIVERY_H

#include "work/pipeline.h"

/* Writes the message to `fd`, with headers if `notice` is not NULL. False if it was not whole. */
bool delivery_filter(struct arena *arena, struct session *session, struct spool *message,
                     const struct notice *notice, int fd);

/* Stores the message, and retires what it supersedes. True means that it is on disk; false, that
 * nothing of it is. A NULL `notice` is ordinary mail. */
bool delivery_store(struct arena *arena, struct session *session, struct spool *message,
                    const struct notice *notice);

struct parcel {
    struct spool *message;
    struct plan *plan; /* NULL for ordinary mail */
    uint64_t flags;    /* besides those of the plan */
    time_t mtime;      /* or 0 for now */
};

/* Writes a parcel for its folder or, failing that, for the inbox, and notes the place in its plan.
 * Unless the Maildir is in bulk, it is published and synced too. */
bool delivery_put(struct arena *arena, struct session *session, const struct parcel *parcel,
                  struct staged *staged);

/* The file that an earlier try of this plan left, if there is one. */
bool delivery_find_own(struct arena *arena, const struct session *session, const struct plan *plan,
                       struct mailfile *file);

#endif
