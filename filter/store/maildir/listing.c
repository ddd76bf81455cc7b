/* Listing a Maildir's folders and files. */
#include "store/maildir/internal.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/complain.h"
#include "base/file.h"

/* The entries of `path`, each with `prefix` before it. A missing directory has none. */
static bool list_directory(struct arena *arena, const char *path, const char *prefix,
                           struct names *names)
{
    DIR *listing = opendir(path);
    if (!listing)
        return errno == ENOENT || errno == ENOTDIR || complain_errno("list", path);
    const struct dirent *entry;
    for (errno = 0; (entry = readdir(listing)); errno = 0)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            names_add(arena, names, path_join(arena, prefix, entry->d_name));
    bool ok = errno == 0 || complain_errno("list", path);
    closedir(listing);
    return ok;
}

static bool may_be_folder(enum layout layout, const char *name)
{
    if (layout == LAYOUT_MAILDIRPP)
        return name[0] == '.';
    return name[0] != '.' && !folder_level_is_reserved(span_of(name));
}

static bool add_folders(struct arena *arena, const struct maildir *maildir, const char *dir,
                        struct names *dirs)
{
    if (file_exists(maildir_path(arena, maildir, dir, "cur")) ||
        file_exists(maildir_path(arena, maildir, dir, "new")))
        names_add(arena, dirs, dir);
    if (*dir && maildir->layout == LAYOUT_MAILDIRPP)
        return true;

    struct names children = {0};
    bool ok = list_directory(arena, maildir_path(arena, maildir, dir, ""), "", &children);
    ARRAY_EACH (name, &children) {
        /* A link is passed over: it is another name for a folder, whose mail would count twice. */
        const char *child = path_join(arena, dir, *name);
        struct stat status;
        if (may_be_folder(maildir->layout, *name) &&
            lstat(maildir_path(arena, maildir, child, ""), &status) == 0 && S_ISDIR(status.st_mode))
            ok = add_folders(arena, maildir, child, dirs) && ok;
    }
    return ok;
}

bool maildir_list_folders(struct arena *arena, const struct maildir *maildir, struct names *dirs)
{
    bool ok = add_folders(arena, maildir, "", dirs);
    names_sort(dirs);
    return ok;
}

bool maildir_list_files(struct arena *arena, const struct maildir *maildir, const char *dir,
                        struct mailfiles *files)
{
    /* new/ first: a file that a client moves meanwhile is then listed twice, not never. */
    struct names names = {0};
    bool ok = list_directory(arena, maildir_path(arena, maildir, dir, "new"), "new", &names) &&
              list_directory(arena, maildir_path(arena, maildir, dir, "cur"), "cur", &names);
    ARRAY_EACH (name, &names)
        if (!span_starts(mailfile_stem(*name), "."))
            *ARRAY_PUSH(arena, files) = (struct mailfile){dir, *name};
    return ok;
}
