/* A store that looks into another and only pretends to change it, so that a dry run is the real
 * thing. New mail goes on a shelf. Of other mail it remembers nothing: the key that it gives a
 * changed message says where that really is, and what has been done to its labels. */
#include "gitbox/store/shelf.h"

#include <stdlib.h>
#include <string.h>

#include "gitbox/base/digest.h"

#define CHANGED "\001" /* starts such a key, and ends each of its fields */
#define SHELVED "\002" /* starts the key of new mail, before its position */

struct rehearsal {
    struct store store;
    struct arena arena; /* owns the rehearsal itself */
    struct store *real; /* NULL for an empty mailbox */
    struct shelf shelf;
};

struct shelf *dryrun_shelf(struct store *store)
{
    return &((struct rehearsal *)store)->shelf;
}

static struct store *real_store(struct store *store)
{
    return ((struct rehearsal *)store)->real;
}

static bool is_real(const struct place *place)
{
    return *place->key != *CHANGED && *place->key != *SHELVED;
}

static size_t position_of(const struct place *shelved)
{
    return strtoul(shelved->key + 1, NULL, 10);
}

/* From where the message really is to where it seems to be. */
static struct change pretence_of(struct arena *arena, const struct place *place)
{
    struct change pretence = {*place, place->folder};
    struct span rest = span_of(place->key);
    if (!span_take(&rest, CHANGED))
        return pretence;
    pretence.add = labels_from_text(arena, arena_string(arena, span_take_until(&rest, *CHANGED)));
    pretence.remove =
        labels_from_text(arena, arena_string(arena, span_take_until(&rest, *CHANGED)));
    pretence.from.folder = arena_string(arena, span_take_until(&rest, *CHANGED));
    pretence.from.key = arena_string(arena, rest);
    return pretence;
}

static bool folders(struct store *store, struct arena *arena, struct listed_folders *listed)
{
    struct store *real = real_store(store);
    bool ok = !real || real->ops->folders(real, arena, listed);
    store->cannot_move = real && real->cannot_move;
    return ok;
}

static const char *canonical(struct store *store, struct arena *arena, const char *folder)
{
    struct store *real = real_store(store);
    if (real)
        return real->ops->canonical(real, arena, folder);
    return folder_is_inbox(folder) ? "INBOX" : folder;
}

static bool list(struct store *store, struct arena *arena, const char *folder, const char **cursor,
                 struct places *places)
{
    struct store *real = real_store(store);
    return !real || real->ops->list(real, arena, folder, cursor, places);
}

static uint64_t token(struct store *store, const struct place *place)
{
    struct store *real = real_store(store);
    return real ? real->ops->token(real, place) : digest_add(0, span_of(place->key));
}

static const char *objection(struct store *store, struct arena *arena, const char *from,
                             const char *to)
{
    struct store *real = real_store(store);
    return real && real->ops->objection ? real->ops->objection(real, arena, from, to) : NULL;
}

struct reading {
    const struct store *store;
    const struct lookups *asked;
};

static void take_as_pretended(const struct lookups *real, const struct lookup *fetch,
                              const struct found *found, struct spool *message)
{
    struct arena arena = {0};
    const struct reading *reading = real->context;
    const struct lookup *own = fetch->owner;
    struct change pretence = pretence_of(&arena, &own->place);
    struct found pretended = *found;
    pretended.labels = change_labels(&arena, &pretence, &found->labels);
    if (!is_real(&own->place))
        pretended.place = own->place;
    if (change_moves(&pretence))
        pretended.role = folder_role(&reading->store->trash, pretence.to);
    reading->asked->take(reading->asked, own, &pretended, message);
    arena_free(&arena);
}

static void read_shelved(struct store *store, const struct lookups *fetches, struct lookup *fetch)
{
    struct arena arena = {0};
    struct shelved shelved;
    if (shelf_get(dryrun_shelf(store), &arena, position_of(&fetch->place), &shelved)) {
        const struct found found = {{shelved.folder, fetch->place.key},
                                    folder_role(&store->trash, shelved.folder),
                                    shelved.labels,
                                    .size = shelved.message.size,
                                    ""};
        fetch->result = RESULT_DONE;
        fetches->take(fetches, fetch, &found, &shelved.message);
    }
    spool_close(&shelved.message);
    arena_free(&arena);
}

static void read_messages(struct store *store, struct lookups *fetches)
{
    struct arena arena = {0};
    struct store *real = real_store(store);
    struct lookups passed = {.extent = fetches->extent,
                             .take = take_as_pretended,
                             .context = &(struct reading){store, fetches}};
    ARRAY_EACH (fetch, fetches) {
        if (*fetch->place.key == *SHELVED)
            read_shelved(store, fetches, fetch);
        else
            *ARRAY_PUSH(&arena, &passed) =
                (struct lookup){pretence_of(&arena, &fetch->place).from, .owner = fetch};
    }
    if (real)
        real->ops->read(real, &passed);
    ARRAY_EACH (fetch, &passed)
        ((struct lookup *)fetch->owner)->result = fetch->result;
    arena_free(&arena);
}

static bool locate(struct store *store, struct arena *arena, struct lookups *searches)
{
    struct store *real = real_store(store);
    struct lookups passed = {arena_alloc(arena, searches->count * sizeof *passed.items), 0,
                             .for_unread = searches->for_unread};
    ARRAY_EACH (search, searches)
        if (is_real(&search->place))
            passed.items[passed.count++] = *search;
    bool ok = !real || real->ops->locate(real, arena, &passed);
    size_t next = 0;
    ARRAY_EACH (search, searches) {
        if (is_real(&search->place))
            search->candidates = passed.items[next++].candidates;
        else
            *ARRAY_PUSH(arena, &search->candidates) = search->place;
    }
    return ok;
}

/* Returns the message's new key. */
static const char *pretend(struct store *store, struct arena *arena, const struct place *from,
                           const struct change *change)
{
    if (*from->key == *SHELVED) {
        shelf_change(dryrun_shelf(store), position_of(from), change);
        return from->key;
    }
    struct change so_far = pretence_of(arena, from);
    struct labels add = change_labels(arena, change, &so_far.add);
    struct labels remove = labels_with(arena, &so_far.remove, &change->remove);
    return arena_printf(arena, CHANGED "%s" CHANGED "%s" CHANGED "%s" CHANGED "%s",
                        labels_text(arena, &add), labels_text(arena, &remove), so_far.from.folder,
                        so_far.from.key);
}

static void apply(struct store *store, struct arena *arena, struct changes *changes)
{
    ARRAY_EACH (change, changes) {
        struct place from =
            *change->arrived ? (struct place){change->to, change->arrived} : change->from;
        change->result = RESULT_DONE;
        change->place = (struct place){change->to, pretend(store, arena, &from, change)};
    }
}

/* Beside a real mailbox, only notices are ever read back. */
static bool put(struct store *store, struct arena *arena, struct new_message *message)
{
    struct shelf *shelf = dryrun_shelf(store);
    message->place = (struct place){canonical(store, arena, message->folder),
                                    arena_printf(arena, SHELVED "%zu", shelf->entries.count)};
    return message->is_stored = shelf_put(shelf, message, message->place.folder,
                                          !real_store(store) || *message->stamp);
}

static bool sync_nothing(struct store *store)
{
    (void)store;
    return true;
}

static const char *describe(struct store *store, struct arena *arena, const struct found *found)
{
    struct store *real = real_store(store);
    struct found there = *found;
    there.place = pretence_of(arena, &found->place).from;
    return real && is_real(&there.place) ? real->ops->describe(real, arena, &there)
                                         : found->place.folder;
}

static void close_rehearsal(struct store *store)
{
    shelf_close(dryrun_shelf(store));
    struct arena arena = ((struct rehearsal *)store)->arena;
    arena_free(&arena);
}

struct store *dryrun_open(struct store *real)
{
    static const struct store_ops ops = {
        .folders = folders,
        .canonical = canonical,
        .list = list,
        .token = token,
        .read = read_messages,
        .locate = locate,
        .objection = objection,
        .apply = apply,
        .put = put,
        .sync = sync_nothing,
        .describe = describe,
        .close = close_rehearsal,
    };
    struct arena arena = {0};
    struct rehearsal *rehearsal = arena_alloc(&arena, sizeof *rehearsal);
    *rehearsal =
        (struct rehearsal){real ? *real : (struct store){.name = "", .always_keywords = true},
                           arena, real, shelf_new(&rehearsal->arena)};
    rehearsal->store.ops = &ops;
    rehearsal->store.is_dry_run = true;
    return &rehearsal->store;
}
