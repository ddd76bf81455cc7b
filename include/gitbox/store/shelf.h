/* Messages that are stored only in pretence. They lie in a temporary file, and are known by their
 * position. Functions report their own failure. */
#ifndef GITBOX_SHELF_H
#define GITBOX_SHELF_H

#include "gitbox/base/table.h"
#include "gitbox/store.h"

/* Release it with shelf_close(). */
struct shelf {
    bool failed; /* its file has, and nothing more can be put or got */
    ARRAY_OF(struct shelf_entry) entries;

    struct arena *arena; /* private, as is the rest */
    struct spool file;
    struct table strings;
};

struct shelved {
    const char *folder; /* where it is now */
    struct labels labels;
    const char *headers;
    struct spool message;
};

struct shelf shelf_new(struct arena *arena);
void shelf_close(struct shelf *shelf);

/* Appends a message. Unless it is put `whole`, it comes back empty. */
bool shelf_put(struct shelf *shelf, const struct new_message *parcel, const char *folder,
               bool whole);

void shelf_change(struct shelf *shelf, size_t position, const struct change *change);

/* All of the result belongs to the arena. Close its spool even after a failure. */
bool shelf_get(struct shelf *shelf, struct arena *arena, size_t position, struct shelved *shelved);

/* The shelf of a store from dryrun_open(). */
struct shelf *dryrun_shelf(struct store *store);

#endif
