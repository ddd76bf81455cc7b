/* Collapsing is importing into an empty mailbox and ledger, both temporary, and then writing out
 * what is in sight there. It reports its own failure. */
#ifndef GITBOX_COLLAPSE_H
#define GITBOX_COLLAPSE_H

#include "gitbox/work/import.h"

struct outlet {
    int fd; /* or -1 for nowhere */
    const char *name;
};

/* Gives the session that store and ledger, and fills them. False if it had to give up. */
bool collapse_gather(struct session *session, struct sources *sources, struct summary *summary);

/* Writes each message, in the order in which they came, to one of two mbox files. */
bool collapse_write(struct session *session, struct outlet shown, struct outlet rest,
                    struct summary *summary);

#endif
