/* Root, at work on another user's files, would leave some that the user cannot read. */
#ifndef GITBOX_OWNER_H
#define GITBOX_OWNER_H

#include "cli.h"

/* For root, loads the configuration, and becomes for good the user who owns it, the ledger or the
 * Maildir. Fails, and reports why, if the owners differ. For anyone else it does nothing. */
bool owner_assume(struct invocation *call);

#endif
