/* A Maildir as a store. */
#include "maildir.h"

#include "gitbox/base/complain.h"
#include "gitbox/base/digest.h"
#include "gitbox/base/file.h"

static const char *canonical(struct store *store, struct arena *arena, const char *folder)
{
    (void)arena;
    return maildir_folder((struct maildir *)store, folder)->name;
}

/* Names do not tell which files are new, so there is no cursor. */
static bool list(struct store *store, struct arena *arena, const char *folder, const char **cursor,
                 struct places *places)
{
    *cursor = "";
    return maildir_list(arena, maildir_folder((struct maildir *)store, folder), places);
}

static uint64_t token(struct store *store, const struct place *place)
{
    const char *dir = maildir_folder((struct maildir *)store, place->folder)->dir;
    return digest_add(digest_of(span_of(dir)), span_of(place->key));
}

static const char *describe(struct store *store, struct arena *arena, const struct found *found)
{
    struct mailfolder *folder = maildir_folder((struct maildir *)store, found->place.folder);
    return mailfile_path(arena, &(struct mailfile){folder, found->undo_data});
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

static void read_files(struct store *store, struct lookups *fetches)
{
    ARRAY_EACH (fetch, fetches) {
        struct arena arena = {0};
        struct spool message = spool_new(&arena);
        struct found found;
        struct maildir *maildir = (struct maildir *)store;
        fetch->result = fetches->extent == EXTENT_FLAGS
                            ? maildir_read_flags(maildir, &fetch->place, &found)
                            : maildir_open_file(&arena, maildir, &fetch->place, &message, &found);
        if (fetch->result == RESULT_DONE) {
            name_if_packed(maildir, &arena, &found, &message);
            fetches->take(fetches, fetch, &found, &message);
        }
        spool_close(&message);
        arena_free(&arena);
    }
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
        {&ops, path_absolute(&arena, root)}, .root = root, layout, "", {&maildir->arena}};
    if (layout == LAYOUT_FS && !file_exists(path_join(&arena, root, "cur")) &&
        file_exists(path_join(&arena, root, "INBOX/cur")))
        maildir->inbox = "INBOX";
    maildir->arena = arena;
    return &maildir->store;
}

const char *maildir_key_of(struct arena *arena, const char *name)
{
    return mailfile_key(arena, name);
}

uint64_t maildir_flags_of(const char *name)
{
    return mailfile_letters(name) & ALL_FLAGS;
}
