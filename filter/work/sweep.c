/* A sweep admits what is in the mailbox, and then reconciles it. Catching up is only the first. */
#include "listing.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "apply.h"
#include "gitbox/base/complain.h"
#include "gitbox/base/file.h"
#include "gitbox/base/lock.h"
#include "gitbox/base/progress.h"
#include "gitbox/base/timeout.h"
#include "gitbox/ledger/queries.h"

static const char *lock_path(struct session *session)
{
    return arena_printf(session->arena, "%s-sweep", session->ledger_path);
}

/* The time is kept on the lock's file, so that a look which finds nothing need not write. Without
 * it, the ledger only seems older than it is. */
static void note_look(struct session *session)
{
    (void)utimensat(AT_FDCWD, lock_path(session), NULL, 0);
}

time_t sweep_last_look(struct session *session)
{
    struct stat lock;
    return stat(lock_path(session), &lock) == 0 ? lock.st_mtime : 0;
}

static int take_lock(struct session *session, bool quietly)
{
    const char *path = lock_path(session);
    int lock = file_make_directories(path_parent(session->arena, path)) ? lock_file(path) : -1;
    if (lock < 0 && errno != EWOULDBLOCK)
        complain_errno("lock", path);
    else if (lock < 0 && !quietly)
        complain("another sweep is running");
    return lock;
}

int sweep_lock(struct session *session, bool quietly)
{
    timeout_renew();
    return take_lock(session, quietly);
}

static bool reconcile_listed(struct listing *listing, enum reach reach)
{
    struct job *job = listing->job;
    struct dues dues = {.items =
                            arena_alloc(&job->arena, listing->notices.count * sizeof(struct due))};
    ARRAY_EACH (each, &listing->notices) {
        const struct listed_mail *listed = *each;
        bool is_twin = listed->state == LISTED_TWIN && !job->on_trial;
        if (is_twin || listed->state == LISTED_COPY) {
            listing->notices.items[dues.count] = *each;
            dues.items[dues.count++] = (struct due){
                .copy = listed->id, .twin = is_twin ? &listed->place : NULL, .reach = reach};
        }
    }
    bool ok = reconcile(job, &dues);
    for (size_t i = 0; i < dues.count; i++)
        if (dues.items[i].result == DUE_FAILED || dues.items[i].result == DUE_OPEN)
            listing->notices.items[i]->state = LISTED_FAILED;
    return ok;
}

/* What is new may displace, or change the thread of, mail that has not been listed. */
static bool reconcile_rest(struct job *job, const struct sweep_options *options)
{
    if (options->on_trial || (options->folders.count && !options->only_new))
        return true;
    bool refiles = options->refile && job->policy.config->refile;
    return due_reconcile_copies(job, TAKER_SWEEP) &&
           (!refiles || due_reconcile_threads(job, TAKER_SWEEP));
}

static bool tidy(struct job *job, const struct sweep_options *options)
{
    struct session *session = job->session;
    struct listing listing = {.job = job,
                              .stage = STAGE_SWEPT,
                              .only_new = options->only_new,
                              .prunes = !options->is_dry_run};
    bool moves = options->refile && !session->store->cannot_move;
    job->is_run = true;
    job->redoes = !options->only_new && !options->restore;
    job->inbox = options->restore;
    job->taker = options->only_new ? TAKER_RETIRE : TAKER_NOBODY;
    job->policy.rebuilds = options->rebuilds;
    job->policy.refiles = options->only_new && options->refile && session->config->refile;
    names_add_all(&job->arena, &job->policy.inboxes, &options->folders);
    if (!session_claim_mailbox(session) ||
        !listing_make(&listing, &options->folders, &(struct names){0}) || !listing_admit(&listing))
        return false;
    marking_read(session);
    marking_note_changes(session);
    /* Nothing counts as swept by this. */
    if (options->restore)
        return reconcile_listed(&listing, REACH_RESTORE);
    if (!reconcile_listed(&listing, moves ? REACH_FOLDERS : REACH_LABELS) ||
        !reconcile_rest(job, options))
        return false;
    if (options->is_dry_run)
        return true;
    note_look(session);
    return listing_finish(&listing);
}

bool sweep_run(struct session *session, const struct sweep_options *options,
               struct summary *summary)
{
    struct store *real = session->store;
    struct job job;
    if (options->is_dry_run) {
        session_connect(session); /* which tells what the store can do */
        session->store = dryrun_open(real);
    }
    job_begin(&job, session, summary, DEFAULT_FOLDER);
    job.is_sweep = !options->is_dry_run && !options->restore;
    job.on_step = options->on_step;
    job.on_trial = options->on_trial;
    job.context = options->context;
    bool ok = apply_recover(&job, true) &&
              (options->undo ? undo_run(&job, options->undo) : tidy(&job, options));
    job_end(&job);
    if (options->is_dry_run) {
        session_use_store(session, real);
        summary->run = 0;
    }
    summary->run = options->undo ? options->undo : summary->run;
    return ok;
}

static bool learn(struct listing *listing, enum ledger_mode mode)
{
    struct session *session = listing->job->session;
    bool ok = session_open_ledger(session, mode) && session_claim_mailbox(session) &&
              listing_admit(listing) && (mode != LEDGER_WRITE || listing_finish(listing));
    progress_erase();
    return ok;
}

/* A sweep that is running, or a ledger that is another mailbox's, must not be written beside. */
static int lock_for_learning(struct session *session)
{
    const char *last = notes_get(session->ledger, session->arena, NOTE_MAILBOX);
    bool is_read_only =
        file_exists(session->ledger_path) && access(session->ledger_path, W_OK) != 0;
    if (is_read_only || (*last && strcmp(last, session_mailbox(session)) != 0))
        return -1;
    timeout_shorten();
    return take_lock(session, true);
}

static bool catch_up(struct session *session, bool may_write)
{
    struct summary summary = {.arena = session->arena};
    struct job job;
    job_begin(&job, session, &summary, NULL);
    job.taker = TAKER_SWEEP;
    job.cannot_keep = true;
    job.policy.refiles = session->config->refile;
    struct listing listing = {
        .job = &job, .stage = STAGE_LEARNED, .only_new = true, .prunes = may_write};
    bool ok = session_open_ledger(session, LEDGER_READ) &&
              listing_make(&listing, &(struct names){0}, &(struct names){0});
    int lock = ok && listing.has_news && may_write ? lock_for_learning(session) : -1;
    if (lock >= 0) {
        ok = learn(&listing, LEDGER_WRITE);
        close(lock);
    } else if (ok && listing.all.count) {
        ok = learn(&listing, LEDGER_SCRATCH);
    }
    job_end(&job);
    if (lock >= 0 && !ledger_ok(session->ledger))
        return catch_up(session, false);
    return ok && !summary.failed;
}

bool sweep_catch_up(struct session *session)
{
    bool ok = catch_up(session, true);
    if (ok)
        note_look(session);
    return ok;
}

void sweep_find_spared(struct session *session, struct summary *summary)
{
    struct job job;
    job_begin(&job, session, summary, NULL);
    job.cannot_keep = true;
    struct listing listing = {.job = &job, .stage = STAGE_LEARNED, .sample = SWEEP_SAMPLE};
    struct names all = sweep_folders(session, &job.arena), others = {0};
    if (session_open_ledger(session, LEDGER_READ))
        others = query_own_folders(session->ledger, &job.arena);
    ARRAY_EACH (folder, &all)
        if (policy_is_inbox(&job.arena, &job.policy, *folder) ||
            role_discards(folder_role(&session->config->trash, *folder)))
            names_add(&job.arena, &others, *folder);
    if (session_open_ledger(session, LEDGER_BLANK) &&
        listing_make(&listing, &(struct names){0}, &others))
        listing_admit(&listing);
    progress_erase();
    job_end(&job);
}

struct names sweep_folders(struct session *session, struct arena *arena)
{
    struct listed_folders folders = {0};
    struct names names = {0};
    session->store->ops->folders(session->store, arena, &folders);
    ARRAY_EACH (folder, &folders)
        if (folder->role != ROLE_ALL)
            names_add(arena, &names, folder->name);
    return names;
}

const char *sweep_find_folder(struct session *session, struct arena *arena,
                              const struct names *folders, const char *argument)
{
    struct store *store = session->store;
    struct span name = span_of(argument), dir = span_of(path_absolute(arena, argument));
    span_take_suffix(&name, "/");
    bool is_path = span_take(&dir, store->name) && (!dir.len || span_take(&dir, "/"));
    const char *as_typed = arena_string(arena, name);
    const char *readings[] = {as_typed, folder_of_dir(arena, as_typed),
                              is_path ? folder_of_dir(arena, dir.data) : as_typed};
    for (size_t i = 0; i < COUNT_OF(readings); i++)
        ARRAY_EACH (folder, folders)
            if (strcmp(*folder, store->ops->canonical(store, arena, readings[i])) == 0)
                return *folder;
    return NULL;
}
