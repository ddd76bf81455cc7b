/* A change on its way through apply(). */
#ifndef GITBOX_IMAP_APPLY_H
#define GITBOX_IMAP_APPLY_H

#include "internal.h"

enum phase {
    PHASE_RESUMING, /* an earlier try is said to have put it in its target */
    PHASE_WAITING,
    PHASE_CHECKED, /* it is in its source, and is the right message */
    PHASE_SENT,    /* the server has moved or copied it */
    PHASE_UNSEEN,  /* it was copied, but the copy does not show */
    PHASE_DOUBLED, /* it has been seen in its target, and may still be in its source */
    PHASE_ARRIVED, /* it is in its target alone, and lacks only its labels */
    PHASE_CLOSED,  /* its change has its result */
};

struct attempt {
    struct change *change;
    struct imap_folder *source, *target;
    enum phase phase;
    struct identity identity;
    uint32_t uid;            /* in the source, once it is checked */
    uint64_t cache_key;      /* likewise */
    struct watermark before; /* of the target, once it is sent */
    const char *key;         /* in the target, once it has been seen there */
};

struct attempts {
    struct attempt **items;
    size_t count;
};

/* Without MOVE a message needs its room twice for a while, so a tight quota takes several passes.
 */
struct room {
    size_t limit;               /* of messages in a pass */
    size_t used;                /* in this one */
    const struct attempt *last; /* of those */
    size_t failures;            /* in a row, of messages that went alone */
};

/* One pass of apply() over its attempts. */
struct pass {
    struct imap *imap;
    struct arena *results;
    struct arena *arena;    /* lasts for the pass */
    struct table *reserved; /* see pass_reserve() */
    struct room *room;
};

/* Takes attempts that are at the same phase and share a folder. It moves each to a later phase, or
 * closes it, unless its comment says otherwise. */
typedef void phase_function(const struct pass *pass, struct imap_folder *folder,
                            const struct attempts *attempts);

enum side { SIDE_SOURCE, SIDE_TARGET };

/* Runs such a function on those at `phase`, once for each of their sources or targets. */
void attempts_advance(const struct pass *pass, const struct attempts *attempts, enum phase phase,
                      enum side side, phase_function *advance);

/* Selects the folder for writing, and finds what the keys on that side name. Each message's owner
 * is its attempt. */
struct imap_messages attempts_identify(const struct pass *pass, struct imap_folder *folder,
                                       const struct attempts *attempts, enum side side);

bool attempt_has_labels(const struct attempt *attempt);
void attempt_close(const struct pass *pass, struct attempt *attempt, enum result result);
void attempts_close(const struct pass *pass, const struct attempts *attempts, enum result result);

/* True for the first to ask in this pass, for that folder and that digest. */
bool pass_reserve(const struct pass *pass, const struct imap_folder *folder, uint64_t digest);

phase_function move_send, move_remove, move_explain; /* move.c */
phase_function arrivals_recognise;                   /* arrivals.c */
phase_function label_apply;                          /* label.c */

#endif
