/* Moving and relabelling messages, by rename() alone. */
#include "maildir.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "gitbox/base/complain.h"
#include "gitbox/base/file.h"

enum { MAX_TRIES = 5 };

static bool visited_since(struct arena *arena, const struct mailfolder *folder, int64_t since)
{
    return maildir_was_synchronised(arena, folder->path, since);
}

/* mbsync would delete the mail from the server, and never upload it again. */
const char *maildir_objection(struct store *store, struct arena *arena, const char *from,
                              const char *to)
{
    struct maildir *maildir = (struct maildir *)store;
    const struct mailfolder *target = maildir_folder(maildir, to);
    if (!visited_since(arena, maildir_folder(maildir, from), 0) || visited_since(arena, target, 0))
        return NULL;
    const char *plain = folder_plain_dir(arena, maildir->layout, to);
    const char *remedy = file_exists(path_join(arena, target->path, "cur"))
                             ? "see that its Patterns take it in,"
                         : strcmp(plain, target->dir) == 0
                             ? arena_printf(arena, "create %s/cur", target->path)
                             : arena_printf(arena, "create %s/%s/cur (before mbsync 1.5, %s/cur)",
                                            maildir->root, plain, target->path);
    return arena_printf(
        arena, "mbsync does not synchronise %s, so no mail is moved there; %s and run mbsync", to,
        remedy);
}

enum result maildir_rename(struct arena *arena, struct maildir *maildir,
                           const struct mailfile *file, const struct mailfile *target)
{
    const char *from = mailfile_path(arena, file), *to = mailfile_path(arena, target);
    if (strcmp(from, to) == 0)
        return file_exists(from) ? RESULT_DONE : RESULT_GONE;
    if (file_exists(to)) {
        if (!file_exists(from))
            return RESULT_GONE;
        complain("cannot move %s: %s is in the way", from, to);
        return RESULT_FAILED;
    }
    bool moved = rename(from, to) == 0;
    if (!moved && errno == ENOENT) {
        if (!file_exists(from))
            return RESULT_GONE;
        if (!maildir_create(arena, maildir, target->folder))
            return RESULT_FAILED;
        moved = rename(from, to) == 0;
    }
    if (!moved && errno == ENOENT)
        return RESULT_GONE;
    if (!moved) {
        complain_errno("move a message to", to);
        return RESULT_FAILED;
    }
    maildir_touched(maildir, to);
    return RESULT_DONE;
}

/* Keyword letters mean something else in each folder, so they travel as names. */
static struct mailfile changed(struct arena *arena, struct maildir *maildir,
                               const struct mailfile *file, struct mailfolder *to,
                               const struct labels *labels)
{
    /* Letters that are not Dovecot's stay, unless they would come to mean something. */
    uint64_t foreign = maildir_unmapped(arena, file->folder, mailfile_letters(file->name));
    uint64_t letters = maildir_letters(arena, maildir, to, labels);
    letters |= maildir_unmapped(arena, to, foreign);
    bool stays = to == file->folder;
    if (stays && letters == mailfile_letters(file->name))
        return *file;
    /* mbsync's UID is of one folder only. */
    struct span stem = stays ? mailfile_stem(file->name) : span_of(mailfile_key(arena, file->name));
    bool in_cur = span_starts(span_of(file->name), "cur/") || (letters & FLAG_SEEN);
    struct span own = mailfile_delimiter(file->name);
    struct span delimiter = own.len ? own : maildir_delimiter(maildir, file->folder);
    return (struct mailfile){
        .folder = to,
        .name = mailfile_compose(arena, in_cur ? "cur" : "new", stem, delimiter, letters)};
}

/* Once mbsync has seen a move, the old UID stands for a deleted message and must not come back. */
static bool uid_has_changed(struct arena *arena, const struct mailfile *file,
                            const struct mailfile *before, int64_t since)
{
    struct span stem = mailfile_stem(file->name), old_stem = mailfile_stem(before->name);
    if (file->folder == before->folder)
        return !span_equal(stem, old_stem);
    return span_find(old_stem, ",U=") &&
           (span_find(stem, ",U=") || visited_since(arena, before->folder, since));
}

/* A file that is restored gets its very name back, unless the reader or mbsync has been at it. */
static struct mailfile target_of(struct arena *arena, struct maildir *maildir,
                                 const struct mailfile *file, const struct change *change)
{
    struct mailfile before = {.folder = maildir_folder(maildir, change->to),
                              .name = change->undo_data};
    struct labels now = maildir_labels(arena, file);
    struct labels labels = change_labels(arena, change, &now);
    bool is_name =
        span_starts(span_of(before.name), "new/") || span_starts(span_of(before.name), "cur/");
    if (is_name && !uid_has_changed(arena, file, &before, change->since)) {
        struct labels then = maildir_labels(arena, &before);
        if (labels_equal(&then, &labels))
            return before;
    }
    return changed(arena, maildir, file, before.folder, &labels);
}

/* Follows the file if a client renames it meanwhile. */
static enum result change_file(struct arena *arena, struct maildir *maildir,
                               const struct change *change, struct mailfile *target)
{
    const struct place *from = &change->from;
    struct mailfile file;
    for (int tries = 0; tries < MAX_TRIES; tries++) {
        if (!maildir_find(arena, maildir, from, &(struct labels){0}, EFFORT_SCAN, &file))
            return RESULT_GONE;
        *target = target_of(arena, maildir, &file, change);
        enum result result = maildir_rename(arena, maildir, &file, target);
        if (result == RESULT_DONE) {
            maildir_remember(&(struct mailfile){.folder = file.folder}, from->key);
            maildir_remember(target, mailfile_key(arena, target->name));
        }
        if (result != RESULT_GONE)
            return result;
    }
    complain("%s keeps being renamed", mailfile_path(arena, &file));
    return RESULT_FAILED;
}

void maildir_apply(struct store *store, struct arena *arena, struct changes *changes)
{
    struct maildir *maildir = (struct maildir *)store;
    ARRAY_EACH (change, changes) {
        struct arena scratch = {0};
        struct mailfile file;
        if (*change->arrived) {
            /* A rename is all or nothing: if the file is still there, the other is not its copy. */
            bool is_left =
                change_moves(change) && maildir_find(&scratch, maildir, &change->from,
                                                     &(struct labels){0}, EFFORT_SCAN, &file);
            change->result = is_left ? RESULT_GONE : RESULT_DONE;
            change->place = (struct place){.folder = change->to, .key = change->arrived};
        } else {
            change->result = change_file(&scratch, maildir, change, &file);
            if (change->result == RESULT_DONE)
                change->place = (struct place){.folder = file.folder->name,
                                               .key = mailfile_key(arena, file.name)};
        }
        arena_free(&scratch);
    }
}
