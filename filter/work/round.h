/* One round of `watch`: a sweep of the new mail. It holds the sweeps' lock,
 * the ledger and its memory for no longer, so that other commands can run between rounds, and may
 * even replace the ledger. */
#ifndef GITBOX_ROUND_H
#define GITBOX_ROUND_H

#include "gitbox/work/session.h"

enum round_end {
    ROUND_DONE,
    ROUND_PARTIAL, /* some mail could not be handled */
    ROUND_FAILED,
    ROUND_BUSY, /* another sweep is running; only this is not reported */
};

/* The session's ledger must be closed. */
enum round_end round_run(const struct session *session, const struct watch_options *options);

/* Whether a sweep of the session's mailbox has come to its end, or has at least changed something:
 * one message that cannot be handled keeps every sweep from its end. It reads the open ledger. */
bool round_may_run(struct session *session);

#endif
