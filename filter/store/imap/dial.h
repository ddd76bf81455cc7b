/* Making a TCP connection, within the time limit. */
#ifndef GITBOX_IMAP_DIAL_H
#define GITBOX_IMAP_DIAL_H

#include "store/imap/health.h"

/* A socket that does not block, or -1 with the connection lost. */
int dial(struct health *health, const char *host, int port);

#endif
