/* What `init --imap` knows of the companies that host mail. It asks none of them. */
#ifndef GITBOX_PROVIDER_H
#define GITBOX_PROVIDER_H

#include "gitbox/base/arena.h"

struct provider {
    const char *host;
    const char *domains[8];  /* of its addresses; `*` matches anything */
    const char *secret;      /* what it wants instead of a password, in sentences */
    const char *settings[4]; /* further lines for the `imap` group */
    const char *parent;      /* the folder under which new ones must go, with its "/"; or NULL */
    bool drops_keywords;
};

/* The provider at `host`, or if that is NULL, of the address. For an unknown host it is a plain
 * one, whose own `host` is NULL; for an unknown address, NULL. */
const struct provider *provider_find(const char *address, const char *host);

#endif
