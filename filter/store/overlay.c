#include "store/overlay.h"

void *overlay_open(size_t size, const struct store_ops *ops, struct store *under)
{
    struct arena arena = {0};
    struct overlay *overlay = arena_alloc(&arena, size);
    *overlay = (struct overlay){*under, arena, under};
    overlay->store.ops = ops;
    return overlay;
}

void overlay_close(struct store *store)
{
    struct arena arena = ((struct overlay *)store)->arena;
    arena_free(&arena);
}

struct store *overlay_under(struct store *store)
{
    struct store *under = ((struct overlay *)store)->under;
    under->in_bulk = store->in_bulk;
    return under;
}

bool overlay_folders(struct store *store, struct arena *arena, struct listed_folders *listed)
{
    struct store *under = overlay_under(store);
    bool ok = under->ops->folders(under, arena, listed);
    store->cannot_move = under->cannot_move;
    return ok;
}

const char *overlay_canonical(struct store *store, struct arena *arena, const char *folder)
{
    struct store *under = overlay_under(store);
    return under->ops->canonical(under, arena, folder);
}

bool overlay_list(struct store *store, struct arena *arena, const char *folder, const char **cursor,
                  struct places *places)
{
    struct store *under = overlay_under(store);
    return under->ops->list(under, arena, folder, cursor, places);
}

uint64_t overlay_token(struct store *store, const struct place *place)
{
    struct store *under = overlay_under(store);
    return under->ops->token(under, place);
}

const char *overlay_objection(struct store *store, struct arena *arena, const char *from,
                              const char *to)
{
    struct store *under = overlay_under(store);
    return under->ops->objection ? under->ops->objection(under, arena, from, to) : NULL;
}
