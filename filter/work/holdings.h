/* The messages that a mailbox holds, known by their content, whoever stored them and wherever they
 * have been moved. This is how an import stores nothing twice. */
#ifndef GITBOX_HOLDINGS_H
#define GITBOX_HOLDINGS_H

#include "intake.h"

/* Its memory belongs to the arena of its tables. */
struct holdings {
    struct session *session;
    struct table by_header;   /* those that were there at the start */
    struct table taken;       /* the receipts of those that have come since */
    const char *trash, *junk; /* the mailbox's folders for those, or else their usual names */
};

/* Reads the header of every message. One that cannot be read is reported, and counts as not there.
 */
struct holdings holdings_survey(struct session *session, struct arena *arena);

/* If the mailbox holds an arrival's message, says so in the arrival, with memory from `arena`, and
 * returns 0. Otherwise it is held from now on, and the result is a receipt. Blank lines at the end
 * of a message do not count, since mbox files add and lose them. Nor does a message that was
 * imported as thrown away, unless the arrival is too: such a one gets a stamp to be known by. */
uint64_t holdings_take(struct holdings *holdings, struct arena *arena, struct arrival *arrival);

/* For a message that was not stored after all. */
void holdings_withdraw(struct holdings *holdings, uint64_t receipt);

#endif
