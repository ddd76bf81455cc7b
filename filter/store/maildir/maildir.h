/* A Maildir with its folders. A `dir` is a folder's path under the root, "" for the root itself.
 * Functions report their own failure, and none of them ever removes or rewrites a message that was
 * there before. Results belong to the arena that is passed. */
#ifndef GITBOX_MAILDIR_H
#define GITBOX_MAILDIR_H

#include <time.h>

#include "mail/folder.h"
#include "mail/labels.h"
#include "mail/spool.h"

struct maildir {
    const char *root;
    enum layout layout;
    const char *inbox; /* "", or "INBOX" where mbsync keeps it beside the other folders */
    bool bulk;         /* maildir_stage() may leave syncing to maildir_sync() */

    struct arena scratch; /* private, as are the next two */
    struct names unsynced;
    bool has_unsynced_files;
};

/* Release it with maildir_close(). */
struct maildir maildir_open(struct arena *arena, const char *root, enum layout layout);
void maildir_close(struct maildir *maildir);

/* Creates what is missing of a folder, and subscribes to it if the user has subscriptions. */
bool maildir_create(struct arena *arena, struct maildir *maildir, const char *dir);

/* Puts on disk all that was staged, published or moved. */
bool maildir_sync(struct maildir *maildir);

struct mailfile {
    const char *dir;
    const char *name; /* with its "new/" or "cur/" */
};

const char *mailfile_path(struct arena *arena, const struct maildir *maildir,
                          const struct mailfile *file);

/* The part of the name that lasts: without the letters, and without mbsync's ",U=". */
const char *mailfile_base(struct arena *arena, const char *name);
uint64_t mailfile_letters(const char *name);

/* The name for a new file. Read mail goes to cur/. */
const char *mailfile_name(struct arena *arena, const char *base, uint64_t letters);

/* A base that no other file has. */
const char *mailfile_unique_base(struct arena *arena);

/* A message that is written, but that readers cannot see yet. */
struct staged {
    struct mailfile draft, file;
};

/* Writes the message under tmp/, to become `file`. An `mtime` of 0 means now. On failure nothing
 * is left behind. */
bool maildir_stage(struct arena *arena, struct maildir *maildir, struct spool *message,
                   const char *headers, time_t mtime, struct staged *staged);

/* Renames the draft into place, unless an earlier try left that file there. The draft is gone
 * either way. In bulk, call maildir_sync() first. */
bool maildir_publish(struct arena *arena, struct maildir *maildir, const struct staged *staged);

/* Removes a draft, or a file that this process has just published but could not sync. */
void maildir_withdraw(struct arena *arena, const struct maildir *maildir,
                      const struct mailfile *file);

enum search { SEARCH_BY_NAME, SEARCH_AND_SCAN };

/* Finds a file again after a client has renamed it. `letters` are the ones it last had. */
bool maildir_find(struct arena *arena, const struct maildir *maildir, const char *dir,
                  const char *base, uint64_t letters, enum search search, struct mailfile *found);

/* Brings `*file` up to date if it has been renamed within its folder. False if it is gone. */
bool maildir_follow(struct arena *arena, const struct maildir *maildir, struct mailfile *file);

/* Makes sure that a file which an earlier process published is on disk. */
bool maildir_sync_file(struct arena *arena, struct maildir *maildir, const struct mailfile *file);

/* The letters that a folder has for `keywords` already. */
uint64_t maildir_known_letters(struct arena *arena, const struct maildir *maildir, const char *dir,
                               const struct names *keywords);

struct labels maildir_labels(struct arena *arena, const struct maildir *maildir,
                             const struct mailfile *file);

/* The letters for `labels` in a folder, whose dovecot-keywords grows if need be. A keyword that
 * gets no letter is reported and left out. */
uint64_t maildir_letters(struct arena *arena, struct maildir *maildir, const char *dir,
                         const struct labels *labels);

struct change {
    const char *to_dir;
    struct labels add, remove;
};

enum change_result { CHANGE_DONE, CHANGE_GONE, CHANGE_FAILED };

/* Opens a file into an empty spool, following it if it has been renamed. */
enum change_result maildir_read(struct arena *arena, const struct maildir *maildir,
                                struct mailfile *file, struct spool *message, int64_t *mtime);

/* Moves and relabels a file by one rename, following it if a client renames it meanwhile, and
 * updates `*file`. It refuses a move that maildir_would_unsync(). */
enum change_result maildir_change(struct arena *arena, struct maildir *maildir,
                                  struct mailfile *file, const struct change *change);

/* Reverses a change that was made to `before` at `date`, in nanoseconds, and updates `*file`. The
 * file gets its very name back, unless the reader or mbsync has been at it since. */
enum change_result maildir_revert(struct arena *arena, struct maildir *maildir,
                                  struct mailfile *file, const struct mailfile *before,
                                  const struct labels *added, int64_t date);

/* Whether mbsync mirrors the first folder but not the second, so that it would take a move for a
 * deletion, and delete the mail on the server. */
bool maildir_would_unsync(struct arena *arena, const struct maildir *maildir, const char *from_dir,
                          const char *to_dir);

/* Whether mbsync mirrors a folder. */
bool maildir_is_mirrored(struct arena *arena, const struct maildir *maildir, const char *dir);

struct mailfiles {
    struct mailfile *items;
    size_t count;
};

/* The dirs of all folders, sorted. */
bool maildir_list_folders(struct arena *arena, const struct maildir *maildir, struct names *dirs);

/* Appends a folder's files. They borrow `dir`. */
bool maildir_list_files(struct arena *arena, const struct maildir *maildir, const char *dir,
                        struct mailfiles *files);

#endif
