#include "apply.h"

#include "gitbox/base/complain.h"
#include "gitbox/ledger/journal.h"
#include "gitbox/ledger/notes.h"

static int64_t nanoseconds_now(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static void file_result(struct ledger *ledger, const struct step *step)
{
    struct arena arena = {0};
    const struct copy *copy = journal_copy_of(ledger, &arena, step);
    if (copy) {
        struct filing filing = step_result(&arena, step, &copy->filing, step->change.place.key);
        ledger_file(ledger, copy->id, &filing);
    }
    originals_note(ledger, step);
    if (copy && (step->action == ACTION_FOLD || step->action == ACTION_RESTORE))
        due_remove(ledger, copy->id);
    arena_free(&arena);
}

static bool is_objected_to(struct job *job, struct arena *arena, const struct change *change)
{
    struct store *store = job->session->store;
    struct summary *summary = job->summary;
    const char *objection =
        change_moves(change) && store->ops->objection
            ? store->ops->objection(store, arena, change->from.folder, change->to)
            : NULL;
    if (objection && !names_has(&summary->objections, objection))
        names_add(summary->arena, &summary->objections, arena_copy(summary->arena, objection));
    return objection != NULL;
}

void apply_plan(struct job *job, struct arena *arena, struct steps *steps, const struct step *step)
{
    struct session *session = job->session;
    if (change_is_empty(&step->change)) {
        if (!step_is_idle(step))
            file_result(session->ledger, step);
        return;
    }
    struct step *planned = ARRAY_PUSH(arena, steps);
    *planned = step_copy(arena, step);
    if (is_objected_to(job, arena, &step->change))
        return;
    if (job->is_run && !job->summary->run)
        job->summary->run = journal_start_run(session->ledger, session_mailbox(session));
    planned->run = job->is_run ? job->summary->run : 0;
    planned->date = nanoseconds_now();
    /* A dry run cannot be cut short, nor undone. */
    if (session->store->is_dry_run)
        planned->seq = INT64_MAX;
    else
        journal_add(session->ledger, planned);
}

/* The store makes a batch in any order, so steps that need another go in a second one. */
static void take_steps(struct job *job, struct arena *arena, const struct steps *steps, bool second)
{
    struct store *store = job->session->store;
    struct arena scratch = {0};
    struct changes changes = {0};
    ARRAY_OF(struct step *) owners = {0};
    ARRAY_EACH (step, steps) {
        if (!step->seq || step->needs_previous != second)
            continue;
        INSIST(!second || step > steps->items);
        if (second && step[-1].change.result != RESULT_DONE) {
            step->change.result = step[-1].change.result;
            continue;
        }
        *ARRAY_PUSH(&scratch, &changes) = step->change;
        *ARRAY_PUSH(&scratch, &owners) = step;
    }
    if (changes.count)
        store->ops->apply(store, arena, &changes);
    for (size_t i = 0; i < changes.count; i++) {
        owners.items[i]->change = changes.items[i];
        job->summary->failed += changes.items[i].result == RESULT_FAILED;
    }
    arena_free(&scratch);
}

static void record(struct job *job, struct step *step)
{
    struct ledger *ledger = job->session->ledger;
    struct store *store = job->session->store;
    const struct change *change = &step->change;
    /* A move that has failed may be half made. It stays planned, for apply_recover(). */
    if (change->result == RESULT_FAILED)
        return;
    if (change->result == RESULT_DONE) {
        file_result(ledger, step);
        step->after.place.key = change->place.key;
        if (!change->since && *change->undo_data)
            step->found.undo_data = change->undo_data;
    }
    if (store->is_dry_run && step->seq == INT64_MAX)
        return;
    journal_mark(ledger, step, change->result == RESULT_DONE ? STEP_DONE : STEP_DROPPED);
    if (job->is_sweep && change->result == RESULT_DONE && change_moves(change) &&
        *change->place.key)
        notes_set_stage(ledger, change->place.folder, store->ops->token(store, &change->place),
                        STAGE_SWEPT);
}

static void count(struct job *job, const struct step *step)
{
    struct summary *summary = job->summary;
    const struct change *change = &step->change;
    if (change->result != RESULT_DONE || *change->arrived)
        return;
    summary->changes++;
    summary->folded += step->action == ACTION_FOLD;
    summary->unfolded += step->action == ACTION_UNFOLD;
    summary->labelled += !change_moves(change);
    if (change_moves(change)) {
        summary_count(summary, &summary->filed, change->to, 1);
        summary_count(summary, &summary->taken, change->from.folder, 1);
    }
    if (job->on_step)
        job->on_step(step, job->context);
}

bool apply_steps(struct job *job, struct arena *arena, const struct steps *steps)
{
    struct session *session = job->session;
    if (steps->count == 0 || !ledger_sync(session->ledger))
        return ledger_ok(session->ledger);
    take_steps(job, arena, steps, false);
    take_steps(job, arena, steps, true);
    bool synced = session->store->ops->sync(session->store);
    session_lock(session);
    for (size_t i = 0; i < steps->count && session_share_lock(session); i++)
        record(job, &steps->items[i]);
    bool recorded = session_unlock(session);
    ARRAY_EACH (step, steps)
        count(job, step);
    return synced && recorded;
}
