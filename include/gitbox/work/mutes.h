/* Muting by a mail in `mute_folder`. */
#ifndef GITBOX_MUTES_H
#define GITBOX_MUTES_H

#include "gitbox/work/session.h"

/* Sets the session's `marks.by_folder`, in its arena. If the folder cannot be read, that is
 * reported and it mutes nothing. Call it with the ledger open, outside a transaction. */
void mutes_read_folder(struct session *session);

#endif
