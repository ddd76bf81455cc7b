#include "gitbox/base/timeout.h"

#include <errno.h>
#include <time.h>

/* The promise is four seconds; the rest is for the tries between the sleeps. */
enum { TIMEOUT_US = 3600000, RETRY_US = 2000, YIELD_US = 5 * RETRY_US };

static int64_t waited_us;

static int64_t monotonic_microseconds(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int64_t monotonic_milliseconds(void)
{
    return monotonic_microseconds() / 1000;
}

static void sleep_microseconds(long count)
{
    nanosleep(&(struct timespec){.tv_nsec = count * 1000}, NULL);
}

bool timeout_wait(void)
{
    if (waited_us >= TIMEOUT_US) {
        errno = EWOULDBLOCK;
        return false;
    }
    int64_t start = monotonic_microseconds();
    sleep_microseconds(RETRY_US);
    waited_us += monotonic_microseconds() - start;
    return true;
}

void timeout_renew(void)
{
    waited_us = 0;
}

void timeout_shorten(void)
{
    waited_us = TIMEOUT_US - TIMEOUT_US / 10;
}

void timeout_yield(void)
{
    sleep_microseconds(YIELD_US);
}
