/* What the files of the Maildir store share. A key is the part of a file's name that lasts.
 * Functions report their own failure. Results belong to the arena that is passed. */
#ifndef GITBOX_MAILDIR_H
#define GITBOX_MAILDIR_H

#include "gitbox/base/table.h"
#include "gitbox/store.h"

/* There is one of these for each directory, and it lasts as long as the store. */
struct mailfolder {
    const char *name;
    const char *dir; /* under the root; "" for the root itself */
    const char *path;
    enum role role;

    struct arena arena; /* of `names` */
    struct table names; /* that its files last had, by the digest of their keys */
    bool is_listed;     /* then `names` had all of them at one time */
    int scans;          /* how often it has been read for a single name */
};

struct mailfile {
    struct mailfolder *folder;
    const char *name; /* with its "new/" or "cur/" */
};

struct maildir {
    struct store store;
    struct arena arena;
    const char *root;
    enum layout layout;
    const char *inbox; /* "", or "INBOX" where mbsync keeps it beside the other folders */
    struct table folders_by_name;
    ARRAY_OF(struct mailfolder *) folders;

    /* What has been learnt of its habits, each when it is first needed. */
    struct span delimiter; /* see maildir_delimiter(); empty until then */
    bool has_checked_names, has_plain_names, has_checked_layout, has_named_packed;

    int created; /* folders */

    bool has_read_recent; /* see find.c */
    ARRAY_OF(struct recent_file) recent;

    struct arena batch; /* of what follows, which lasts until the next sync */
    ARRAY_OF(struct draft) drafts;
    struct names unsynced, unsubscribed;
    bool has_unsynced_files;
};

/* folders.c */

struct mailfolder *maildir_folder(struct maildir *maildir, const char *name);
bool maildir_list_folders(struct store *store, struct arena *arena, struct listed_folders *folders);

/* Creates what is missing of a folder, and subscribes to it. */
bool maildir_create(struct arena *arena, struct maildir *maildir, const struct mailfolder *folder);

/* Whether mbsync has left its traces in a folder's directory since a time in nanoseconds. */
bool maildir_was_synchronised(struct arena *arena, const char *path, int64_t since);

/* walk.c */

/* Appends the directory of each folder. If `stray` is not NULL, it may get that of one which is
 * outside the layout. */
bool maildir_walk(struct arena *arena, const struct maildir *maildir, struct names *dirs,
                  const char **stray);

/* The name by which maildir_walk() knows a directory: `dir`, unless that is a link to a folder. */
const char *maildir_listed_dir(struct arena *arena, const struct maildir *maildir, const char *dir);

/* What this Maildir's files have before their letters, going by a few of them. */
struct span maildir_delimiter(struct maildir *maildir, const struct mailfolder *nearest);

/* Calls `visit` with the name of each file, which lasts for the call. A file that a client moves to
 * cur/ meanwhile comes twice, not never. */
bool maildir_each_file(const struct mailfolder *folder, void (*visit)(const char *name, void *),
                       void *context);

/* mailfile.c */

const char *mailfile_path(struct arena *arena, const struct mailfile *file);

/* The character before "2,LETTERS": a colon, or what stands for one where a file's name cannot hold
 * it. It lies within `name`, and is empty at its end if there is none. */
struct span mailfile_delimiter(const char *name);

/* A name without its directory and its letters. */
struct span mailfile_stem(const char *name);

/* The same without mbsync's ",U=". */
const char *mailfile_key(struct arena *arena, const char *name);

/* A to Z are flags, as in labels.h, and a to z the folder's keywords. */
uint64_t mailfile_letters(const char *name);

/* "SUBDIR/STEM:2,LETTERS". An empty delimiter is a colon. */
const char *mailfile_compose(struct arena *arena, const char *subdir, struct span stem,
                             struct span delimiter, uint64_t letters);

/* The name for a new file. Read mail goes to cur/. */
const char *mailfile_name(struct arena *arena, const char *key, struct span delimiter,
                          uint64_t letters);

/* A key that no other file has. */
const char *mailfile_unique_key(struct arena *arena);

/* find.c */

/* Notes a file's name, for the next time that it is looked for. */
void maildir_remember(const struct mailfile *file, const char *key);

/* Notes the names of all of a folder's files, and appends their places if `places` is not NULL. */
bool maildir_list(struct arena *arena, struct mailfolder *folder, struct places *places);

enum effort { EFFORT_GUESS, EFFORT_SCAN };

/* Finds a file, whatever a client has renamed it to. `labels` are those that it was given. */
bool maildir_find(struct arena *arena, struct maildir *maildir, const struct place *place,
                  const struct labels *labels, enum effort effort, struct mailfile *file);

/* Opens a file into an empty spool. */
enum result maildir_open_file(struct arena *arena, struct maildir *maildir,
                              const struct place *place, struct spool *message,
                              struct found *found);

/* Only what its name tells. */
enum result maildir_read_flags(struct arena *arena, struct maildir *maildir,
                               const struct place *place, struct found *found);

bool maildir_locate(struct store *store, struct arena *arena, struct lookups *searches);

/* put.c */

bool maildir_put(struct store *store, struct arena *arena, struct new_message *message);
bool maildir_sync(struct store *store);

/* Notes that the directory which holds `path` must be synced. */
void maildir_touched(struct maildir *maildir, const char *path);

/* move.c */

/* Gives a file exactly the place and name of `target`, if that is free. */
enum result maildir_rename(struct arena *arena, struct maildir *maildir,
                           const struct mailfile *file, const struct mailfile *target);

const char *maildir_objection(struct store *store, struct arena *arena, const char *from,
                              const char *to);
void maildir_apply(struct store *store, struct arena *arena, struct changes *changes);

/* keywords.c */

struct labels maildir_labels(struct arena *arena, const struct mailfile *file);

/* The letters for `labels` in a folder, whose dovecot-keywords grows if need be. A keyword that
 * gets no letter is reported and left out. */
uint64_t maildir_letters(struct arena *arena, struct maildir *maildir,
                         const struct mailfolder *folder, const struct labels *labels);

/* The same, of those that the folder has already. */
uint64_t maildir_known_letters(struct arena *arena, const struct mailfolder *folder,
                               const struct labels *labels);

/* The keyword letters among `letters` to which the folder gives no meaning. */
uint64_t maildir_unmapped(struct arena *arena, const struct mailfolder *folder, uint64_t letters);

/* subscribe.c. Adds the `unsubscribed` to Dovecot's list. A failure is only a warning. */
void maildir_subscribe(struct maildir *maildir);

#endif
