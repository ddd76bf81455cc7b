/* A sweep's first half alone, which changes no mail: for catching up, and while another computer
 * files. */
#include "sweep.h"

#include <string.h>
#include <unistd.h>

#include "claim.h"
#include "gitbox/base/file.h"
#include "gitbox/base/progress.h"
#include "gitbox/base/timeout.h"
#include "gitbox/ledger/queries.h"

/* Whose move it was that took mail out of the folded folder depends on the marks. */
bool learning_admit(struct listing *listing)
{
    struct session *session = listing->job->session;
    session->is_behind = true;
    if (listing->job->policy.others_have_filed && listing->all.count)
        marking_read(session);
    session->is_behind = false;
    return listing_admit(listing);
}

/* What another computer has folded by a wish can only come back if that wish is noted while it
 * holds. Reconciling mail that is found folded changes nothing else. */
static bool note_wishes(struct listing *listing)
{
    struct job *job = listing->job;
    struct dues dues = {0};
    ARRAY_EACH (listed, &listing->notices) {
        struct arena arena = {0};
        const struct copy *copy = (*listed)->state == LISTED_COPY
                                      ? ledger_copy(job->session->ledger, &arena, (*listed)->id)
                                      : NULL;
        if (copy && copy->filing.folded == CAUSE_FOUND_FOLDED)
            *ARRAY_PUSH(&job->arena, &dues) = (struct due){.copy = copy->id, .reach = REACH_LABELS};
        arena_free(&arena);
    }
    marking_note_changes(job->session);
    return reconcile(job, &dues);
}

static bool list_unlearned(struct job *job, struct listing *listing, bool may_write)
{
    job->taker = TAKER_SWEEP;
    job->cannot_keep = !job->policy.others_have_filed;
    job->policy.refiles = job->policy.config->refile;
    *listing =
        (struct listing){.job = job, .stage = STAGE_LEARNED, .only_new = true, .prunes = may_write};
    return listing_make(listing, &(struct names){0}, &(struct names){0});
}

static bool learn(struct listing *listing, bool is_lasting)
{
    struct job *job = listing->job;
    bool ok = session_note_mailbox(job->session) && learning_admit(listing);
    if (ok && is_lasting && job->policy.others_have_filed && listing->all.count)
        ok = note_wishes(listing);
    ok = ok && (!is_lasting || listing_finish(listing));
    progress_erase();
    return ok;
}

bool learning_run(struct job *job)
{
    struct listing listing;
    return list_unlearned(job, &listing, true) && learn(&listing, true);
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
    return sweep_try_lock(session);
}

static bool catch_up(struct session *session, bool may_write)
{
    struct summary summary = {.arena = session->arena};
    struct job job;
    struct listing listing;
    if (!session_open_ledger(session, LEDGER_READ) || !claim_read(session))
        return false;
    job_begin(&job, session, &summary, NULL);
    bool ok = list_unlearned(&job, &listing, may_write);
    int lock = ok && listing.has_news && may_write ? lock_for_learning(session) : -1;
    if (lock >= 0) {
        ok = session_open_ledger(session, LEDGER_WRITE) && learn(&listing, true);
        close(lock);
    } else if (ok && listing.all.count) {
        ok = session_open_ledger(session, LEDGER_SCRATCH) && learn(&listing, false);
    }
    job_end(&job);
    if (lock >= 0 && !ledger_ok(session->ledger))
        return catch_up(session, false);
    return ok && !summary.failed;
}

bool sweep_catch_up(struct session *session)
{
    progress_hold_back();
    bool ok = catch_up(session, true);
    if (ok)
        sweep_note_look(session);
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
