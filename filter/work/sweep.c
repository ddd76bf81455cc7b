/* A sweep admits what is in the mailbox, and then reconciles it. */
#include "sweep.h"

#include <string.h>

#include "apply.h"
#include "claim.h"
#include "gitbox/base/file.h"

static bool reconcile_listed(struct listing *listing, enum reach reach)
{
    struct job *job = listing->job;
    struct dues dues = {.items =
                            arena_alloc(&job->arena, listing->notices.count * sizeof(struct due))};
    bool follows = job->policy.others_have_filed && !job->policy.rebuilds && reach != REACH_RESTORE;
    struct ledger *ledger = job->session->ledger;
    struct store *store = job->session->store;
    ARRAY_EACH (each, &listing->notices) {
        const struct listed_mail *listed = *each;
        bool is_twin = listed->state == LISTED_TWIN && !job->on_trial;
        if (is_twin || listed->state == LISTED_COPY) {
            listing->notices.items[dues.count] = *each;
            dues.items[dues.count++] = (struct due){
                .copy = listed->id,
                .twin = is_twin ? &listed->place : NULL,
                .reach = reach,
                .follows_others =
                    follows &&
                    notes_stage(ledger, store->ops->token(store, &listed->place)) != STAGE_SWEPT};
        }
    }
    bool ok = reconcile(job, &dues);
    for (size_t i = 0; i < dues.count; i++)
        if (dues.items[i].result == DUE_FAILED || dues.items[i].result == DUE_OPEN)
            listing->notices.items[i]->state = LISTED_FAILED;
    return ok;
}

/* Nothing counts as swept by this. */
static bool restore_listed(struct listing *listing)
{
    struct job *job = listing->job;
    job->policy.had_other_ledger = job->policy.others_have_filed ||
                                   *notes_get(job->session->ledger, &job->arena, NOTE_OTHER_LEDGER);
    return reconcile_listed(listing, REACH_RESTORE);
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

/* The reader needs them there, to move mail into them. */
static void create_marking_folders(struct job *job)
{
    struct store *store = job->session->store;
    const char *folders[] = {job->policy.mute_folder, job->policy.done_folder};
    for (size_t i = 0; i < COUNT_OF(folders) && store->ops->create; i++)
        if (folders[i] && !names_has(&job->policy.folders, folders[i]))
            job->summary->failed +=
                !store->ops->create(store, &job->arena, folders[i]) || !store->ops->sync(store);
}

static bool tidy(struct job *job, const struct sweep_options *options)
{
    struct session *session = job->session;
    struct listing listing = {.job = job,
                              .stage = STAGE_SWEPT,
                              .only_new = options->only_new,
                              .prunes = !options->is_dry_run};
    enum reach reach =
        options->refile && !session->store->cannot_move ? REACH_FOLDERS : REACH_LABELS;
    job->is_run = true;
    job->policy.has_swept_before =
        *notes_cursor(session->ledger, &job->arena, session_mailbox(session), "INBOX", STAGE_SWEPT);
    job->policy.redoes = !options->only_new && !options->restore;
    job->restore_to = options->restore;
    job->taker = options->only_new ? TAKER_RETIRE : TAKER_NOBODY;
    job->policy.rebuilds = options->rebuilds;
    job->policy.refiles = options->only_new && options->refile && session->config->refile;
    names_add_all(session->arena, &job->policy.inboxes, &options->folders);
    if (!session_note_mailbox(session) ||
        !listing_make(&listing, &options->folders, &(struct names){0}) || !learning_admit(&listing))
        return false;
    marking_read(session);
    marking_note_changes(session);
    if (options->restore)
        return restore_listed(&listing);
    if (!reconcile_listed(&listing, reach) || !reconcile_rest(job, options))
        return false;
    if (options->is_dry_run)
        return true;
    create_marking_folders(job);
    if (!listing_finish(&listing))
        return false;
    claim_note_sweep(&listing, reach);
    return true;
}

bool sweep_run(struct session *session, const struct sweep_options *options,
               struct summary *summary)
{
    struct store *real = session->store;
    struct job job;
    bool files = options->is_dry_run || claim_take(session);
    if (options->on_claim)
        options->on_claim(options->context);
    if (options->is_dry_run) {
        claim_read(session); /* connecting also tells what the store can do */
        session->store = dryrun_open(real);
    }
    job_begin(&job, session, summary, DEFAULT_FOLDER);
    job.is_sweep = !options->is_dry_run && !options->restore;
    job.on_step = options->on_step;
    job.on_trial = options->on_trial;
    job.context = options->context;
    bool ok = false;
    if (!files)
        ok = learning_run(&job) && !session->claimant.is_refused;
    else if (apply_recover(&job, true))
        ok = options->undo ? undo_run(&job, options->undo) : tidy(&job, options);
    if (files && !options->is_dry_run && (options->undo || options->restore) && summary->changes)
        claim_note_sweep(&(struct listing){.job = &job}, REACH_RESTORE);
    job_end(&job);
    if (options->is_dry_run) {
        session_use_store(session, real);
        summary->run = 0;
    } else if (ok && !options->undo) {
        sweep_note_look(session);
    }
    summary->run = options->undo ? options->undo : summary->run;
    return ok;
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
