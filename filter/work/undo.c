/* Reversing a run from the journal, last step first. What cannot be found now is only marked as
 * missed, so that it can be tried again. */
#include "survey.h"

#include <string.h>

#include "gitbox/base/progress.h"

struct reversal {
    const struct journal_entry *entry;
    const struct question *there; /* where the step has put it */
    const struct question *back;  /* where it was before; only if it is not there */
};

struct reversals {
    struct reversal *items;
    size_t count;
};

/* Two steps on one message cannot be reversed together: the first to be may change its key. */
static struct reversals find_messages(struct finder *finder, const struct journal_entries *entries)
{
    struct ledger *ledger = finder->session->ledger;
    struct arena *arena = finder->arena;
    struct reversals reversals = {0};
    struct table asked = {arena};
    ledger_look(ledger);
    ARRAY_EACH (entry, entries) {
        const struct step *step = &entry->step;
        if (step->id && table_get(&asked, step->id))
            break;
        if (step->id)
            table_set(&asked, step->id, arena);
        const struct copy *copy = journal_copy_of(ledger, arena, step);
        bool is_filed_there = copy && strcmp(copy->filing.place.folder, step->change.to) == 0;
        *ARRAY_PUSH(arena, &reversals) = (struct reversal){
            entry,
            finder_ask(finder, step->id, is_filed_there ? &copy->filing.place : &step->after.place,
                       step->message_id)};
    }
    ledger_commit(ledger);
    finder_search(finder);
    ARRAY_EACH (reversal, &reversals) {
        const struct step *step = &reversal->entry->step;
        if (!reversal->there->sightings.count && change_moves(&step->change))
            reversal->back = finder_ask(finder, step->id, &step->change.from, step->message_id);
    }
    finder_search(finder);
    return reversals;
}

static void reverse(struct sweep *sweep, struct arena *arena, const struct reversal *reversal,
                    struct tasks *tasks)
{
    struct ledger *ledger = sweep->session->ledger;
    const struct journal_entry *entry = reversal->entry;
    const struct copy *copy = journal_copy_of(ledger, arena, &entry->step);
    const struct filing *now = copy ? &copy->filing : &entry->step.after;
    if (reversal->there->sightings.count) {
        const struct found *found = &reversal->there->sightings.items->found;
        struct step step = step_reverse(arena, &entry->step, found, now);
        /* What the reader has removed meanwhile stays given, and so is not set again. */
        struct labels removed = labels_without(arena, &entry->step.change.add, &found->labels);
        step.after.given = labels_with(arena, &step.after.given, &removed);
        struct task *task = tasks_add(arena, tasks, &step);
        task->entry.reverses = entry->seq;
        task->order.undo_data = entry->step.found.undo_data;
        task->order.since = entry->date;
    } else if (reversal->there->failed || (reversal->back && reversal->back->failed)) {
        sweep->summary->failed++;
    } else if (reversal->back && reversal->back->sightings.count) {
        const struct found *found = &reversal->back->sightings.items->found;
        struct filing filing = step_reverse(arena, &entry->step, found, now).after;
        filing.place = found->place;
        /* Unless a sweep has seen that the reader put it back, which then stands. */
        if (copy && strcmp(now->place.folder, entry->step.change.to) == 0)
            ledger_file(ledger, copy->id, &filing);
        journal_mark(ledger, entry, ENTRY_UNDONE);
    } else {
        sweep->summary->skipped++;
        journal_mark(ledger, entry, ENTRY_MISSED);
    }
}

/* Sets `*before` to 0 when there is no more. */
static bool undo_some(struct sweep *sweep, struct arena *arena, enum entry_status status,
                      int64_t *before, int *limit)
{
    struct session *session = sweep->session;
    struct journal_entries entries = {0};
    struct finder finder = {session, arena};
    struct tasks tasks = {0};
    journal_list(session->ledger, arena, sweep->options->undo, status, *before, *limit, &entries);
    struct reversals reversals = find_messages(&finder, &entries);
    *before = reversals.count ? reversals.items[reversals.count - 1].entry->seq : 0;
    /* Where batches are cut short, reading whole ones each time would take quadratic time. */
    *limit = reversals.count < APPLY_BATCH / 2 ? 2 * (int)reversals.count + 1 : APPLY_BATCH;
    session_lock(session);
    for (size_t i = 0; i < reversals.count && session_share_lock(session); i++)
        reverse(sweep, arena, &reversals.items[i], &tasks);
    return session_unlock(session) && apply_tasks(&sweep->applier, arena, &tasks);
}

bool undo_run(struct sweep *sweep)
{
    static const enum entry_status statuses[] = {ENTRY_MISSED, ENTRY_DONE};
    bool ok = true;
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        int limit = APPLY_BATCH;
        for (int64_t before = INT64_MAX; ok && before;) {
            struct arena arena = {0};
            progress_show("Undoing", sweep->summary->changes, 0);
            ok = !progress_interrupted() && undo_some(sweep, &arena, statuses[i], &before, &limit);
            arena_free(&arena);
        }
    }
    return ok;
}

static bool has_turned_up(struct session *session, int64_t run)
{
    struct arena arena = {0};
    struct journal_entries entries = {0};
    journal_list(session->ledger, &arena, run, ENTRY_MISSED, INT64_MAX, APPLY_BATCH, &entries);
    struct reversals reversals = find_messages(&(struct finder){session, &arena}, &entries);
    bool any = false;
    ARRAY_EACH (reversal, &reversals)
        any |= reversal->there->sightings.count > 0;
    arena_free(&arena);
    return any;
}

int64_t sweep_last_run(struct session *session)
{
    struct ledger *ledger = session->ledger;
    int64_t done = journal_run_before(ledger, INT64_MAX, ENTRY_DONE);
    int64_t planned = journal_run_before(ledger, INT64_MAX, ENTRY_PLANNED);
    int64_t last = done > planned ? done : planned;
    for (int64_t run = INT64_MAX; (run = journal_run_before(ledger, run, ENTRY_MISSED)) > last;)
        if (has_turned_up(session, run))
            return run;
    return last;
}
