/* What the files of `init` share. Results are in libconfig's syntax, and belong to the arena. */
#ifndef GITBOX_INIT_H
#define GITBOX_INIT_H

#include "cli.h"

const char *init_list(struct arena *arena, const struct names *items);

/* A whole line, or "" if `path` is NULL. */
const char *init_path_setting(struct arena *arena, const char *name, const char *path);

/* The setting `imap`, for a valid call that has --imap. */
const char *init_imap_group(const struct invocation *call, const struct names *watched);

#endif
