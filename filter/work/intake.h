/* Storing messages, one or a batch at a time: under the ledger's lock each is planned, put and
 * recorded; then all are synced; and only then is the ledger committed. */
#ifndef GITBOX_INTAKE_H
#define GITBOX_INTAKE_H

#include "apply.h"
#include "gitbox/decide/headers.h"
#include "planner.h"

struct arrival {
    struct spool *message;
    struct request request; /* its notice is NULL for ordinary mail */
    time_t date;            /* for the stored message; or 0 for now */
    bool is_discarded;      /* the reader had thrown it away, so it must never go to the inbox */

    /* If set, the mailbox has the message there already. It is only recorded, if it is unknown. */
    const struct found *held;
    struct headers headers; /* of that one */

    enum { ARRIVAL_WAITING, ARRIVAL_STORED, ARRIVAL_THERE_ALREADY, ARRIVAL_FAILED } state;
    struct new_message parcel; /* for ordinary mail, its folder may be set beforehand */
    bool is_folded;
    uint64_t id;        /* under which it has been recorded, or 0 */
    bool is_unfinished; /* its custody is ARRIVING */
    const char *log_line;
};

struct arrivals {
    struct arrival *items;
    size_t count;
};

/* Runs the patterns, so call it outside the ledger's lock. `flags` are those that it brings along.
 * The result borrows the message and the notice. */
struct arrival arrival_of(struct arena *arena, const struct session *session, struct spool *message,
                          const struct notice *notice, uint64_t flags);

/* Sets the state of each arrival, and then carries out the retirements that are due. In bulk it
 * leaves refile_threads() to the caller, and stops, and returns false, if the ledger or the disk
 * fails; otherwise it does without the ledger.
 */
bool intake(struct applier *applier, struct arena *arena, const struct arrivals *arrivals);

#endif
