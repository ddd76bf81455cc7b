/* The password or token, from the user's command. */
#ifndef GITBOX_IMAP_SECRET_H
#define GITBOX_IMAP_SECRET_H

#include "store/imap/bounds.h"
#include "store/imap/health.h"

struct secret {
    char text[IMAP_MAX_SECRET + 2]; /* room for a line end, or to see that there is none */
};

/* Runs `command` and keeps the first line that it prints. A failure loses the connection. Either
 * way, call secret_wipe(). */
bool secret_obtain(struct health *health, const char *command, struct secret *secret);

void secret_wipe(void *bytes, size_t size);

#endif
