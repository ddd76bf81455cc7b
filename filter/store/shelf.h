/* A store that puts new mail in a temporary file, and leaves all other mail to the store under it.
 * So mail can be imported, with every decision that this takes, and no mailbox gets any. */
#ifndef GITBOX_SHELF_H
#define GITBOX_SHELF_H

#include "store/store.h"

/* Closing it closes `under`. Unless it `keeps_all`, only notices can be read back. */
struct store *shelf_open(struct store *under, bool keeps_all);

struct shelved {
    const char *folder; /* where it is now */
    struct labels labels;
    const char *headers;
    struct spool message;
};

/* False once its file has failed, which has been reported. */
bool shelf_is_whole(const struct store *shelf);

size_t shelf_count(const struct store *shelf);

/* The message that was put at this position. All of it belongs to the arena. Close its spool
 * whatever the result. Reports its own failure. */
bool shelf_get(struct store *shelf, struct arena *arena, size_t position, struct shelved *shelved);

#endif
