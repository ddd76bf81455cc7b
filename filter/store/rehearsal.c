/* A store that looks into another and only pretends to change it, so that a dry run is the real
 * thing. It remembers nothing: the key that it gives a changed message says where that really is,
 * and what has been done to its labels. */
#include "store/overlay.h"

#include <string.h>

#define MARK "\001" /* starts such a key, and ends each of its fields */

struct pretence {
    struct place real;
    struct labels add, remove;
};

static bool is_pretended(const struct place *place)
{
    return place->key[0] == *MARK;
}

static struct pretence pretence_of(struct arena *arena, const struct place *place)
{
    struct pretence pretence = {*place};
    struct span rest = span_of(place->key);
    if (!span_take(&rest, MARK))
        return pretence;
    pretence.add = labels_from_text(arena, arena_string(arena, span_take_until(&rest, *MARK)));
    pretence.remove = labels_from_text(arena, arena_string(arena, span_take_until(&rest, *MARK)));
    pretence.real.folder = arena_string(arena, span_take_until(&rest, *MARK));
    pretence.real.key = arena_string(arena, rest);
    return pretence;
}

static struct labels relabelled(struct arena *arena, const struct labels *labels,
                                const struct labels *add, const struct labels *remove)
{
    struct labels kept = labels_without(arena, labels, remove);
    return labels_with(arena, &kept, add);
}

struct reading {
    const struct store *store;
    const struct fetches *asked;
};

static void take_as_pretended(const struct fetches *real, const struct fetch *fetch,
                              const struct found *found, struct spool *message)
{
    struct arena arena = {0};
    const struct reading *reading = real->context;
    const struct fetches *asked = reading->asked;
    const struct fetch *own = fetch->owner;
    struct pretence pretence = pretence_of(&arena, &own->place);
    struct found pretended = *found;
    pretended.labels = relabelled(&arena, &found->labels, &pretence.add, &pretence.remove);
    if (is_pretended(&own->place))
        pretended.place = own->place;
    if (strcmp(pretended.place.folder, found->place.folder) != 0)
        pretended.role = folder_role(&reading->store->trash, own->place.folder);
    asked->take(asked, own, &pretended, message);
    arena_free(&arena);
}

static void read_messages(struct store *store, struct fetches *fetches)
{
    struct arena arena = {0};
    struct fetches real = {
        .extent = fetches->extent, take_as_pretended, &(struct reading){store, fetches}};
    ARRAY_EACH (fetch, fetches)
        *ARRAY_PUSH(&arena, &real) = (struct fetch){pretence_of(&arena, &fetch->place).real, fetch};
    overlay_under(store)->ops->read(overlay_under(store), &real);
    ARRAY_EACH (fetch, &real)
        ((struct fetch *)fetch->owner)->result = fetch->result;
    arena_free(&arena);
}

static bool locate(struct store *store, struct arena *arena, struct searches *searches)
{
    struct searches real = {0};
    ARRAY_EACH (search, searches)
        if (!is_pretended(&search->place))
            *ARRAY_PUSH(arena, &real) = *search;
    bool ok = overlay_under(store)->ops->locate(overlay_under(store), arena, &real);
    size_t next = 0;
    ARRAY_EACH (search, searches) {
        if (is_pretended(&search->place))
            *ARRAY_PUSH(arena, &search->candidates) = search->place;
        else
            search->candidates = real.items[next++].candidates;
    }
    return ok;
}

static void apply(struct store *store, struct arena *arena, struct orders *orders)
{
    (void)store;
    ARRAY_EACH (order, orders) {
        const struct change *change = &order->change;
        struct place from =
            *order->arrived ? (struct place){change->to, order->arrived} : change->from;
        struct pretence so_far = pretence_of(arena, &from);
        struct labels add = relabelled(arena, &so_far.add, &change->add, &change->remove);
        struct labels remove = labels_with(arena, &so_far.remove, &change->remove);
        order->result = RESULT_DONE;
        order->place.folder = change->to;
        order->place.key =
            arena_printf(arena, MARK "%s" MARK "%s" MARK "%s" MARK "%s", labels_text(arena, &add),
                         labels_text(arena, &remove), so_far.real.folder, so_far.real.key);
    }
}

static bool sync_nothing(struct store *store)
{
    (void)store;
    return true;
}

static const char *describe(struct store *store, struct arena *arena, const struct found *found)
{
    struct found real = *found;
    real.place = pretence_of(arena, &found->place).real;
    return overlay_under(store)->ops->describe(overlay_under(store), arena, &real);
}

struct store *rehearsal_open(struct store *real)
{
    static const struct store_ops ops = {
        OVERLAY_OPS,          .read = read_messages, .locate = locate,       .apply = apply,
        .sync = sync_nothing, .describe = describe,  .close = overlay_close,
    };
    return overlay_open(sizeof(struct overlay), &ops, real);
}
