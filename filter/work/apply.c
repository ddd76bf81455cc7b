#include "apply.h"

#include <string.h>

#include "gitbox/base/complain.h"

struct task *tasks_add(struct arena *arena, struct tasks *tasks, const struct step *step)
{
    struct task *task = arena_alloc(arena, sizeof *task);
    task->entry.step = step_copy(arena, step);
    task->order = change_none(task->entry.step.change.from, task->entry.step.message_id);
    task->order.to = task->entry.step.change.to;
    task->order.add = task->entry.step.change.add;
    task->order.remove = task->entry.step.change.remove;
    return *ARRAY_PUSH(arena, tasks) = task;
}

struct task *tasks_add_all(struct arena *arena, struct tasks *tasks, const struct steps *steps,
                           struct finder *finder)
{
    struct task *last = NULL;
    ARRAY_EACH (step, steps) {
        last = step_is_idle(step) ? NULL : tasks_add(arena, tasks, step);
        finder_note_step(finder, step);
    }
    return last;
}

static int64_t nanoseconds_now(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static void file_result(struct ledger *ledger, struct arena *arena, const struct task *task,
                        const struct copy *copy)
{
    const struct step *step = &task->entry.step;
    if (!copy)
        return;
    struct filing filing = step_result(arena, step, &copy->filing, task->order.place.key);
    ledger_file(ledger, copy->id, &filing);
    if (step->action == ACTION_FOLD)
        pending_remove(ledger, copy->id);
}

/* Another process may have dealt with the copy since the step was worked out. */
static bool is_overtaken(const struct step *step, const struct copy *copy)
{
    return copy && (copy->filing.folded != step->before.folded ||
                    strcmp(copy->filing.place.folder, step->before.place.folder) != 0);
}

static bool is_objected_to(struct applier *applier, struct arena *arena,
                           const struct change *change)
{
    struct store *store = applier->session->store;
    struct summary *summary = applier->summary;
    const char *objection =
        change_moves(change) && store->ops->objection
            ? store->ops->objection(store, arena, change->from.folder, change->to)
            : NULL;
    if (objection && !names_has(&summary->objections, objection))
        names_add(summary->arena, &summary->objections, arena_copy(summary->arena, objection));
    return objection != NULL;
}

static void journal(struct applier *applier, struct arena *arena, struct task *task)
{
    struct session *session = applier->session;
    struct journal_entry *entry = &task->entry;
    const struct copy *copy = journal_copy_of(session->ledger, arena, &entry->step);
    if (entry->seq) {
        task->is_due = true;
    } else if (is_overtaken(&entry->step, copy)) {
        task->order.result = RESULT_GONE;
    } else if (change_is_empty(&entry->step.change)) {
        task->order.result = RESULT_DONE;
        file_result(session->ledger, arena, task, copy);
    } else if (!is_objected_to(applier, arena, &entry->step.change)) {
        if (applier->is_run && !applier->summary->run)
            applier->summary->run = journal_start_run(session->ledger, session_mailbox(session));
        entry->run = applier->is_run ? applier->summary->run : 0;
        entry->date = nanoseconds_now();
        journal_add(session->ledger, entry);
        task->is_due = true;
    }
}

/* The store makes a batch in any order, so steps that need another go in a second one. */
static void take_steps(struct applier *applier, struct arena *arena, const struct tasks *tasks,
                       bool second)
{
    struct store *store = applier->session->store;
    struct changes orders = {0};
    struct tasks ordered = {0};
    for (size_t i = 0; i < tasks->count; i++) {
        struct task *task = tasks->items[i];
        if (!task->is_due || task->entry.step.needs_previous != second)
            continue;
        INSIST(!second || i > 0);
        if (second && tasks->items[i - 1]->order.result != RESULT_DONE) {
            task->order.result = tasks->items[i - 1]->order.result;
            continue;
        }
        *ARRAY_PUSH(arena, &orders) = task->order;
        *ARRAY_PUSH(arena, &ordered) = task;
    }
    if (orders.count)
        store->ops->apply(store, arena, &orders);
    for (size_t i = 0; i < orders.count; i++) {
        ordered.items[i]->order = orders.items[i];
        applier->summary->failed += orders.items[i].result == RESULT_FAILED;
    }
}

static void record(struct applier *applier, struct arena *arena, struct task *task)
{
    struct session *session = applier->session;
    const struct change *order = &task->order;
    /* A move that has failed may be half made. It stays planned, for apply_recover(). */
    if (!task->is_due || order->result == RESULT_FAILED)
        return;
    if (order->result == RESULT_GONE) {
        journal_mark(session->ledger, &task->entry, ENTRY_DROPPED);
        return;
    }
    file_result(session->ledger, arena, task,
                journal_copy_of(session->ledger, arena, &task->entry.step));
    task->entry.step.after.place.key = order->place.key;
    if (!order->since && *order->undo_data)
        journal_set_undo_data(session->ledger, &task->entry, order->undo_data);
    journal_mark(session->ledger, &task->entry, ENTRY_DONE);
    if (applier->is_sweep && change_moves(order) && *order->place.key)
        swept_add(session->ledger, session->store->ops->token(session->store, &order->place));
}

static void count(struct applier *applier, const struct task *task)
{
    struct summary *summary = applier->summary;
    const struct step *step = &task->entry.step;
    if (!task->is_due || task->order.result != RESULT_DONE || *task->order.arrived)
        return;
    summary->changes++;
    summary->folded += step->action == ACTION_FOLD;
    summary->unfolded += step->action == ACTION_UNFOLD;
    if (change_moves(&step->change))
        summary_file(summary, step->change.to, 1);
    else
        summary->labelled++;
    if (applier->on_step)
        applier->on_step(step, applier->context);
}

static bool for_each_locked(struct applier *applier, const struct tasks *tasks,
                            void (*action)(struct applier *, struct arena *, struct task *))
{
    struct arena arena = {0};
    session_lock(applier->session);
    for (size_t i = 0; i < tasks->count && session_share_lock(applier->session); i++) {
        action(applier, &arena, tasks->items[i]);
        arena_free(&arena);
    }
    return session_unlock(applier->session);
}

bool apply_tasks(struct applier *applier, struct arena *arena, const struct tasks *tasks)
{
    struct session *session = applier->session;
    if (tasks->count == 0 || !for_each_locked(applier, tasks, journal))
        return ledger_ok(session->ledger);
    bool any_is_due = false;
    ARRAY_EACH (task, tasks)
        any_is_due |= (*task)->is_due;
    if (!any_is_due || !ledger_sync(session->ledger))
        return ledger_ok(session->ledger);

    take_steps(applier, arena, tasks, false);
    take_steps(applier, arena, tasks, true);
    bool synced = session->store->ops->sync(session->store);
    bool recorded = for_each_locked(applier, tasks, record);
    ARRAY_EACH (task, tasks)
        count(applier, *task);
    return synced && recorded;
}
