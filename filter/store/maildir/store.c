/* A Maildir as a store. */
#include "maildir.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "gitbox/base/complain.h"
#include "gitbox/base/digest.h"
#include "gitbox/base/file.h"

static const char *canonical(struct store *store, struct arena *arena, const char *folder)
{
    (void)arena;
    return maildir_folder((struct maildir *)store, folder)->name;
}

/* When a directory last changed, in nanoseconds; 0 if it may yet change within the same tick of the
 * file system's clock, which is coarse where it has only seconds. */
static int64_t settled_time(const char *path)
{
    enum { SECOND = 1000000000, FINE_TICK = 50000000 };
    struct stat status;
    struct timespec now = {0};
    if (stat(path, &status) != 0 || clock_gettime(CLOCK_REALTIME, &now) != 0)
        return 0;
    int64_t changed = (int64_t)status.st_ctim.tv_sec * SECOND + status.st_ctim.tv_nsec;
    int64_t age = (int64_t)now.tv_sec * SECOND + now.tv_nsec - changed;
    return age > (status.st_ctim.tv_nsec ? FINE_TICK : 2 * (int64_t)SECOND) ? changed : 0;
}

/* Names do not tell which files are new, so a cursor says only whether anything has changed. */
static bool list(struct store *store, struct arena *arena, const char *name, const char **cursor,
                 struct places *places)
{
    struct mailfolder *folder = maildir_folder((struct maildir *)store, name);
    int64_t of_new = settled_time(path_join(arena, folder->path, "new"));
    int64_t of_cur = of_new ? settled_time(path_join(arena, folder->path, "cur")) : 0;
    const char *now = of_cur ? arena_printf(arena, "%" PRId64 ".%" PRId64, of_new, of_cur) : "";
    bool is_unchanged = *now && strcmp(now, *cursor) == 0;
    *cursor = now;
    return is_unchanged || maildir_list(arena, folder, places);
}

static uint64_t token(struct store *store, const struct place *place)
{
    const char *dir = maildir_folder((struct maildir *)store, place->folder)->dir;
    return digest_add(digest_of(span_of(dir)), span_of(place->key));
}

static const char *describe(struct store *store, struct arena *arena, const struct found *found)
{
    struct mailfolder *folder = maildir_folder((struct maildir *)store, found->place.folder);
    return mailfile_path(arena, &(struct mailfile){.folder = folder, .name = found->undo_data});
}

const char *maildir_packing(struct span start)
{
    static const struct {
        const char *magic, *how;
    } kinds[] = {
        {"\x1F\x8B", "compressed with gzip"},
        {"BZh", "compressed with bzip2"},
        {"\xFD\x37zXZ", "compressed with xz"},
        {"\x28\xB5\x2F\xFD", "compressed with zstd"},
        {"\x04\x22\x4D\x18", "compressed with lz4"},
        {"Dovecot-LZ4\r", "compressed with lz4"},
        {"CRYPTED\x03\x07", "encrypted"},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (span_starts(start, kinds[i].magic))
            return kinds[i].how;
    return NULL;
}

/* Dovecot can store mail so. Such a file passes for ordinary mail, which no sweep touches. */
static void name_if_packed(struct maildir *maildir, struct arena *arena, const struct found *found,
                           struct spool *message)
{
    const char *how = maildir->has_named_packed ? NULL : maildir_packing(buf_span(&message->head));
    if (how)
        complain("%s is %s, so it and any like it are not read; unpack them, or go through Dovecot "
                 "with the setting `imap`",
                 describe(&maildir->store, arena, found), how);
    maildir->has_named_packed |= how != NULL;
}

static void read_files(struct store *store, struct lookups *lookups)
{
    ARRAY_EACH (lookup, lookups) {
        struct arena arena = {0};
        struct spool message = spool_new(&arena);
        struct found found;
        struct maildir *maildir = (struct maildir *)store;
        lookup->result = lookups->extent == EXTENT_FLAGS
                             ? maildir_read_flags(&arena, maildir, &lookup->place, &found)
                             : maildir_open_file(&arena, maildir, &lookup->place, &message, &found);
        if (lookup->result == RESULT_DONE) {
            name_if_packed(maildir, &arena, &found, &message);
            lookups->take(lookups, lookup, &found, &message);
        }
        spool_close(&message);
        arena_free(&arena);
    }
}

static bool create(struct store *store, struct arena *arena, const char *name)
{
    struct maildir *maildir = (struct maildir *)store;
    return maildir_create(arena, maildir, maildir_folder(maildir, name));
}

static void close_maildir(struct store *store)
{
    struct maildir *maildir = (struct maildir *)store;
    ARRAY_EACH (folder, &maildir->folders)
        arena_free(&(*folder)->arena);
    arena_free(&maildir->batch);
    struct arena arena = maildir->arena;
    arena_free(&arena);
}

static const struct store_ops ops = {
    .folders = maildir_list_folders,
    .canonical = canonical,
    .list = list,
    .token = token,
    .read = read_files,
    .locate = maildir_locate,
    .objection = maildir_objection,
    .apply = maildir_apply,
    .create = create,
    .put = maildir_put,
    .sync = maildir_sync,
    .describe = describe,
    .close = close_maildir,
};

struct store *maildir_open(const char *root, enum layout layout)
{
    struct arena arena = {0};
    struct maildir *maildir = arena_alloc(&arena, sizeof *maildir);
    *maildir = (struct maildir){
        .store = {.ops = &ops, .name = path_absolute(&arena, root), .lists_all = true},
        .root = root,
        .layout = layout,
        .inbox = "",
        .folders_by_name.arena = &maildir->arena};
    if (layout == LAYOUT_FS && !file_exists(path_join(&arena, root, "cur")) &&
        file_exists(path_join(&arena, root, "INBOX/cur")))
        maildir->inbox = "INBOX";
    maildir->arena = arena;
    return &maildir->store;
}
