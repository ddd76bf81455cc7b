/* The messages that a mailbox holds, known by their content, whoever stored them and wherever they
 * have been moved. This is how an import stores nothing twice. */
#ifndef GITBOX_HOLDINGS_H
#define GITBOX_HOLDINGS_H

#include "work/intake.h"

struct holding {
    uint64_t body; /* its digest; 0 until it is needed */
    struct place
        place; /* its key is "" if this run has stored it, and its folder if that is live */
    struct holding *next; /* with the same header */
};

/* Its memory belongs to the arena of its table. */
struct holdings {
    struct session *session;
    struct table by_header;
    const char *trash, *junk; /* the mailbox's folders for those, or else their usual names */
};

/* Reads the header of every message. One that cannot be read is reported, and counts as not there.
 */
struct holdings holdings_survey(struct session *session, struct arena *arena);

/* If the mailbox holds an arrival's message, says so in the arrival, with memory from `arena`.
 * Otherwise it is held from now on, and the result is its holding. Blank lines at the end of a
 * message do not count, since mbox files add and lose them. Nor does a message that was
 * imported as thrown away, unless the arrival is too. */
struct holding *holdings_take(struct holdings *holdings, struct arena *arena,
                              struct arrival *arrival);

/* For a holding whose message was not stored after all. */
void holding_withdraw(struct holding *holding);

#endif
