#include "store/shelf.h"

#include <stdlib.h>

#include "base/digest.h"
#include "base/table.h"
#include "store/overlay.h"

#define MARK "\002" /* starts a key of the shelf's own, before the message's position */

/* There is one for each message, so it is small. */
struct entry {
    uint64_t offset, size; /* of the message in the file. Its headers lie before it */
    const char *folder, *keywords;
    uint32_t headers_size, flags;
};

struct shelf {
    struct overlay overlay;
    bool keeps_all, failed;
    struct spool file;
    ARRAY_OF(struct entry) entries;
    struct table strings;
};

static struct entry *entry_at(struct store *store, const struct place *place)
{
    return *place->key == *MARK
               ? &((struct shelf *)store)->entries.items[strtoul(place->key + 1, NULL, 10)]
               : NULL;
}

static const char *shared(struct shelf *shelf, const char *string)
{
    uint64_t key = digest_add(0, span_of(string));
    if (!table_get(&shelf->strings, key))
        table_set(&shelf->strings, key, arena_copy(&shelf->overlay.arena, string));
    return table_get(&shelf->strings, key);
}

static void file_entry(struct shelf *shelf, struct entry *entry, const char *folder,
                       const struct labels *labels)
{
    struct arena scratch = {0};
    entry->folder = shared(shelf, folder);
    entry->keywords = shared(shelf, names_join(&scratch, &labels->keywords, " "));
    entry->flags = (uint32_t)labels->flags;
    arena_free(&scratch);
}

static struct labels labels_of(struct arena *arena, const struct entry *entry)
{
    return (struct labels){entry->flags, names_split(arena, entry->keywords, ' ')};
}

/* Reading writes out what is buffered, and after a failure of that no offset can be trusted. */
static bool copy_out(struct shelf *shelf, struct spool *to, uint64_t offset, uint64_t size)
{
    shelf->failed = shelf->failed || !spool_copy(to, &shelf->file, offset, size);
    return !shelf->failed;
}

bool shelf_is_whole(const struct store *shelf)
{
    return !((const struct shelf *)shelf)->failed;
}

size_t shelf_count(const struct store *shelf)
{
    return ((const struct shelf *)shelf)->entries.count;
}

bool shelf_get(struct store *store, struct arena *arena, size_t position, struct shelved *shelved)
{
    struct shelf *shelf = (struct shelf *)store;
    const struct entry *entry = &shelf->entries.items[position];
    struct spool headers = spool_new(arena);
    *shelved = (struct shelved){entry->folder, labels_of(arena, entry), "", spool_new(arena)};
    bool ok = copy_out(shelf, &headers, entry->offset - entry->headers_size, entry->headers_size) &&
              copy_out(shelf, &shelved->message, entry->offset, entry->size);
    shelved->headers = buf_string(&headers.head);
    return ok;
}

static void read_own(struct store *store, const struct fetches *fetches, struct fetch *fetch)
{
    struct shelf *shelf = (struct shelf *)store;
    const struct entry *entry = entry_at(store, &fetch->place);
    struct arena arena = {0};
    struct spool message = spool_new(&arena);
    const struct found found = {{entry->folder, fetch->place.key},
                                folder_role(&store->trash, entry->folder),
                                labels_of(&arena, entry),
                                .size = entry->size,
                                ""};
    if (copy_out(shelf, &message, entry->offset, entry->size)) {
        fetch->result = RESULT_DONE;
        fetches->take(fetches, fetch, &found, &message);
    }
    spool_close(&message);
    arena_free(&arena);
}

static void take_from_under(const struct fetches *one, const struct fetch *fetch,
                            const struct found *found, struct spool *message)
{
    const struct fetches *all = one->context;
    all->take(all, fetch, found, message);
}

static void read_messages(struct store *store, struct fetches *fetches)
{
    ARRAY_EACH (fetch, fetches) {
        if (entry_at(store, &fetch->place))
            read_own(store, fetches, fetch);
        else
            overlay_under(store)->ops->read(
                overlay_under(store),
                &(struct fetches){fetch, 1, fetches->extent, take_from_under, fetches});
    }
}

static bool locate(struct store *store, struct arena *arena, struct searches *searches)
{
    struct searches one = *searches;
    bool ok = true;
    one.count = 1;
    ARRAY_EACH (search, searches) {
        one.items = search;
        if (entry_at(store, &search->place))
            *ARRAY_PUSH(arena, &search->candidates) = search->place;
        else
            ok = overlay_under(store)->ops->locate(overlay_under(store), arena, &one) && ok;
    }
    return ok;
}

static void apply(struct store *store, struct arena *arena, struct orders *orders)
{
    ARRAY_EACH (order, orders) {
        const struct change *change = &order->change;
        struct entry *entry = entry_at(store, &change->from);
        if (!entry) {
            overlay_under(store)->ops->apply(overlay_under(store), arena,
                                             &(struct orders){order, 1});
            continue;
        }
        struct labels labels = labels_of(arena, entry);
        labels = labels_without(arena, &labels, &change->remove);
        labels = labels_with(arena, &labels, &change->add);
        file_entry((struct shelf *)store, entry, change->to, &labels);
        order->result = RESULT_DONE;
        order->place = (struct place){entry->folder, change->from.key};
    }
}

static bool put(struct store *store, struct arena *arena, struct parcel *parcel)
{
    struct shelf *shelf = (struct shelf *)store;
    struct span headers = span_of(parcel->headers);
    struct entry entry = {0};
    if (!shelf->failed && (shelf->keeps_all || *parcel->stamp)) {
        entry = (struct entry){shelf->file.size + headers.len, parcel->message->size,
                               .headers_size = (uint32_t)headers.len};
        shelf->failed = !spool_append(&shelf->file, headers) ||
                        !spool_copy(&shelf->file, parcel->message, 0, entry.size);
    }
    if (shelf->failed)
        return false;
    file_entry(shelf, &entry, overlay_canonical(store, arena, parcel->folder), &parcel->labels);
    parcel->place =
        (struct place){entry.folder, arena_printf(arena, MARK "%zu", shelf->entries.count)};
    *ARRAY_PUSH(&shelf->overlay.arena, &shelf->entries) = entry;
    parcel->is_stored = true;
    return true;
}

static bool sync_shelf(struct store *store)
{
    return overlay_under(store)->ops->sync(overlay_under(store));
}

static void close_shelf(struct store *store)
{
    overlay_under(store)->ops->close(overlay_under(store));
    spool_close(&((struct shelf *)store)->file);
    overlay_close(store);
}

struct store *shelf_open(struct store *under, bool keeps_all)
{
    static const struct store_ops ops = {
        OVERLAY_OPS, .read = read_messages, .locate = locate,     .apply = apply,
        .put = put,  .sync = sync_shelf,    .close = close_shelf,
    };
    struct shelf *shelf = overlay_open(sizeof *shelf, &ops, under);
    shelf->overlay.store.is_pretence = true;
    shelf->keeps_all = keeps_all;
    shelf->file = spool_new(&shelf->overlay.arena);
    shelf->strings.arena = &shelf->overlay.arena;
    return &shelf->overlay.store;
}
