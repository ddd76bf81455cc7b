#include "store/imap/health.h"

#include <poll.h>
#include <stdlib.h>

#include "base/complain.h"
#include "base/patience.h"
#include "base/progress.h"
#include "store/imap/bounds.h"

enum {
    MAX_TIMEOUT_SECONDS = 24 * 60 * 60,
    SLICE_MS = 1000, /* a signal that comes just before poll() is noticed after this long */
};

struct health health_new(const char *host)
{
    struct health health = {host, IMAP_TIMEOUT_SECONDS};
    const char *setting = getenv("GITBOX_IMAP_TIMEOUT");
    struct span text = span_of(setting ? setting : "");
    int64_t seconds;
    if (span_take_number(&text, &seconds) && !text.len && seconds > 0 &&
        seconds <= MAX_TIMEOUT_SECONDS)
        health.timeout = (int)seconds;
    return health;
}

bool health_lose(struct health *health, enum trouble_kind kind, const char *format, ...)
{
    if (!health_ok(health))
        return false;
    health->trouble = (struct imap_trouble){kind, .lost = true};
    struct arena arena = {0};
    va_list args;
    va_start(args, format);
    complain("%s: %s", health->host, arena_vprintf(&arena, format, args));
    va_end(args);
    arena_free(&arena);
    return false;
}

bool health_ok(struct health *health)
{
    if (!health->trouble.lost && progress_interrupted())
        health->trouble = (struct imap_trouble){TROUBLE_INTERRUPTED, .lost = true};
    return !health->trouble.lost;
}

int64_t health_allowance(const struct health *health)
{
    return (int64_t)health->timeout * 1000;
}

bool health_await(struct health *health, int fd, short events, int64_t *allowance)
{
    while (health_ok(health) && *allowance > 0) {
        int64_t start = monotonic_milliseconds();
        int slice = *allowance < SLICE_MS ? (int)*allowance : SLICE_MS;
        int ready = poll(&(struct pollfd){fd, events}, 1, slice);
        *allowance -= monotonic_milliseconds() - start;
        if (ready > 0)
            return true;
    }
    return false;
}
