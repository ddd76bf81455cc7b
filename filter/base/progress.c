#include "gitbox/base/progress.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "gitbox/base/timeout.h"

enum { REDRAW_MS = 100, HOLD_MS = 1000 };

static volatile sig_atomic_t interrupted;
static bool drawn;
static int64_t next_draw;

static void note_signal(int number)
{
    (void)number;
    interrupted = 1;
}

void progress_catch_signals(void)
{
    /* Without SA_RESTART, so that waiting for input ends too. */
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = (int)SA_RESETHAND};
    sigemptyset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGHUP, &action, NULL);
}

bool progress_interrupted(void)
{
    return interrupted;
}

void progress_show(const char *label, uint64_t done, uint64_t total)
{
    static const char full[] = "########################################";
    const int width = sizeof full - 1;
    int64_t now = monotonic_milliseconds();
    if (now < next_draw)
        return;
    next_draw = now + REDRAW_MS;
    if (!isatty(STDERR_FILENO))
        return;
    int percent = done < total ? (int)(done * 100 / total) : 100;
    if (total)
        (void)fprintf(stderr, "\r%-10s [%-*.*s] %3d%%", label, width, percent * width / 100, full,
                      percent);
    else
        (void)fprintf(stderr, "\r%-10s %" PRIu64, label, done);
    drawn = true;
}

void progress_hold_back(void)
{
    next_draw = monotonic_milliseconds() + HOLD_MS;
}

void progress_erase(void)
{
    if (drawn)
        (void)fprintf(stderr, "\r%60s\r", "");
    drawn = false;
}
