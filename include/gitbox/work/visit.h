/* Going to the messages of many copies at once, to read them or their flags. A failure of the store
 * has been reported when it returns false. Call it outside the ledger's lock. */
#ifndef GITBOX_VISIT_H
#define GITBOX_VISIT_H

#include "gitbox/store.h"
#include "gitbox/work/session.h"

struct visit {
    enum extent extent;
    bool for_unread; /* then a copy that may be unread is looked for in all folders */

    /* Called for each message that may be the copy's. Only its notice's id tells for certain. */
    void (*take)(void *context, struct copy *, const struct found *, struct spool *message);
    void *context;
};

bool visit_copies(struct session *session, const struct copies *copies, const struct visit *visit);

#endif
