/* Sweeping a server's new mail as it arrives, for as long as the program runs. Only the second
 * program links this. */
#ifndef GITBOX_WATCH_H
#define GITBOX_WATCH_H

#include "gitbox/work/hosted.h"

struct watch_options {
    const char *ledger;         /* instead of the configuration's; or NULL */
    const char *default_ledger; /* for a configuration that names none */

    /* For the log. `on_step` may read the session's ledger. */
    void (*on_event)(const char *text);
    void (*on_step)(const struct session *, const struct step *, int64_t run);
};

enum watch_end {
    WATCH_STOPPED,   /* by progress_interrupted() */
    WATCH_UNSWEPT,   /* it never started; this is not reported */
    WATCH_NO_LEDGER, /* it never started, as it could not tell */
};

/* Takes a session that has been through hosted_open(), and whose ledger is closed. Once started, it
 * reports each failure and tries again, and it closes the session's store in the end. */
enum watch_end watch_run(struct session *session, const struct watch_options *options);

#endif
