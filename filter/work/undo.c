/* Reversing a run from the journal, last step first. What cannot be found now is only marked as
 * missed, so that it can be tried again. */
#include "apply.h"

#include <string.h>

#include "finder.h"
#include "gitbox/base/progress.h"
#include "gitbox/ledger/journal.h"

struct reversal {
    const struct step *step;
    const struct copy_lookup *there; /* where we have put it */
    const struct copy_lookup *back;  /* where it was before; only if it is not there */
};

struct reversals {
    struct reversal *items;
    size_t count;
};

/* Where the step has put it, unless we have filed it elsewhere since. What a later mail has folded
 * stays folded. */
static const struct place *place_now(const struct step *step, const struct copy *copy)
{
    const struct filing *filing = copy ? &copy->filing : &step->after;
    bool is_back =
        change_moves(&step->change) && strcmp(filing->place.folder, step->change.from.folder) == 0;
    bool has_moved_on =
        filing->placed_by == PLACED_BY_US && !filing->is_undone && !filing->folded && !is_back;
    return has_moved_on || strcmp(filing->place.folder, step->change.to) == 0 ? &filing->place
                                                                              : &step->after.place;
}

/* Two steps on one message cannot be reversed together: the first to be may change its key. */
static struct reversals find_messages(struct job *job, struct arena *arena,
                                      const struct steps *steps)
{
    struct ledger *ledger = job->session->ledger;
    struct finder finder = {.job = job, .arena = arena};
    struct reversals reversals = {0};
    struct table asked = {.arena = arena};
    ledger_look(ledger);
    ARRAY_EACH (step, steps) {
        if (step->id && table_get(&asked, step->id))
            break;
        if (step->id)
            table_set(&asked, step->id, arena);
        const struct place *place = place_now(step, journal_copy_of(ledger, arena, step));
        *ARRAY_PUSH(arena, &reversals) = (struct reversal){
            .step = step, .there = finder_ask(&finder, step->id, place, step->change.message_id)};
    }
    ledger_commit(ledger);
    finder_search(&finder);
    ARRAY_EACH (reversal, &reversals) {
        const struct change *change = &reversal->step->change;
        if (!reversal->there->found.count && change_moves(change))
            reversal->back =
                finder_ask(&finder, reversal->step->id, &change->from, change->message_id);
    }
    finder_search(&finder);
    return reversals;
}

static void reverse(struct job *job, struct arena *arena, const struct reversal *reversal,
                    struct steps *steps)
{
    struct ledger *ledger = job->session->ledger;
    const struct step *step = reversal->step;
    const struct copy *copy = journal_copy_of(ledger, arena, step);
    const struct filing *now = copy ? &copy->filing : &step->after;
    if (reversal->there->found.count) {
        struct step back = step_reverse(arena, step, &reversal->there->found.items->found, now);
        apply_plan(job, arena, steps, &back);
        if (change_is_empty(&back.change))
            journal_mark(ledger, step, STEP_UNDONE);
    } else if (reversal->there->failed || (reversal->back && reversal->back->failed)) {
        job->summary->failed++;
    } else if (reversal->back && reversal->back->found.count) {
        const struct found *found = &reversal->back->found.items->found;
        struct filing filing = step_reverse(arena, step, found, now).after;
        filing.place = found->place;
        /* Unless a sweep has seen that the reader put it back, which then stands. */
        if (copy && strcmp(now->place.folder, step->change.to) == 0)
            ledger_file(ledger, copy->id, &filing);
        journal_mark(ledger, step, STEP_UNDONE);
    } else {
        job->summary->skipped++;
        journal_mark(ledger, step, STEP_MISSED);
    }
}

static bool undo_steps(struct job *job, int64_t run, enum step_status status)
{
    struct session *session = job->session;
    bool ok = true;
    int limit = APPLY_BATCH;
    for (int64_t before = INT64_MAX; ok && before && !progress_interrupted();) {
        struct arena arena = {0};
        struct steps back = {0},
                     taken = journal_list(session->ledger, &arena, run, status, before, limit);
        progress_show("Undoing", job->summary->changes, 0);
        struct reversals reversals = find_messages(job, &arena, &taken);
        before = reversals.count ? reversals.items[reversals.count - 1].step->seq : 0;
        /* Where batches are cut short, reading whole ones each time would take quadratic time. */
        limit = reversals.count < APPLY_BATCH / 2 ? 2 * (int)reversals.count + 1 : APPLY_BATCH;
        session_lock(session);
        for (size_t i = 0; i < reversals.count && session_share_lock(session); i++)
            reverse(job, &arena, &reversals.items[i], &back);
        ok = session_unlock(session) && apply_steps(job, &arena, &back);
        arena_free(&arena);
    }
    return ok && !progress_interrupted();
}

bool undo_run(struct job *job, int64_t run)
{
    return undo_steps(job, run, STEP_MISSED) && undo_steps(job, run, STEP_DONE);
}

static bool has_turned_up(struct session *session, int64_t run)
{
    struct job job;
    job_begin(&job, session, NULL, NULL);
    struct steps missed =
        journal_list(session->ledger, &job.arena, run, STEP_MISSED, INT64_MAX, APPLY_BATCH);
    struct reversals reversals = find_messages(&job, &job.arena, &missed);
    bool any = false;
    ARRAY_EACH (reversal, &reversals)
        any |= reversal->there->found.count > 0;
    job_end(&job);
    return any;
}

int64_t undo_last_run(struct session *session)
{
    struct ledger *ledger = session->ledger;
    int64_t done = journal_run_before(ledger, INT64_MAX, STEP_DONE);
    int64_t planned = journal_run_before(ledger, INT64_MAX, STEP_PLANNED);
    int64_t last = done > planned ? done : planned;
    for (int64_t run = INT64_MAX; (run = journal_run_before(ledger, run, STEP_MISSED)) > last;)
        if (has_turned_up(session, run))
            return run;
    return last;
}

const char *undo_mailbox_of(struct session *session, int64_t run)
{
    return journal_mailbox_of(session->ledger, session->arena, run);
}
