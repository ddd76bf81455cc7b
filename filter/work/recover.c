/* What became of the steps that are in the journal as planned. */
#include "apply.h"

#include "finder.h"
#include "gitbox/ledger/journal.h"
#include "gitbox/ledger/notes.h"

/* The message in the folder that it was to go to. While it is in the old one too, that takes more
 * than being the same notice: a twin may have been there all along. */
static const struct found *find_arrival(struct session *session, const struct copy_lookup *source,
                                        const struct copy_lookup *target)
{
    struct store *store = session->store;
    const struct message *left = source->found.count ? source->found.items : NULL;
    ARRAY_EACH (message, &target->found)
        if (!left || (store->ops->token && message->head == left->head &&
                      body_prints_equal(&message->body, &left->body) &&
                      notes_stage(session->ledger,
                                  store->ops->token(store, &message->found.place)) != STAGE_SWEPT))
            return &message->found;
    return NULL;
}

static bool is_labelled(struct arena *arena, const struct change *change, const struct found *found)
{
    struct labels changed = change_labels(arena, change, &found->labels);
    return labels_equal(&changed, &found->labels);
}

/* `target` is NULL unless it is a move. Returns whether the step is left to be finished. */
static bool conclude(struct session *session, struct arena *arena, struct step *step,
                     const struct copy_lookup *source, const struct copy_lookup *target)
{
    if (source->failed || (target && target->failed))
        return false;
    const struct found *left = source->found.count ? &source->found.items->found : NULL;
    const struct found *done = target ? find_arrival(session, source, target)
                               : left && is_labelled(arena, &step->change, left) ? left
                                                                                 : NULL;
    if (done)
        step->change.arrived = done->place.key;
    else /* If it is nowhere, this may be the wrong mailbox. */
        journal_mark(session->ledger, step, left ? STEP_DROPPED : STEP_MISSED);
    return done != NULL;
}

static bool recover_steps(struct job *job, struct arena *arena, const struct steps *planned,
                          bool runs_too)
{
    struct session *session = job->session;
    struct finder finder = {.job = job, .arena = arena};
    struct copy_lookup **sources = arena_alloc(arena, planned->count * sizeof *sources);
    struct copy_lookup **targets = arena_alloc(arena, planned->count * sizeof *targets);
    struct steps unfinished = {0};
    for (size_t i = 0; i < planned->count; i++) {
        const struct step *step = &planned->items[i];
        if (!runs_too && step->reverses)
            continue;
        sources[i] = finder_ask(&finder, step->id, &step->change.from, step->change.message_id);
        if (change_moves(&step->change)) {
            targets[i] = finder_ask(&finder, step->id, &step->after.place, step->change.message_id);
            sources[i]->wants_body = targets[i]->wants_body = true;
        }
    }
    finder_search(&finder);
    session_lock(session);
    for (size_t i = planned->count; i-- > 0;)
        if (sources[i] && conclude(session, arena, &planned->items[i], sources[i], targets[i]))
            *ARRAY_PUSH(arena, &unfinished) = planned->items[i];
    return session_unlock(session) && apply_steps(job, arena, &unfinished);
}

bool apply_recover(struct job *job, bool runs_too)
{
    struct ledger *ledger = job->session->ledger;
    bool ok = true;
    for (int64_t before = INT64_MAX; ok && before;) {
        struct arena arena = {0};
        struct steps planned =
            journal_list(ledger, &arena, runs_too ? ANY_RUN : 0, STEP_PLANNED, before, APPLY_BATCH);
        before = planned.count == APPLY_BATCH ? planned.items[planned.count - 1].seq : 0;
        ok = !planned.count || recover_steps(job, &arena, &planned, runs_too);
        arena_free(&arena);
    }
    return ok && ledger_ok(ledger);
}
