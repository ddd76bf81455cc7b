/* A Maildir's folders: from names to directories and back, and making them. */
#include "maildir.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "gitbox/base/complain.h"
#include "gitbox/base/digest.h"
#include "gitbox/base/file.h"

/* Before a directory that no name leads to, such as ".INBOX". No configured name starts so. */
static const char verbatim[] = "./";

bool maildir_was_synchronised(struct arena *arena, const char *path, int64_t since)
{
    static const char *const signs[] = {".uidvalidity", ".isyncuidmap.db", ".mbsyncstate"};
    struct stat status;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (stat(path_join(arena, path, signs[i]), &status) == 0 &&
            (int64_t)status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec >= since)
            return true;
    return false;
}

/* mbsync writes modified UTF-7 up to 1.4, and UTF-8 from 1.5. Only its directories tell which. */
static bool has_plain_names(struct arena *arena, struct maildir *maildir)
{
    struct names dirs = {0};
    if (!maildir->has_checked_names &&
        maildir_was_synchronised(arena, path_join(arena, maildir->root, maildir->inbox), 0))
        maildir_walk(arena, maildir, &dirs, NULL);
    maildir->has_checked_names = true;
    ARRAY_EACH (dir, &dirs)
        if (strcmp(folder_utf7(arena, folder_of_utf7(arena, *dir)), *dir) != 0 &&
            maildir_was_synchronised(arena, path_join(arena, maildir->root, *dir), 0))
            maildir->has_plain_names = true;
    return maildir->has_plain_names;
}

static const char *dir_of(struct arena *arena, struct maildir *maildir, const char *name)
{
    if (span_starts(span_of(name), verbatim))
        return name + strlen(verbatim);
    if (folder_is_inbox(name))
        return maildir->inbox;
    const char *dir = folder_dir(arena, maildir->layout, name);
    const char *plain = folder_plain_dir(arena, maildir->layout, name);
    if (strcmp(dir, plain) == 0)
        return dir;
    bool has_plain = file_exists(path_join(arena, maildir->root, plain));
    if (has_plain != file_exists(path_join(arena, maildir->root, dir)))
        return has_plain ? plain : dir;
    return has_plain_names(arena, maildir) ? plain : dir;
}

static const char *name_of(struct arena *arena, struct maildir *maildir, const char *dir)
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
    *folder =
        (struct mailfolder){.name = arena_copy(arena, name),
                            .dir = arena_copy(arena, dir),
                            .path = path_join(arena, maildir->root, dir),
                            .role = folder_role(&maildir->store.trash, folder_of_dir(arena, dir)),
                            .names = {.arena = &folder->arena}};
    table_set(&maildir->folders_by_name, digest_add(0, span_of(name)), folder);
    return *ARRAY_PUSH(arena, &maildir->folders) = folder;
}

struct mailfolder *maildir_folder(struct maildir *maildir, const char *name)
{
    uint64_t key = digest_add(0, span_of(name));
    struct mailfolder *folder = table_get(&maildir->folders_by_name, key);
    if (folder)
        return folder;
    /* Several names can lead to one directory, as "a.b" and "a/b" do in Maildir++, or a link. */
    struct arena scratch = {0};
    const char *dir = maildir_listed_dir(&scratch, maildir, dir_of(&scratch, maildir, name));
    const char *listed = name_of(&scratch, maildir, dir);
    folder = table_get(&maildir->folders_by_name, digest_add(0, span_of(listed)));
    folder = folder ? folder : add_folder(maildir, listed, dir);
    table_set(&maildir->folders_by_name, key, folder);
    arena_free(&scratch);
    return folder;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct listed_folder *)a)->name, ((const struct listed_folder *)b)->name);
}

static void name_stray(const struct maildir *maildir, const char *dir)
{
    bool is_nested = dir[0] != '.' && !strstr(dir, "/."), is_flat = !strchr(dir, '/');
    complain("%s has folders, such as %s, that the layout \"%s\" leaves out; %s", maildir->root,
             dir, layout_names[maildir->layout],
             is_nested ? "for a directory at each level, set layout = \"fs\";"
             : is_flat ? "for names that start with a dot, set layout = \"maildir++\";"
                       : "no `layout` reaches that one");
}

bool maildir_list_folders(struct store *store, struct arena *arena, struct listed_folders *folders)
{
    struct maildir *maildir = (struct maildir *)store;
    struct names dirs = {0};
    const char *stray = NULL;
    bool checks = folders->warns && !maildir->has_checked_layout;
    maildir->has_checked_layout |= checks;
    bool ok = maildir_walk(arena, maildir, &dirs, checks ? &stray : NULL);
    if (stray)
        name_stray(maildir, stray);
    ARRAY_EACH (dir, &dirs) {
        const struct mailfolder *folder = maildir_folder(maildir, name_of(arena, maildir, *dir));
        *ARRAY_PUSH(arena, folders) =
            (struct listed_folder){.name = folder->name, .role = folder->role};
    }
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

enum { SUBSCRIBED_AT_ONCE = 4 };

/* Without the mark, other agents would look for the quota in the folder. Mail is as safe without
 * that or a subscription, so a failure is only a warning. */
static void announce(struct arena *arena, struct maildir *maildir, const struct mailfolder *folder)
{
    const char *mark = path_join(arena, folder->path, "maildirfolder");
    if (maildir->layout == LAYOUT_MAILDIRPP) {
        int fd = open(mark, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
        if (fd < 0 || !file_close(fd, true))
            complain_errno("create", mark);
    }
    names_add(&maildir->batch, &maildir->unsubscribed, folder->dir);
    /* An import may make thousands, and has the rest added at each sync. */
    if (++maildir->created <= SUBSCRIBED_AT_ONCE)
        maildir_subscribe(maildir);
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
        announce(arena, maildir, folder);
    /* Last, since its absence is what tells a retry that the folder is unfinished. */
    return make_subdirectory(arena, folder, "tmp") &&
           (file_sync_directory(folder->path) || complain_errno("sync", folder->path));
}
