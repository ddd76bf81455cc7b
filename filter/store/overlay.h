/* What the stores that lie over another have in common. They start with a struct overlay, and the
 * operations here only pass the question down. */
#ifndef GITBOX_OVERLAY_H
#define GITBOX_OVERLAY_H

#include "store/store.h"

struct overlay {
    struct store store;
    struct arena arena; /* owns the overlay itself */
    struct store *under;
};

/* A zeroed structure of `size` bytes, but for its overlay. */
void *overlay_open(size_t size, const struct store_ops *ops, struct store *under);

/* Leaves the store under it open. */
void overlay_close(struct store *store);

struct store *overlay_under(struct store *store);

bool overlay_folders(struct store *store, struct arena *arena, struct listed_folders *listed);
const char *overlay_canonical(struct store *store, struct arena *arena, const char *folder);
bool overlay_list(struct store *store, struct arena *arena, const char *folder, const char **cursor,
                  struct places *places);
uint64_t overlay_token(struct store *store, const struct place *place);
const char *overlay_objection(struct store *store, struct arena *arena, const char *from,
                              const char *to);

#define OVERLAY_OPS                                                                   \
    .folders = overlay_folders, .canonical = overlay_canonical, .list = overlay_list, \
    .token = overlay_token, .objection = overlay_objection

#endif
