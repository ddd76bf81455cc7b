/* Keeps the configuration and the marks of a long-lived session up to date with their files. */
#ifndef GITBOX_RELOAD_H
#define GITBOX_RELOAD_H

#include "gitbox/work/session.h"

/* Start with `{0}`. Once it has loaded them, it owns the session's configuration and marks. */
struct reloader {
    struct reloaded_file {
        struct arena arena; /* of the last good version */
        uint64_t digest;    /* of the last version, good or not; 0 before the first */
    } config, marks;
};

enum { RELOADED_CONFIG = 1, RELOADED_MARKS = 2 };

/* Loads what has changed, and returns a set of RELOADED_ bits. A version with errors is reported
 * once, and the last good one stays; to be good, a configuration must set `imap`. The session's
 * ledger must be closed, and nothing else may borrow from its configuration. */
unsigned reload(struct reloader *reloader, struct session *session);

void reloader_free(struct reloader *reloader);

#endif
