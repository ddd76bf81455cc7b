/* How long this process may still wait for locks. One timeout covers every kind of lock, because
 * Sieve ends a filter after ten seconds whatever it was waiting for. */
#ifndef GITBOX_TIMEOUT_H
#define GITBOX_TIMEOUT_H

#include <stdbool.h>
#include <stdint.h>

/* Sleeps for a moment before another try. Fails with EWOULDBLOCK once the time is spent. */
bool timeout_wait(void);

/* Renews the timeout. Commands that handle many messages do so for each batch. */
void timeout_renew(void);

/* The same, with only a moment: for a lock that one can do without. */
void timeout_shorten(void);

/* Sleeps long enough for another process's timeout_wait() to get a turn. */
void timeout_yield(void);

int64_t monotonic_milliseconds(void);

#endif
