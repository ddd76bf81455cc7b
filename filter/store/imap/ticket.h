/* A change on its way through apply(). */
#ifndef GITBOX_IMAP_TICKET_H
#define GITBOX_IMAP_TICKET_H

#include "internal.h"

enum stage {
    STAGE_RESUMING, /* an earlier try is said to have put it in its target */
    STAGE_WAITING,
    STAGE_CHECKED, /* it is in its source, and is the right message */
    STAGE_SENT,    /* the server has moved or copied it */
    STAGE_UNSEEN,  /* it was copied, but the copy does not show */
    STAGE_DOUBLED, /* it has been seen in its target, and may still be in its source */
    STAGE_ARRIVED, /* it is in its target alone, and lacks only its labels */
    STAGE_CLOSED,  /* its change has its result */
};

struct ticket {
    struct change *change;
    struct imap_folder *source, *target;
    enum stage stage;
    struct identity identity;
    uint32_t uid;            /* in the source, once it is checked */
    uint64_t cache_key;      /* likewise */
    struct watermark before; /* of the target, once it is sent */
    const char *key;         /* in the target, once it has been seen there */
};

struct tickets {
    struct ticket **items;
    size_t count;
};

/* One call of apply(). */
struct job {
    struct imap *imap;
    struct arena *results;
    struct arena *arena;  /* lasts for one round */
    struct table *claims; /* of this round; see job_claim() */
};

/* A step takes tickets that are at the same stage and share a folder. It moves each to a later
 * stage, or closes it, unless its comment says otherwise. */
typedef void step_function(const struct job *job, struct imap_folder *folder,
                           const struct tickets *tickets);

enum side { SIDE_SOURCE, SIDE_TARGET };

/* Runs a step on those at `stage`, once for each of their sources or targets. */
void tickets_step(const struct job *job, const struct tickets *tickets, enum stage stage,
                  enum side side, step_function *step);

/* Selects the folder for writing, and finds what the keys on that side name. Each want's owner is
 * its ticket. */
struct wants tickets_identify(const struct job *job, struct imap_folder *folder,
                              const struct tickets *tickets, enum side side);

bool ticket_has_labels(const struct ticket *ticket);
void ticket_close(const struct job *job, struct ticket *ticket, enum result result);
void tickets_close(const struct job *job, const struct tickets *tickets, enum result result);

/* True for the first to ask in this round, for that folder and that digest. */
bool job_claim(const struct job *job, const struct imap_folder *folder, uint64_t digest);

step_function step_send, step_remove, step_explain; /* move.c */
step_function step_recognise;                       /* arrivals.c */
step_function step_label;                           /* label.c */

#endif
