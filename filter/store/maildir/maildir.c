/* Folders, and getting a new message safely into one. */
#include "store/maildir/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/complain.h"
#include "base/file.h"
#include "mail/stamp.h"

const char *maildir_path(struct arena *arena, const struct maildir *maildir, const char *dir,
                         const char *name)
{
    return path_join(arena, path_join(arena, maildir->root, dir), name);
}

struct maildir maildir_open(struct arena *arena, const char *root, enum layout layout)
{
    struct maildir maildir = {root, layout, ""};
    if (layout == LAYOUT_FS && !file_exists(path_join(arena, root, "cur")) &&
        file_exists(path_join(arena, root, "INBOX/cur")))
        maildir.inbox = "INBOX";
    return maildir;
}

void maildir_close(struct maildir *maildir)
{
    arena_free(&maildir->scratch);
    maildir->unsynced = (struct names){0};
    maildir->has_unsynced_files = false;
}

static bool make_subdirectory(struct arena *arena, const struct maildir *maildir, const char *dir,
                              const char *name)
{
    const char *path = maildir_path(arena, maildir, dir, name);
    return mkdir(path, 0700) == 0 || errno == EEXIST || complain_errno("create", path);
}

bool maildir_create(struct arena *arena, struct maildir *maildir, const char *dir)
{
    bool is_inbox = strcmp(dir, maildir->inbox) == 0;
    if (!is_inbox && (maildir->layout == LAYOUT_MAILDIRPP || !file_exists(maildir->root)) &&
        !file_exists(maildir_path(arena, maildir, "", "tmp")) &&
        !maildir_create(arena, maildir, ""))
        return false;

    const char *path = maildir_path(arena, maildir, dir, "");
    if (!file_make_directories(path))
        return complain_errno("create", path);
    if (!make_subdirectory(arena, maildir, dir, "cur") ||
        !make_subdirectory(arena, maildir, dir, "new"))
        return false;
    if (!is_inbox)
        maildir_subscribe(arena, maildir, dir);
    /* Last, since its absence is what tells a retry that the folder is unfinished. */
    return make_subdirectory(arena, maildir, dir, "tmp") &&
           (file_sync_directory(path) || complain_errno("sync", path));
}

void maildir_touched(struct maildir *maildir, const char *path)
{
    struct span directory = span_between(path, strrchr(path, '/'));
    ARRAY_EACH (listed, &maildir->unsynced)
        if (span_is(directory, *listed))
            return;
    names_add(&maildir->scratch, &maildir->unsynced, arena_string(&maildir->scratch, directory));
}

#ifdef HAVE_SYNCFS
/* Whether one syncfs() of the root, later, will cover this file. */
static bool can_sync_later(const struct maildir *maildir, int fd)
{
    struct stat root, file;
    return maildir->bulk && stat(maildir->root, &root) == 0 && fstat(fd, &file) == 0 &&
           root.st_dev == file.st_dev;
}

static bool sync_file_system(const char *root)
{
    int fd = open(root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return fd >= 0 && file_close(fd, syncfs(fd) == 0);
}
#else
static bool can_sync_later(const struct maildir *maildir, int fd)
{
    (void)maildir;
    (void)fd;
    return false;
}

static bool sync_file_system(const char *root)
{
    (void)root;
    return true; /* each file was synced as it was written */
}
#endif

bool maildir_sync(struct maildir *maildir)
{
    bool ok = !maildir->has_unsynced_files || sync_file_system(maildir->root) ||
              complain_errno("sync", maildir->root);
    ARRAY_EACH (path, &maildir->unsynced)
        ok = ok && (file_sync_directory(*path) || complain_errno("sync", *path));
    maildir_close(maildir);
    return ok;
}

bool maildir_sync_file(struct arena *arena, struct maildir *maildir, const struct mailfile *file)
{
    /* Its content was synced before it got this name. */
    maildir_touched(maildir, mailfile_path(arena, maildir, file));
    return maildir_sync(maildir);
}

static bool finish_draft(struct maildir *maildir, int fd, time_t mtime)
{
    const struct timespec times[2] = {{.tv_sec = mtime}, {.tv_sec = mtime}};
    if (mtime && futimens(fd, times) != 0)
        return false;
    if (!can_sync_later(maildir, fd))
        return fsync(fd) == 0;
    maildir->has_unsynced_files = true;
    return true;
}

bool maildir_stage(struct arena *arena, struct maildir *maildir, struct spool *message,
                   const char *headers, time_t mtime, struct staged *staged)
{
    const char *dir = staged->file.dir;
    staged->draft = (struct mailfile){dir, path_join(arena, "tmp", mailfile_unique_base(arena))};
    const char *path = mailfile_path(arena, maildir, &staged->draft);
    const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    int fd = open(path, flags, 0600);
    if (fd < 0 && errno == ENOENT) {
        if (!maildir_create(arena, maildir, dir))
            return false;
        fd = open(path, flags, 0600);
    }
    if (fd < 0)
        return complain_errno("create", path);
    if (file_close(fd, stamp_write(fd, message, headers, STAMP_FOR_MAILDIR) &&
                           finish_draft(maildir, fd, mtime)))
        return true;
    complain_errno("write", path);
    maildir_withdraw(arena, maildir, &staged->draft);
    return false;
}

bool maildir_publish(struct arena *arena, struct maildir *maildir, const struct staged *staged)
{
    const char *path = mailfile_path(arena, maildir, &staged->file);
    if (file_exists(path)) {
        maildir_withdraw(arena, maildir, &staged->draft);
        maildir_touched(maildir, path);
        return true;
    }
    enum change_result result = maildir_rename(arena, maildir, &staged->draft, &staged->file);
    if (result == CHANGE_GONE)
        complain("%s has vanished", mailfile_path(arena, maildir, &staged->draft));
    if (result != CHANGE_DONE)
        maildir_withdraw(arena, maildir, &staged->draft);
    return result == CHANGE_DONE;
}

void maildir_withdraw(struct arena *arena, const struct maildir *maildir,
                      const struct mailfile *file)
{
    unlink(mailfile_path(arena, maildir, file));
}
