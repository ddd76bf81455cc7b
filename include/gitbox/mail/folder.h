/* Folder names. A name is UTF-8 with "/" between its levels, as in the configuration; a Maildir and
 * a host each spell it their own way. Results belong to the arena. */
#ifndef GITBOX_FOLDER_H
#define GITBOX_FOLDER_H

#include "gitbox/base/names.h"

enum layout { LAYOUT_MAILDIRPP, LAYOUT_FS };
extern const char *const layout_names[];

struct spelling {
    enum layout layout; /* on disk */
    const char *prefix; /* for the host, as is the separator */
    char separator;
};

/* ROLE_ALL is a view of the other folders, such as Gmail's All Mail. */
enum role { ROLE_PLAIN, ROLE_TRASH, ROLE_JUNK, ROLE_SENT, ROLE_DRAFTS, ROLE_ALL };

/* What is wrong with a name, or NULL. */
const char *folder_check(const char *name);

bool folder_is_inbox(const char *name);

/* Whether `name` is the folder that a person means by `top`, or lies under that. */
bool folder_is_within(const char *name, const char *top);

/* The role that a folder's name, or that of one above it, suggests: by the setting `trash`, or else
 * by the usual names. */
enum role folder_role(const struct names *trash, const char *name);

/* Whether mail in a folder of this role has been thrown away. */
bool role_discards(enum role role);

/* To and from a directory under a Maildir, which is "" for INBOX. */
const char *folder_dir(struct arena *arena, enum layout layout, const char *name);
const char *folder_of_dir(struct arena *arena, const char *dir);

/* The same directory as programs name it that write no modified UTF-7. */
const char *folder_plain_dir(struct arena *arena, enum layout layout, const char *name);

/* To and from the host's spelling, in UTF-8. */
const char *folder_host(struct arena *arena, const struct spelling *spelling, const char *name);
const char *folder_of_host(struct arena *arena, const struct spelling *spelling, const char *host);

/* Whether a level of this name would collide with a Maildir's own files in the fs layout. */
bool folder_level_is_reserved(struct span level);

/* To and from IMAP's modified UTF-7 (RFC 3501, section 5.1.3). Other programs write any bytes, so
 * what is not in that form is taken as it is. */
const char *folder_utf7(struct arena *arena, const char *utf8);
const char *folder_of_utf7(struct arena *arena, const char *utf7);

#endif
