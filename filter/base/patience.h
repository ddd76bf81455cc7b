/* How long this process may still wait for locks. One allowance covers every kind of lock, because
 * Sieve ends a filter after ten seconds whatever it was waiting for. */
#ifndef GITBOX_PATIENCE_H
#define GITBOX_PATIENCE_H

#include <stdbool.h>
#include <stdint.h>

/* Sleeps for a moment before another try. False, at once, when the allowance is spent. */
bool patience_wait(void);

/* Renews the allowance. Commands that handle many messages do so for each batch. */
void patience_renew(void);

/* Sleeps long enough for another process's patience_wait() to get a turn. */
void patience_yield(void);

int64_t monotonic_milliseconds(void);

#endif
