/* How a connection fares, and waiting on its behalf. */
#ifndef GITBOX_IMAP_HEALTH_H
#define GITBOX_IMAP_HEALTH_H

#include "store/imap/imap.h"

struct health {
    const char *host;
    int timeout; /* in seconds */
    struct imap_trouble trouble;
};

struct health health_new(const char *host);

/* Gives the connection up. Only the first loss is reported. Returns false. */
bool health_lose(struct health *health, enum trouble_kind kind, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* False if the connection is lost, as it is once the program has been asked to stop. */
bool health_ok(struct health *health);

/* The timeout in milliseconds. */
int64_t health_allowance(const struct health *health);

/* Waits for poll() `events` on `fd`, which may be -1, and takes the time from `*allowance`. False
 * when that is spent, which is not reported, or when the connection is lost. */
bool health_await(struct health *health, int fd, short events, int64_t *allowance);

#endif
