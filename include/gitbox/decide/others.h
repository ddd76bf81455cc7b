/* What another computer has done to the account, as far as its claim and the mailbox tell. No I/O.
 * Results belong to the arena, and borrow from the arguments. */
#ifndef GITBOX_OTHERS_H
#define GITBOX_OTHERS_H

#include "gitbox/decide.h"
#include "gitbox/decide/restore.h"

/* The copy's filing before it turned up at `found`, for finding_filing(). A move that another
 * computer has probably made is in it already, so that it does not count as the reader's. */
struct filing others_filing_before(struct arena *arena, const struct plan *plan,
                                   const struct found *found);

/* For restore_step(). If the mailbox has had another ledger, mail that lies in one of our folders,
 * or was found in one, counts as filed and tagged by us. A flag might as well be the reader's. */
void others_share_restoring(struct arena *arena, struct plan *plan, const enum match *answers,
                            const struct found *found, struct original *original);

#endif
