/* `watch` is a row of rounds, each a sweep of the new mail. A round holds the sweeps' lock, the
 * ledger and its memory for no longer, so that other commands can run between rounds, and may even
 * replace the ledger. */
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "claim.h"
#include "gitbox/base/complain.h"
#include "gitbox/base/digest.h"
#include "gitbox/base/progress.h"
#include "gitbox/base/timeout.h"
#include "gitbox/ledger/journal.h"
#include "gitbox/ledger/notes.h"
#include "reload.h"

enum {
    MINUTE = 60,
    HOUR = 60 * MINUTE,
    POLL_SECONDS = 30,        /* for the folders after the first */
    LEARNER_SECONDS = 10,     /* to notice soon that the claim is free */
    STEADY_SECONDS = 10,      /* a wait that has lasted so long ends a row of failures */
    MAX_PARTIAL_SECONDS = 30, /* one bad message must not hold up the others for long */
};

/* Each failure in a row doubles the pause, within the bounds for its kind. */
static const struct backoff {
    int least, most;
} usual_backoff = {.least = 1, .most = 5 * MINUTE},
  backoffs[TROUBLE_INTERRUPTED + 1] = {
      [TROUBLE_SECRET] = {.least = 30, .most = 15 * MINUTE}, /* each try may ask for a passphrase */
      [TROUBLE_LOGIN] = {.least = 15 * MINUTE, .most = 4 * HOUR}, /* or the account gets locked */
      [TROUBLE_CERTIFICATE] = {.least = 30, .most = 15 * MINUTE},
};

enum round_end {
    ROUND_DONE,
    ROUND_PARTIAL, /* some mail could not be handled */
    ROUND_FAILED,
    ROUND_BUSY, /* another sweep is running */
};

struct watch {
    struct session *session;
    const struct watch_options *options;
    struct reloader reloader;
    struct arena arena;     /* the session's, for one turn */
    struct summary summary; /* of the round */

    uint64_t ledger, folders, filer; /* digests, to tell when these change */
    bool has_started;
    enum watch_end end;
    int pause; /* the last one, in seconds; 0 while all is well */
};

static bool changes(uint64_t *digest, const char *text)
{
    uint64_t last = *digest;
    *digest = digest_of(span_of(text));
    return *digest != last;
}

PRINTF_LIKE(2, 3) static void say(const struct watch *watch, const char *format, ...)
{
    struct arena arena = {0};
    va_list args;
    va_start(args, format);
    watch->options->on_event(arena_vprintf(&arena, format, args));
    va_end(args);
    arena_free(&arena);
}

static void close_ledger(struct session *session)
{
    ledger_close(session->ledger);
    session->ledger = NULL;
}

/* Returns whether the account is another now. */
static bool follow_files(struct watch *watch)
{
    struct session *session = watch->session;
    const struct watch_options *options = watch->options;
    unsigned reloaded = reload(&watch->reloader, session);
    if (watch->ledger && (reloaded & RELOADED_CONFIG))
        say(watch, "Read the configuration again");
    if (watch->ledger && (reloaded & RELOADED_MARKS))
        say(watch, "Read the marks again");
    const char *ledger = options->ledger ? options->ledger : session->config->ledger;
    session->ledger_path = ledger ? ledger : options->default_ledger;
    struct store *another = options->open_store(session->store, session->config->imap);
    if (changes(&watch->ledger, session->ledger_path) || another)
        claim_release(session);
    if (!another)
        return false;
    session_use_store(session, another);
    watch->folders = watch->filer = 0;
    watch->pause = 0;
    return true;
}

/* Returns the folder to wait on, or NULL. */
static const char *find_folders(struct watch *watch)
{
    struct session *session = watch->session;
    struct arena *arena = session->arena;
    const char *mailbox = session_mailbox(session);
    struct names all = sweep_folders(session, arena), found = {0}, missing = {0};
    if (!all.count)
        return NULL;
    ARRAY_EACH (watched, &session->config->watched) {
        const char *name = sweep_find_folder(session, arena, &all, *watched);
        names_add(arena, name ? &found : &missing, name ? name : *watched);
    }
    const char *those = names_join(arena, &found, ", "),
               *lacking = names_join(arena, &missing, " or ");
    bool is_news = changes(&watch->folders, arena_printf(arena, "%s\n%s", those, lacking));
    if (is_news && missing.count)
        complain("%s has no folder %s to watch; check imap.watch", mailbox, lacking);
    if (is_news && found.count)
        say(watch, "Watching %s of %s", those, mailbox);
    return found.count ? found.items[0] : NULL;
}

/* By any computer. Without a claim, a sweep must have come to its end, or at least have changed
 * something: one message that cannot be handled keeps every sweep from its end. */
static bool has_been_swept(struct session *session)
{
    struct ledger *ledger = session->ledger;
    const char *mailbox = session_mailbox(session);
    const char *changed = journal_mailbox_of(ledger, session->arena,
                                             journal_run_before(ledger, INT64_MAX, STEP_DONE));
    bool is_swept = session->claimant.seen.state != CLAIM_NONE ||
                    (changed && strcmp(changed, mailbox) == 0) ||
                    *notes_cursor(ledger, session->arena, mailbox, "INBOX", STAGE_SWEPT);
    ARRAY_EACH (folder, &session->config->watched)
        is_swept |= *notes_cursor(ledger, session->arena, mailbox, *folder, STAGE_SWEPT) != '\0';
    return is_swept;
}

static void log_step(const struct step *step, void *context)
{
    const struct watch *watch = context;
    watch->options->on_step(watch->session, step, watch->summary.run);
}

static void log_filer(void *context)
{
    struct watch *watch = context;
    const char *other = claim_other_filer(watch->session);
    const char *own = watch->session->claimant.name;
    if (session_trouble(watch->session).lost || !changes(&watch->filer, other ? other : own))
        return;
    if (other)
        say(watch, "Only learning, as %s is filing", other);
    else
        say(watch, "Filing from this computer, %s", own);
}

static enum round_end sweep_new_mail(struct watch *watch)
{
    struct session *session = watch->session;
    const struct sweep_options options = {.refile = true,
                                          .only_new = true,
                                          .on_claim = log_filer,
                                          .on_step = log_step,
                                          .context = watch};
    if (!session_open_ledger(session, LEDGER_WRITE) || !claim_read(session))
        return ROUND_FAILED;
    if (!has_been_swept(session)) {
        if (!watch->has_started)
            watch->end = WATCH_UNSWEPT;
        else if (ledger_ok(session->ledger))
            complain("the ledger knows no sweep of %s; waiting for `gitbox-filter sweep --refile`",
                     session_mailbox(session));
        return ROUND_FAILED;
    }
    watch->has_started = true;
    watch->summary = (struct summary){.arena = session->arena};
    bool completed = sweep_run(session, &options, &watch->summary);
    progress_erase();
    return !completed ? ROUND_FAILED : watch->summary.failed ? ROUND_PARTIAL : ROUND_DONE;
}

static enum round_end run_round(struct watch *watch)
{
    int lock = sweep_lock(watch->session, true);
    if (lock < 0)
        return errno == EWOULDBLOCK ? ROUND_BUSY : ROUND_FAILED;
    enum round_end end = sweep_new_mail(watch);
    close_ledger(watch->session);
    close(lock);
    return end;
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
    struct trouble trouble = session_trouble(watch->session);
    if (progress_interrupted() || watch->end != WATCH_STOPPED)
        return;
    struct backoff backoff = backoffs[trouble.kind].most ? backoffs[trouble.kind] : usual_backoff;
    if (trouble.kind == TROUBLE_THROTTLED && trouble.seconds > backoff.least)
        backoff.least = trouble.seconds;
    if (trouble.lost) {
        session_disconnect(watch->session);
        watch->folders = 0;
        watch->session->claimant.held_beat = 0; /* its holder may have been cut off too */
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
    struct session *session = watch->session;
    const char *folder = find_folders(watch);
    enum round_end end = folder ? run_round(watch) : ROUND_FAILED;
    if (end == ROUND_FAILED || session_trouble(session).lost)
        return false;
    session->store->ops->forget(session->store);
    /* What the round could not list would count as news at once, again and again. */
    if (end == ROUND_PARTIAL)
        pause_for(watch,
                  lengthen_pause(watch, (struct backoff){.least = 1, .most = MAX_PARTIAL_SECONDS}));
    if (end == ROUND_BUSY || !watch->folders)
        return true;
    int64_t start = monotonic_milliseconds();
    bool ok = session->store->ops->wait(
        session->store, folder, session->claimant.only_learns ? LEARNER_SECONDS : POLL_SECONDS);
    /* Not sooner, or a server that lets us in and drops each IDLE at once would be hammered. */
    if (end == ROUND_DONE && (ok || monotonic_milliseconds() - start >= STEADY_SECONDS * 1000))
        watch->pause = 0;
    return ok;
}

enum watch_end watch_run(struct session *session, const struct watch_options *options)
{
    session->ledger = ledger_open(session->ledger_path, LEDGER_READ, session->config);
    bool has_started = has_been_swept(session), is_usable = ledger_ok(session->ledger);
    session_close(session);
    if (!is_usable)
        return WATCH_NO_LEDGER;

    struct session own = *session;
    struct watch watch = {.session = &own, .options = options, .has_started = has_started};
    own.arena = &watch.arena;
    own.claimant.is_lasting = true;
    while (!progress_interrupted() && watch.end == WATCH_STOPPED) {
        follow_files(&watch);
        if (!take_turn(&watch)) {
            back_off(&watch);
            own.store->ops->forget(own.store);
        }
        arena_free(&watch.arena);
    }
    if (own.claimant.has_joined)
        session_open_ledger(&own, LEDGER_WRITE);
    claim_release(&own);
    session_close(&own);
    say(&watch, "Stopped");
    reloader_free(&watch.reloader);
    arena_free(&watch.arena);
    return watch.end;
}
