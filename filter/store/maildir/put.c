/* Getting new messages safely into folders: written under tmp/, synced, renamed, and synced. */
#include "maildir.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gitbox/base/complain.h"
#include "gitbox/base/file.h"
#include "gitbox/mail/fingerprint.h"
#include "gitbox/mail/stamp.h"

/* A message that readers cannot see yet. */
struct draft {
    struct new_message *message;
    struct mailfile file, target; /* `file` has no name if an earlier try has left the target */
};

void maildir_touched(struct maildir *maildir, const char *path)
{
    struct span directory = span_between(path, strrchr(path, '/'));
    ARRAY_EACH (listed, &maildir->unsynced)
        if (span_is(directory, *listed))
            return;
    names_add(&maildir->batch, &maildir->unsynced, arena_string(&maildir->batch, directory));
}

#ifdef HAVE_SYNCFS
/* Whether one syncfs() of the root, later, will cover this file. That pays only for a batch, so the
 * first file is synced by itself. */
static bool can_sync_later(const struct maildir *maildir, int fd)
{
    struct stat root, file;
    return maildir->drafts.count && stat(maildir->root, &root) == 0 && fstat(fd, &file) == 0 &&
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

static bool write_draft(struct arena *arena, struct maildir *maildir, const struct draft *draft)
{
    const struct new_message *message = draft->message;
    const char *path = mailfile_path(arena, &draft->file);
    const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    int fd = open(path, flags, 0600);
    if (fd < 0 && errno == ENOENT) {
        if (!maildir_create(arena, maildir, draft->file.folder))
            return false;
        fd = open(path, flags, 0600);
    }
    if (fd < 0)
        return complain_errno("create", path);
    if (file_close(fd, stamp_write(fd, message->spool, message->headers, STAMP_FOR_MAILDIR) &&
                           finish_draft(maildir, fd, message->arrival)))
        return true;
    complain_errno("write", path);
    unlink(path);
    return false;
}

static bool holds_message(struct arena *arena, struct maildir *maildir,
                          const struct new_message *message)
{
    struct spool stored = spool_new(arena);
    struct body_print own, other;
    struct found found;
    bool same =
        maildir_open_file(arena, maildir, &message->place, &stored, &found) == RESULT_DONE &&
        !(found.labels.flags & FLAG_TRASHED) && fingerprint_body(&stored, &other) &&
        fingerprint_body(message->spool, &own) && body_prints_equal(&own, &other);
    spool_close(&stored);
    return same;
}

/* Gives the message its key. True if an earlier try has left it in `*file`. */
static bool find_earlier_try(struct arena *arena, struct maildir *maildir,
                             struct new_message *message, struct mailfile *file)
{
    /* Dovecot and mbsync order new files by the number in front. */
    if (*message->stamp) {
        message->place.key =
            arena_printf(arena, "%" PRId64 ".G%s.gitbox", (int64_t)message->date, message->stamp);
        if (!maildir_find(arena, maildir, &message->place, &message->labels, EFFORT_GUESS, file))
            return false;
        if (holds_message(arena, maildir, message))
            return true;
    }
    message->place.key = mailfile_unique_key(arena);
    return false;
}

bool maildir_put(struct store *store, struct arena *arena, struct new_message *message)
{
    struct maildir *maildir = (struct maildir *)store;
    struct arena *batch = &maildir->batch, scratch = {0};
    struct mailfolder *folder = maildir_folder(maildir, message->folder);
    struct draft draft = {
        .message = message, .file = {.folder = folder}, .target = {.folder = folder}};
    bool ok = true;
    message->place.folder = folder->name;
    if (!labels_are_empty(&message->labels))
        maildir_delimiter(maildir, folder);
    if (find_earlier_try(&scratch, maildir, message, &draft.target)) {
        draft.target.name = arena_copy(batch, draft.target.name);
    } else {
        uint64_t letters = maildir_letters(&scratch, maildir, folder, &message->labels);
        draft.target.name = mailfile_name(batch, message->place.key, maildir->delimiter, letters);
        draft.file.name = path_join(batch, "tmp", mailfile_unique_key(&scratch));
        ok = write_draft(&scratch, maildir, &draft);
    }
    message->place.key = arena_copy(arena, message->place.key);
    if (ok)
        *ARRAY_PUSH(batch, &maildir->drafts) = draft;
    arena_free(&scratch);
    return ok;
}

static bool publish(struct arena *arena, struct maildir *maildir, const struct draft *draft)
{
    if (!draft->file.name) {
        /* Its content was synced before it got its name. */
        maildir_touched(maildir, mailfile_path(arena, &draft->target));
        return true;
    }
    enum result result = maildir_rename(arena, maildir, &draft->file, &draft->target);
    if (result == RESULT_GONE)
        complain("%s has vanished", mailfile_path(arena, &draft->file));
    return result == RESULT_DONE;
}

static bool sync_directories(const struct maildir *maildir)
{
    ARRAY_EACH (path, &maildir->unsynced)
        if (!file_sync_directory(*path))
            return complain_errno("sync", *path);
    return true;
}

bool maildir_sync(struct store *store)
{
    struct maildir *maildir = (struct maildir *)store;
    struct arena *batch = &maildir->batch;
    bool ok = !maildir->has_unsynced_files || sync_file_system(maildir->root) ||
              complain_errno("sync", maildir->root);
    ARRAY_EACH (draft, &maildir->drafts)
        ok = draft->message->is_stored = ok && publish(batch, maildir, draft);
    maildir_subscribe(maildir);
    bool synced = sync_directories(maildir);
    ARRAY_EACH (draft, &maildir->drafts) {
        /* The host is told of a failure, so it must be one. */
        bool is_published = draft->message->is_stored;
        draft->message->is_stored &= synced;
        if (!draft->message->is_stored && draft->file.name)
            unlink(mailfile_path(batch, is_published ? &draft->target : &draft->file));
    }
    arena_free(batch);
    maildir->drafts.items = NULL;
    maildir->drafts.count = 0;
    maildir->unsynced = (struct names){0};
    maildir->has_unsynced_files = false;
    return ok && synced;
}
