/* Folder names. In the configuration their levels are joined by "/", and INBOX is the Maildir
 * itself. Results belong to the arena. */
#ifndef GITBOX_FOLDER_H
#define GITBOX_FOLDER_H

#include "base/arena.h"

enum layout { LAYOUT_MAILDIRPP, LAYOUT_FS };
extern const char *const layout_names[];

struct folder {
    const char *name; /* NULL for no folder */
    const char *dir;  /* relative to the Maildir; "" for its root */
    const char *host; /* as the host spells it, in UTF-8 */
};

/* What is wrong with a name, or NULL. */
const char *folder_check(const char *name);

const char *folder_dir(struct arena *arena, enum layout layout, const char *name);
const char *folder_host(struct arena *arena, const char *prefix, char separator, const char *name);

/* The name for a directory. It stays in modified UTF-7, since other programs write any bytes. */
const char *folder_of_dir(struct arena *arena, enum layout layout, const char *dir);

/* Whether a level of this name would collide with a Maildir's own files in the fs layout. */
bool folder_level_is_reserved(struct span level);

/* Whether this is a usual name for Trash, Junk, Sent or Drafts, or lies under one. Levels may be
 * joined by "/" or ".". */
bool folder_is_special(const char *name);

/* IMAP's modified UTF-7 (RFC 3501, section 5.1.3). */
const char *folder_utf7(struct arena *arena, const char *utf8);

#endif
