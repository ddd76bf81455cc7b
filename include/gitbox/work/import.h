/* Importing is delivering, in batches. It stops at the next message when progress_interrupted(),
 * and goes on past a message that it cannot store, after naming it. It reports its own failure. */
#ifndef GITBOX_IMPORT_H
#define GITBOX_IMPORT_H

#include "gitbox/work/session.h"
#include "gitbox/work/sources.h"
#include "gitbox/work/summary.h"

enum import_mode {
    IMPORT_STORE,    /* each message that is not in the mailbox yet */
    IMPORT_REHEARSE, /* the same in pretence; the ledger must be a scratch one */
    IMPORT_LEARN,    /* only what the messages tell of their threads */
    IMPORT_COLLAPSE, /* each message once for each time that it comes */
};

/* The folder in which IMPORT_COLLAPSE puts deleted mail, and notices that it has had already. No
 * rule can name it. */
#define IMPORT_LEFT_OUT "*"

/* What it has stored is on disk when it returns. False if it had to give up. */
bool import_mail(struct session *session, struct sources *sources, enum import_mode mode,
                 struct summary *summary);

#endif
