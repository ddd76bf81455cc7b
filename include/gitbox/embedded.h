/* The presets and recipes that `init` hands out, built in by filter/cli/embed.sh. */
#ifndef GITBOX_EMBEDDED_H
#define GITBOX_EMBEDDED_H

#include <stddef.h>

struct embedded {
    const char *name;
    const char *const *lines; /* without newlines; NULL-terminated */
};

/* It ends with a NULL name. */
extern const struct embedded embedded_files[];

#endif
