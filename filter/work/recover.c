/* What became of the steps that are in the journal as planned. */
#include "apply.h"

#include <string.h>

struct inquest {
    const struct journal_entry *entry;
    struct question *source, *target; /* `target` only for a move */
};

static struct inquest open_inquest(struct finder *finder, const struct journal_entry *entry)
{
    const struct step *step = &entry->step;
    struct inquest inquest = {entry,
                              finder_ask(finder, step->id, &step->change.from, step->message_id)};
    if (change_moves(&step->change)) {
        inquest.target = finder_ask(finder, step->id, &step->after.place, step->message_id);
        inquest.source->wants_body = inquest.target->wants_body = true;
    }
    return inquest;
}

/* The message in the folder that it was to go to. While it is in the old one too, that takes more
 * than being the same notice: a twin may have been there all along. */
static const struct found *find_arrival(struct session *session, const struct inquest *inquest)
{
    struct store *store = session->store;
    const struct question *source = inquest->source;
    ARRAY_EACH (sighting, &inquest->target->sightings)
        if (!source->sightings.count ||
            (store->ops->token && sighting->head == source->sightings.items->head &&
             body_prints_equal(&sighting->body, &source->sightings.items->body) &&
             !swept_has(session->ledger, store->ops->token(store, &sighting->found.place))))
            return &sighting->found;
    return NULL;
}

static bool is_labelled(struct arena *arena, const struct change *change, const struct found *found)
{
    struct labels changed = change_labels(arena, change, &found->labels);
    return labels_equal(&changed, &found->labels);
}

/* Ledger format 1 recorded a copy's new place before the move. */
static void take_back_record(struct ledger *ledger, struct arena *arena, const struct step *step,
                             const struct found *found)
{
    const struct copy *copy = journal_copy_of(ledger, arena, step);
    if (!copy || copy->filing.folded != step->after.folded ||
        strcmp(copy->filing.place.folder, step->change.to) != 0)
        return;
    struct step back = step_reverse(arena, step, found, &copy->filing);
    ledger_file(ledger, copy->id, &back.after);
}

static void conclude(struct session *session, struct arena *arena, const struct inquest *inquest,
                     struct tasks *tasks)
{
    const struct journal_entry *entry = inquest->entry;
    const struct question *source = inquest->source, *target = inquest->target;
    if (source->failed || (target && target->failed))
        return;
    const struct found *left = source->sightings.count ? &source->sightings.items->found : NULL;
    const struct found *done = target ? find_arrival(session, inquest)
                               : left && is_labelled(arena, &entry->step.change, left) ? left
                                                                                       : NULL;
    if (done) {
        struct task *task = tasks_add(arena, tasks, &entry->step);
        task->entry = *entry;
        task->order.arrived = done->place.key;
        return;
    }
    if (left && entry->run)
        take_back_record(session->ledger, arena, &entry->step, left);
    /* If it is nowhere, this may be the wrong mailbox. */
    journal_mark(session->ledger, entry, left ? ENTRY_DROPPED : ENTRY_MISSED);
}

static bool recover_entries(struct applier *applier, struct arena *arena,
                            const struct journal_entries *entries, bool runs_too)
{
    struct session *session = applier->session;
    struct finder finder = {session, arena};
    ARRAY_OF(struct inquest) inquests = {0};
    struct tasks tasks = {0};
    ARRAY_EACH (entry, entries)
        if (runs_too || !entry->reverses)
            *ARRAY_PUSH(arena, &inquests) = open_inquest(&finder, entry);
    finder_search(&finder);
    session_lock(session);
    for (size_t i = inquests.count; i-- > 0;)
        conclude(session, arena, &inquests.items[i], &tasks);
    return session_unlock(session) && apply_tasks(applier, arena, &tasks);
}

bool apply_recover(struct applier *applier, bool runs_too)
{
    struct ledger *ledger = applier->session->ledger;
    bool ok = true;
    for (int64_t before = INT64_MAX; ok && before;) {
        struct arena arena = {0};
        struct journal_entries entries = {0};
        journal_list(ledger, &arena, runs_too ? ANY_RUN : 0, ENTRY_PLANNED, before, APPLY_BATCH,
                     &entries);
        before = entries.count == APPLY_BATCH ? entries.items[entries.count - 1].seq : 0;
        ok = !entries.count || recover_entries(applier, &arena, &entries, runs_too);
        arena_free(&arena);
    }
    return ok && ledger_ok(ledger);
}
