/* Mail that arrives, for `filter`, `deliver`, `import` and `explain`. A NULL notice is ordinary
 * mail. Functions report their own failure. */
#ifndef GITBOX_RECEIVE_H
#define GITBOX_RECEIVE_H

#include "gitbox/work/session.h"

/* Writes the message to `fd`, with headers if it is a notice. False if it was not whole. */
bool receive_for_host(struct session *session, struct spool *message, const struct notice *notice,
                      int fd);

/* Stores the message, and retires what it displaces. True means that it is on disk; false, that
 * nothing of it is. */
bool receive_one(struct session *session, struct spool *message, const struct notice *notice);

struct foresight {
    struct policy policy;
    struct plan plan;
    const struct copy *cover; /* that stands for it now, if it has been delivered before; or NULL */
};

/* What receive_one() would do, or for a message that is stored already, would do now if it were
 * not. It changes nothing. The result belongs to the session's arena. */
const struct foresight *receive_foresee(struct session *session, struct spool *message,
                                        const struct notice *notice);

#endif
