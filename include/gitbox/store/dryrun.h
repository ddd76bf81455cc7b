/* The new mail of a store from dryrun_open(). It lies in a temporary file, and is known by the
 * order in which it came. Functions report their own failure. */
#ifndef GITBOX_DRYRUN_H
#define GITBOX_DRYRUN_H

#include "gitbox/store.h"

struct dryrun_mail {
    const char *folder; /* where it is now */
    struct labels labels;
    const char *headers;
    struct spool spool;
};

/* False if its file has failed. */
bool dryrun_count(struct store *store, size_t *count);

/* All of the result belongs to the arena. Close its spool even after a failure. */
bool dryrun_get(struct store *store, struct arena *arena, size_t position,
                struct dryrun_mail *mail);

#endif
