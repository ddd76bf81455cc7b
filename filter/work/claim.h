/* Which of an account's computers files mail. The others only learn. Where the store is no server,
 * this one always does. The ledger must be open, and functions report their own failure. */
#ifndef GITBOX_CLAIM_H
#define GITBOX_CLAIM_H

#include "listing.h"

/* Sets the claimant's `seen` and `others_have_filed`, and changes nothing. */
bool claim_read(struct session *session);

/* The same, and then takes or renews the claim if it may. Returns whether this computer files. The
 * caller holds sweep_lock(), and calls claim_release() in the end. */
bool claim_take(struct session *session);

/* Whether another computer has mail in two folders just now, for want of MOVE. */
bool claim_is_copying(struct session *session);

/* Tells the other computers how far a sweep has come. After an undo or a restore, the reach is
 * REACH_RESTORE and the listing is empty. */
void claim_note_sweep(const struct listing *listing, enum reach reach);

#endif
