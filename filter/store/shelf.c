#include "gitbox/store/shelf.h"

#include "gitbox/base/digest.h"

/* There is one for each message, so it is small. */
struct shelf_entry {
    uint64_t offset, size; /* of the message in the file. Its headers lie before it */
    const char *folder, *keywords;
    uint32_t headers_size, flags;
};

struct shelf shelf_new(struct arena *arena)
{
    return (struct shelf){.arena = arena, spool_new(arena), {arena}};
}

void shelf_close(struct shelf *shelf)
{
    spool_close(&shelf->file);
}

static const char *shared(struct shelf *shelf, const char *string)
{
    uint64_t key = digest_add(0, span_of(string));
    if (!table_get(&shelf->strings, key))
        table_set(&shelf->strings, key, arena_copy(shelf->arena, string));
    return table_get(&shelf->strings, key);
}

static struct labels labels_of(struct arena *arena, const struct shelf_entry *entry)
{
    return (struct labels){entry->flags, names_split(arena, entry->keywords, ' ')};
}

void shelf_change(struct shelf *shelf, size_t position, const struct change *change)
{
    struct arena scratch = {0};
    struct shelf_entry *entry = &shelf->entries.items[position];
    struct labels labels = labels_of(&scratch, entry);
    labels = change_labels(&scratch, change, &labels);
    entry->folder = shared(shelf, change->to);
    entry->keywords = shared(shelf, names_join(&scratch, &labels.keywords, " "));
    entry->flags = (uint32_t)labels.flags;
    arena_free(&scratch);
}

bool shelf_put(struct shelf *shelf, const struct new_message *message, const char *folder,
               bool whole)
{
    struct span headers = span_of(whole ? message->headers : "");
    const struct shelf_entry entry = {shelf->file.size + headers.len,
                                      whole ? message->spool->size : 0, "", "",
                                      (uint32_t)headers.len};
    shelf->failed = shelf->failed || !spool_append(&shelf->file, headers) ||
                    !spool_copy(&shelf->file, message->spool, 0, entry.size);
    if (shelf->failed)
        return false;
    *ARRAY_PUSH(shelf->arena, &shelf->entries) = entry;
    shelf_change(shelf, shelf->entries.count - 1,
                 &(struct change){.to = folder, .add = message->labels});
    return true;
}

bool shelf_get(struct shelf *shelf, struct arena *arena, size_t position, struct shelved *shelved)
{
    const struct shelf_entry *entry = &shelf->entries.items[position];
    struct spool headers = spool_new(arena);
    *shelved = (struct shelved){entry->folder, labels_of(arena, entry), "", spool_new(arena)};
    /* Reading writes out what is buffered, and after a failure of that no offset can be trusted. */
    shelf->failed = shelf->failed ||
                    !spool_copy(&headers, &shelf->file, entry->offset - entry->headers_size,
                                entry->headers_size) ||
                    !spool_copy(&shelved->message, &shelf->file, entry->offset, entry->size);
    shelved->headers = buf_string(&headers.head);
    return !shelf->failed;
}
