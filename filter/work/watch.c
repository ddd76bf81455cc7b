/* When to run a round, and what to do after a failure. */
#include "round.h"

#include <poll.h>

#include "gitbox/base/complain.h"
#include "gitbox/base/progress.h"
#include "gitbox/base/timeout.h"
#include "reload.h"

enum {
    MINUTE = 60,
    HOUR = 60 * MINUTE,
    POLL_SECONDS = 30,        /* for the folders after the first */
    STEADY_SECONDS = 30,      /* a wait that has lasted so long ends a row of failures */
    MAX_PARTIAL_SECONDS = 30, /* one bad message must not hold up the others for long */
};

/* Each failure in a row doubles the pause, within the bounds for its kind. */
static const struct backoff {
    int least, most;
} usual_backoff = {1, 5 * MINUTE},
  backoffs[TROUBLE_INTERRUPTED + 1] = {
      [TROUBLE_SECRET] = {30, 15 * MINUTE},      /* each try may ask for a passphrase */
      [TROUBLE_LOGIN] = {15 * MINUTE, 4 * HOUR}, /* or the account gets locked */
      [TROUBLE_CERTIFICATE] = {30, 15 * MINUTE},
};

struct watch {
    struct session session;
    const struct watch_options *options;
    struct reloader reloader;

    struct arena folder_arena;
    struct names folders; /* none until they have been looked up */
    size_t missing;
    int pause; /* the last one, in seconds; 0 while all is well */
};

PRINTF_LIKE(2, 3) static void say(const struct watch *watch, const char *format, ...)
{
    struct arena arena = {0};
    va_list args;
    va_start(args, format);
    watch->options->on_event(arena_vprintf(&arena, format, args));
    va_end(args);
    arena_free(&arena);
}

/* Returns whether the account is another now. */
static bool follow_files(struct watch *watch)
{
    struct session *session = &watch->session;
    const struct watch_options *options = watch->options;
    unsigned reloaded = reload(&watch->reloader, session);
    if (reloaded & RELOADED_CONFIG)
        watch->folders.count = 0;
    if (session->store && (reloaded & RELOADED_CONFIG))
        say(watch, "Read the configuration again");
    if (session->store && (reloaded & RELOADED_MARKS))
        say(watch, "Read the marks again");
    const char *ledger = options->ledger ? options->ledger : session->config->ledger;
    session->ledger_path = ledger ? ledger : options->default_ledger;
    struct store *another = options->open_store(session->store, session->config->imap);
    if (!another)
        return false;
    session_use_store(session, another);
    watch->pause = 0;
    return true;
}

/* Once for each connection and configuration, and again while a folder is missing. */
static bool find_folders(struct watch *watch)
{
    if (watch->folders.count && !watch->missing)
        return true;
    struct arena *arena = &watch->folder_arena;
    const char *mailbox = session_mailbox(&watch->session);
    size_t known = watch->folders.count;
    struct names missing = {0};
    arena_free(arena);
    watch->folders = (struct names){0};
    struct names all = sweep_folders(&watch->session, arena);
    if (!all.count)
        return false;
    ARRAY_EACH (watched, &watch->session.config->watched) {
        const char *name = sweep_find_folder(&watch->session, arena, &all, *watched);
        names_add(arena, name ? &watch->folders : &missing, name ? name : *watched);
    }
    watch->missing = missing.count;
    if (missing.count && (!known || watch->folders.count != known))
        complain("%s has no folder %s to watch; check imap.watch", mailbox,
                 names_join(arena, &missing, " or "));
    if (watch->folders.count && watch->folders.count != known)
        say(watch, "Watching %s of %s", names_join(arena, &watch->folders, ", "), mailbox);
    return watch->folders.count > 0;
}

/* A new account ends the pause, since that is how a user mends a login. */
static void pause_for(struct watch *watch, int seconds)
{
    int64_t deadline = monotonic_milliseconds() + (int64_t)seconds * 1000;
    while (!progress_interrupted() && monotonic_milliseconds() < deadline && !follow_files(watch))
        poll(NULL, 0, 1000);
}

static int lengthen_pause(struct watch *watch, struct backoff backoff)
{
    int seconds = 2 * watch->pause < backoff.most ? 2 * watch->pause : backoff.most;
    return watch->pause = seconds > backoff.least ? seconds : backoff.least;
}

static void back_off(struct watch *watch)
{
    struct trouble trouble = watch->session.store->ops->trouble(watch->session.store);
    if (progress_interrupted())
        return;
    struct backoff backoff = backoffs[trouble.kind].most ? backoffs[trouble.kind] : usual_backoff;
    if (trouble.kind == TROUBLE_THROTTLED && trouble.seconds > backoff.least)
        backoff.least = trouble.seconds;
    if (trouble.lost) {
        watch->session.store->ops->disconnect(watch->session.store);
        watch->folders.count = 0;
    }
    int seconds = lengthen_pause(watch, backoff);
    if (seconds < 2 * MINUTE)
        say(watch, "Trying again in %d s", seconds);
    else
        say(watch, "Trying again in %d min", (seconds + MINUTE - 1) / MINUTE);
    pause_for(watch, seconds);
}

/* A round, and the wait for the next. False if it is time to back off. */
static bool take_turn(struct watch *watch)
{
    enum round_end end =
        find_folders(watch) ? round_run(&watch->session, watch->options) : ROUND_FAILED;
    if (end == ROUND_FAILED || watch->session.store->ops->trouble(watch->session.store).lost)
        return false;
    watch->session.store->ops->forget(watch->session.store);
    /* What the round could not list would count as news at once, again and again. */
    if (end != ROUND_DONE)
        pause_for(watch, end == ROUND_BUSY
                             ? 1
                             : lengthen_pause(watch, (struct backoff){1, MAX_PARTIAL_SECONDS}));
    if (end == ROUND_BUSY || watch->folders.count == 0)
        return true;
    int64_t start = monotonic_milliseconds();
    bool ok = watch->session.store->ops->wait(watch->session.store, watch->folders.items[0],
                                              POLL_SECONDS);
    /* Not sooner, or a server that lets us in and drops each IDLE at once would be hammered. */
    if (end == ROUND_DONE && (ok || monotonic_milliseconds() - start >= STEADY_SECONDS * 1000))
        watch->pause = 0;
    return ok;
}

enum watch_end watch_run(struct session *session, const struct watch_options *options)
{
    session->ledger = ledger_open(session->ledger_path, LEDGER_READ, session->config);
    if (!round_may_run(session))
        return ledger_ok(session->ledger) ? WATCH_UNSWEPT : WATCH_NO_LEDGER;
    session_close(session);

    struct watch watch = {.session = *session, .options = options};
    while (!progress_interrupted()) {
        follow_files(&watch);
        if (take_turn(&watch))
            continue;
        back_off(&watch);
        watch.session.store->ops->forget(watch.session.store);
    }
    session_close(&watch.session);
    say(&watch, "Stopped");
    reloader_free(&watch.reloader);
    arena_free(&watch.folder_arena);
    return WATCH_STOPPED;
}
