/* Moving and relabelling messages, by rename() alone. */
#include "store/maildir/internal.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/complain.h"
#include "base/file.h"

enum { MAX_TRIES = 5 };

/* Whether mbsync has left its traces in a folder since a time in nanoseconds. */
static bool visited_since(struct arena *arena, const struct maildir *maildir, const char *dir,
                          int64_t since)
{
    static const char *const signs[] = {".uidvalidity", ".isyncuidmap.db", ".mbsyncstate"};
    struct stat status;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (stat(maildir_path(arena, maildir, dir, signs[i]), &status) == 0 &&
            (int64_t)status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec >= since)
            return true;
    return false;
}

bool maildir_is_mirrored(struct arena *arena, const struct maildir *maildir, const char *dir)
{
    return visited_since(arena, maildir, dir, 0);
}

bool maildir_would_unsync(struct arena *arena, const struct maildir *maildir, const char *from_dir,
                          const char *to_dir)
{
    return strcmp(from_dir, to_dir) != 0 && maildir_is_mirrored(arena, maildir, from_dir) &&
           !maildir_is_mirrored(arena, maildir, to_dir);
}

enum change_result maildir_rename(struct arena *arena, struct maildir *maildir,
                                  const struct mailfile *file, const struct mailfile *target)
{
    const char *from = mailfile_path(arena, maildir, file);
    const char *to = mailfile_path(arena, maildir, target);
    if (strcmp(from, to) == 0)
        return file_exists(from) ? CHANGE_DONE : CHANGE_GONE;
    if (file_exists(to)) {
        if (!file_exists(from))
            return CHANGE_GONE;
        complain("cannot move %s: %s is in the way", from, to);
        return CHANGE_FAILED;
    }
    bool moved = rename(from, to) == 0;
    if (!moved && errno == ENOENT) {
        if (!file_exists(from))
            return CHANGE_GONE;
        if (!maildir_create(arena, maildir, target->dir))
            return CHANGE_FAILED;
        moved = rename(from, to) == 0;
    }
    if (!moved) {
        complain_errno("move a message to", to);
        return CHANGE_FAILED;
    }
    maildir_touched(maildir, to);
    return CHANGE_DONE;
}

/* Keyword letters mean something else in each folder, so they travel as names. */
static uint64_t changed_letters(struct arena *arena, struct maildir *maildir,
                                const struct mailfile *file, const struct change *change)
{
    struct labels old = maildir_labels(arena, maildir, file);
    struct labels wanted = labels_without(arena, &old, &change->remove);
    wanted.flags |= change->add.flags;
    names_add_all(arena, &wanted.keywords, &change->add.keywords);
    uint64_t letters = maildir_letters(arena, maildir, change->to_dir, &wanted);

    /* Letters that are not Dovecot's stay, unless they would come to mean something. */
    uint64_t foreign = maildir_unmapped(arena, maildir, file->dir, mailfile_letters(file->name));
    return letters | maildir_unmapped(arena, maildir, change->to_dir, foreign);
}

static struct mailfile target_of(struct arena *arena, struct maildir *maildir,
                                 const struct mailfile *file, const struct change *change)
{
    uint64_t letters = changed_letters(arena, maildir, file, change);
    bool stays = strcmp(file->dir, change->to_dir) == 0;
    if (stays && letters == mailfile_letters(file->name))
        return *file;
    /* mbsync's UID is of one folder only. */
    struct span stem =
        stays ? mailfile_stem(file->name) : span_of(mailfile_base(arena, file->name));
    bool in_cur = span_starts(span_of(file->name), "cur/") || (letters & FLAG_SEEN);
    return (struct mailfile){change->to_dir,
                             mailfile_compose(arena, in_cur ? "cur" : "new", stem, letters)};
}

enum change_result maildir_change(struct arena *arena, struct maildir *maildir,
                                  struct mailfile *file, const struct change *change)
{
    if (maildir_would_unsync(arena, maildir, file->dir, change->to_dir)) {
        complain("not moving mail to %s, which mbsync does not synchronise",
                 maildir_path(arena, maildir, change->to_dir, ""));
        return CHANGE_FAILED;
    }
    for (int tries = 0; tries < MAX_TRIES; tries++) {
        struct mailfile target = target_of(arena, maildir, file, change);
        enum change_result result = maildir_rename(arena, maildir, file, &target);
        if (result == CHANGE_DONE)
            *file = target;
        if (result != CHANGE_GONE)
            return result;
        if (!maildir_follow(arena, maildir, file))
            return CHANGE_GONE;
    }
    complain("%s keeps being renamed", mailfile_path(arena, maildir, file));
    return CHANGE_FAILED;
}

/* Once mbsync has seen a move, the old UID stands for a deleted message and must not come back. */
static bool uid_has_changed(struct arena *arena, const struct maildir *maildir,
                            const struct mailfile *file, const struct mailfile *before,
                            int64_t date)
{
    struct span stem = mailfile_stem(file->name), old_stem = mailfile_stem(before->name);
    if (strcmp(file->dir, before->dir) == 0)
        return !span_equal(stem, old_stem);
    return span_find(old_stem, ",U=") &&
           (span_find(stem, ",U=") || visited_since(arena, maildir, before->dir, date));
}

enum change_result maildir_revert(struct arena *arena, struct maildir *maildir,
                                  struct mailfile *file, const struct mailfile *before,
                                  const struct labels *added, int64_t date)
{
    struct labels then = maildir_labels(arena, maildir, before);
    struct labels now = maildir_labels(arena, maildir, file);
    struct labels gained = labels_without(arena, &now, &then);
    if (!labels_include(arena, &now, &then) || !labels_include(arena, added, &gained) ||
        uid_has_changed(arena, maildir, file, before, date)) {
        struct change back = {before->dir, .remove = labels_without(arena, added, &then)};
        return maildir_change(arena, maildir, file, &back);
    }
    enum change_result result = maildir_rename(arena, maildir, file, before);
    if (result == CHANGE_DONE)
        *file = *before;
    return result;
}
