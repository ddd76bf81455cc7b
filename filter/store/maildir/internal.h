/* What the files of the Maildir module share. */
#ifndef GITBOX_MAILBOX_INTERNAL_H
#define GITBOX_MAILBOX_INTERNAL_H

#include "store/maildir/maildir.h"

/* The path of `name` in a folder. */
const char *maildir_path(struct arena *arena, const struct maildir *maildir, const char *dir,
                         const char *name);

/* Notes that the directory which holds `path` must be synced. */
void maildir_touched(struct maildir *maildir, const char *path);

/* Gives a file exactly the place and name of `target`, if that is free. */
enum change_result maildir_rename(struct arena *arena, struct maildir *maildir,
                                  const struct mailfile *file, const struct mailfile *target);

/* "SUBDIR/STEM:2,LETTERS" */
const char *mailfile_compose(struct arena *arena, const char *subdir, struct span stem,
                             uint64_t letters);

/* A name without its directory and its letters. */
struct span mailfile_stem(const char *name);

/* The keyword letters among `letters` to which the folder gives no meaning. */
uint64_t maildir_unmapped(struct arena *arena, const struct maildir *maildir, const char *dir,
                          uint64_t letters);

/* Adds a folder to Dovecot's subscriptions file, if there is one. A failure is only a warning. */
void maildir_subscribe(struct arena *arena, const struct maildir *maildir, const char *dir);

#endif
