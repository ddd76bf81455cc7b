/* A Maildir's folders: from names to directories, listing them, and making them. */
#include "store/maildir/maildir.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/complain.h"
#include "base/digest.h"
#include "base/file.h"

/* Before a directory that no name leads to, such as ".INBOX". No configured name starts so. */
static const char verbatim[] = "./";

static const char *dir_of(struct arena *arena, const struct maildir *maildir, const char *name)
{
    if (span_starts(span_of(name), verbatim))
        return name + strlen(verbatim);
    if (folder_is_inbox(name))
        return maildir->inbox;
    const char *dir = folder_dir(arena, maildir->layout, name);
    const char *plain = folder_plain_dir(arena, maildir->layout, name);
    bool is_plain = strcmp(dir, plain) != 0 && !file_exists(path_join(arena, maildir->root, dir)) &&
                    file_exists(path_join(arena, maildir->root, plain));
    return is_plain ? plain : dir;
}

static const char *name_of(struct arena *arena, const struct maildir *maildir, const char *dir)
{
    const char *name = folder_of_dir(arena, dir);
    return strcmp(dir_of(arena, maildir, name), dir) == 0
               ? name
               : arena_printf(arena, "%s%s", verbatim, dir);
}

static struct mailfolder *add_folder(struct maildir *maildir, const char *name, const char *dir)
{
    struct arena *arena = &maildir->arena;
    struct mailfolder *folder = arena_alloc(arena, sizeof *folder);
    *folder = (struct mailfolder){
        arena_copy(arena, name), arena_copy(arena, dir), path_join(arena, maildir->root, dir),
        folder_role(folder_of_dir(arena, dir)), .names = {&folder->arena}};
    table_set(&maildir->folders_by_name, digest_add(0, span_of(name)), folder);
    return *ARRAY_PUSH(arena, &maildir->folders) = folder;
}

struct mailfolder *maildir_folder(struct maildir *maildir, const char *name)
{
    uint64_t key = digest_add(0, span_of(name));
    struct mailfolder *folder = table_get(&maildir->folders_by_name, key);
    if (folder)
        return folder;
    /* Several names can lead to one directory, as "a.b" and "a/b" do in Maildir++. */
    struct arena scratch = {0};
    const char *dir = dir_of(&scratch, maildir, name), *listed = name_of(&scratch, maildir, dir);
    folder = table_get(&maildir->folders_by_name, digest_add(0, span_of(listed)));
    folder = folder ? folder : add_folder(maildir, listed, dir);
    table_set(&maildir->folders_by_name, key, folder);
    arena_free(&scratch);
    return folder;
}

/* Visits the entries of `subdir` in `path`, with that before their names. If it is missing it has
 * none. */
static bool each_entry(const char *path, const char *subdir, void (*visit)(const char *, void *),
                       void *context)
{
    struct arena arena = {0};
    const char *directory = path_join(&arena, path, subdir);
    struct buf name = {&arena};
    buf_add_string(&name, *subdir ? path_join(&arena, subdir, "x") : "x");
    size_t start = name.len - 1;
    DIR *listing = opendir(directory);
    for (const struct dirent *entry; listing && (errno = 0, entry = readdir(listing));) {
        name.len = start;
        buf_add_string(&name, entry->d_name);
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            visit(buf_string(&name), context);
    }
    bool ok =
        errno == 0 || errno == ENOENT || errno == ENOTDIR || complain_errno("list", directory);
    if (listing)
        closedir(listing);
    arena_free(&arena);
    return ok;
}

struct visitor {
    void (*visit)(const char *, void *);
    void *context;
};

static void visit_unless_hidden(const char *name, void *context)
{
    const struct visitor *visitor = context;
    if (!span_starts(mailfile_stem(name), "."))
        visitor->visit(name, visitor->context);
}

bool maildir_each_file(const struct mailfolder *folder, void (*visit)(const char *name, void *),
                       void *context)
{
    struct visitor visitor = {visit, context};
    return each_entry(folder->path, "new", visit_unless_hidden, &visitor) &&
           each_entry(folder->path, "cur", visit_unless_hidden, &visitor);
}

struct walk {
    struct arena *arena;
    struct maildir *maildir;
    struct listed_folders *folders;
    const char *dir;
    bool ok;
};

static bool walk_directory(struct walk walk);

static void walk_child(const char *name, void *context)
{
    struct walk *walk = context, child = *walk;
    bool may_be_folder = walk->maildir->layout == LAYOUT_MAILDIRPP
                             ? name[0] == '.'
                             : name[0] != '.' && !folder_level_is_reserved(span_of(name));
    child.dir = path_join(walk->arena, walk->dir, name);
    /* A link is passed over: it is another name for a folder, whose mail would count twice. */
    struct stat status;
    if (may_be_folder &&
        lstat(path_join(walk->arena, walk->maildir->root, child.dir), &status) == 0 &&
        S_ISDIR(status.st_mode))
        walk->ok = walk_directory(child) && walk->ok;
}

static bool walk_directory(struct walk walk)
{
    struct arena *arena = walk.arena;
    const char *path = path_join(arena, walk.maildir->root, walk.dir);
    if (file_exists(path_join(arena, path, "cur")) || file_exists(path_join(arena, path, "new"))) {
        const struct mailfolder *folder =
            maildir_folder(walk.maildir, name_of(arena, walk.maildir, walk.dir));
        *ARRAY_PUSH(arena, walk.folders) = (struct listed_folder){folder->name, folder->role};
    }
    if (*walk.dir && walk.maildir->layout == LAYOUT_MAILDIRPP)
        return true;
    return each_entry(path, "", walk_child, &walk) && walk.ok;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct listed_folder *)a)->name, ((const struct listed_folder *)b)->name);
}

bool maildir_list_folders(struct store *store, struct arena *arena, struct listed_folders *folders)
{
    bool ok = walk_directory((struct walk){arena, (struct maildir *)store, folders, "", true});
    if (folders->count)
        qsort(folders->items, folders->count, sizeof *folders->items, by_name);
    return ok;
}

static bool make_subdirectory(struct arena *arena, const struct mailfolder *folder,
                              const char *name)
{
    const char *path = path_join(arena, folder->path, name);
    return mkdir(path, 0700) == 0 || errno == EEXIST || complain_errno("create", path);
}

bool maildir_create(struct arena *arena, struct maildir *maildir, const struct mailfolder *folder)
{
    bool is_inbox = strcmp(folder->dir, maildir->inbox) == 0;
    if (!is_inbox && (maildir->layout == LAYOUT_MAILDIRPP || !file_exists(maildir->root)) &&
        !file_exists(path_join(arena, maildir->root, "tmp")) &&
        !maildir_create(arena, maildir, maildir_folder(maildir, "INBOX")))
        return false;

    if (!file_make_directories(folder->path))
        return complain_errno("create", folder->path);
    if (!make_subdirectory(arena, folder, "cur") || !make_subdirectory(arena, folder, "new"))
        return false;
    if (!is_inbox)
        maildir_subscribe(arena, maildir, folder);
    /* Last, since its absence is what tells a retry that the folder is unfinished. */
    return make_subdirectory(arena, folder, "tmp") &&
           (file_sync_directory(folder->path) || complain_errno("sync", folder->path));
}
