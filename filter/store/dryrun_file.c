#include "dryrun_file.h"

#include "gitbox/base/digest.h"

/* There is one for each message, so it is small. */
struct dryrun_entry {
    uint64_t offset, size; /* of the message in the file. Its headers lie before it */
    const char *folder, *keywords;
    uint32_t headers_size, flags;
};

struct dryrun_file dryrun_file_new(struct arena *arena)
{
    return (struct dryrun_file){.arena = arena, .spool = spool_new(arena), .strings.arena = arena};
}

void dryrun_file_close(struct dryrun_file *file)
{
    spool_close(&file->spool);
}

static const char *shared(struct dryrun_file *file, const char *string)
{
    uint64_t key = digest_add(0, span_of(string));
    if (!table_get(&file->strings, key))
        table_set(&file->strings, key, arena_copy(file->arena, string));
    return table_get(&file->strings, key);
}

static struct labels labels_of(struct arena *arena, const struct dryrun_entry *entry)
{
    return (struct labels){.flags = entry->flags,
                           .keywords = names_split(arena, entry->keywords, ' ')};
}

void dryrun_file_change(struct dryrun_file *file, size_t position, const struct change *change)
{
    struct arena scratch = {0};
    struct dryrun_entry *entry = &file->entries.items[position];
    struct labels labels = labels_of(&scratch, entry);
    labels = change_labels(&scratch, change, &labels);
    entry->folder = shared(file, change->to);
    entry->keywords = shared(file, names_join(&scratch, &labels.keywords, " "));
    entry->flags = (uint32_t)labels.flags;
    arena_free(&scratch);
}

bool dryrun_file_put(struct dryrun_file *file, const struct new_message *message,
                     const char *folder, bool whole)
{
    struct span headers = span_of(whole ? message->headers : "");
    const struct dryrun_entry entry = {.offset = file->spool.size + headers.len,
                                       .size = whole ? message->spool->size : 0,
                                       .folder = "",
                                       .keywords = "",
                                       .headers_size = (uint32_t)headers.len};
    file->failed = file->failed || !spool_append(&file->spool, headers) ||
                   !spool_copy(&file->spool, message->spool, 0, entry.size);
    if (file->failed)
        return false;
    *ARRAY_PUSH(file->arena, &file->entries) = entry;
    dryrun_file_change(file, file->entries.count - 1,
                       &(struct change){.to = folder, .add = message->labels});
    return true;
}

bool dryrun_file_get(struct dryrun_file *file, struct arena *arena, size_t position, bool whole,
                     struct dryrun_mail *mail)
{
    const struct dryrun_entry *entry = &file->entries.items[position];
    struct spool headers = spool_new(arena);
    *mail = (struct dryrun_mail){.folder = entry->folder,
                                 .labels = labels_of(arena, entry),
                                 .headers = "",
                                 .spool = spool_new(arena)};
    if (!whole)
        return true;
    /* Reading writes out what is buffered, and after a failure of that no offset can be trusted. */
    file->failed = file->failed ||
                   !spool_copy(&headers, &file->spool, entry->offset - entry->headers_size,
                               entry->headers_size) ||
                   !spool_copy(&mail->spool, &file->spool, entry->offset, entry->size);
    mail->headers = buf_string(&headers.head);
    return !file->failed;
}
