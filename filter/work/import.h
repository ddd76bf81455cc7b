/* Importing is delivering, in batches. It stops at the next message when progress_interrupted(),
 * and goes on past a message that it cannot store, after naming it. It reports its own failure. */
#ifndef GITBOX_IMPORT_H
#define GITBOX_IMPORT_H

#include "mail/mbox.h"
#include "work/session.h"
#include "work/summary.h"

/* Stores the messages of each file that are not in the mailbox yet, or with `learn` only reads what
 * they tell of their threads. What it has stored is on disk when it returns. False if it had to
 * give up. */
bool import_files(struct session *session, struct mbox *(*next_file)(void *), void *context,
                  bool learn, struct summary *summary);

#endif
