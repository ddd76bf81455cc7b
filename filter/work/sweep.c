/* The phases of a sweep, and the first of them: bringing the ledger up to date with the files. */
#include "work/sweep.h"

#include <stdlib.h>
#include <string.h>

#include "base/progress.h"

typedef void phase_step(struct arena *, struct sweep *, struct item *);

/* Runs one step for each item, in batches. */
static bool run_phase(struct sweep *sweep, const char *label, const struct items *items,
                      phase_step *step)
{
    struct arena arena = {0};
    bool ok = !progress_interrupted() && batch_begin(&sweep->batch);
    if (!ok)
        return false;
    for (size_t i = 0; ok && i < items->count && !progress_interrupted(); i++) {
        progress_show(label, i, items->count);
        step(&arena, sweep, items->items[i]);
        arena_free(&arena);
        if (batch_is_due(&sweep->batch))
            ok = mover_end_batch(sweep) && batch_begin(&sweep->batch);
    }
    return ok && mover_end_batch(sweep) && !progress_interrupted();
}

static int by_date(const void *a, const void *b)
{
    const struct item *left = *(struct item *const *)a, *right = *(struct item *const *)b;
    if (left->date != right->date)
        return left->date < right->date ? -1 : 1;
    if (left->mtime != right->mtime)
        return left->mtime < right->mtime ? -1 : 1;
    return (left > right) - (left < right);
}

/* Reads the files in scope, without the ledger's lock, and sorts them by date. */
static struct items examine(struct sweep *sweep, struct items *notices)
{
    struct items examined = {0};
    struct arena arena = {0};
    for (size_t i = 0; i < sweep->files.count && !progress_interrupted(); i++) {
        struct item *item = &sweep->files.items[i];
        progress_show("Reading", i, sweep->files.count);
        if (!item->in_scope || (sweep->options->only_new &&
                                journal_has_seen(sweep->session->ledger, survey_key(item))))
            continue;
        if (survey_read(&arena, sweep, item))
            *ARRAY_PUSH(&sweep->arena, notices) = item;
        if (item->examined)
            *ARRAY_PUSH(&sweep->arena, &examined) = item;
        arena_free(&arena);
    }
    if (notices->count)
        qsort(notices->items, notices->count, sizeof(struct item *), by_date);
    sweep->summary->read = examined.count;
    sweep->summary->notices = notices->count;
    return examined;
}

static void judge_unknown(struct arena *arena, struct sweep *sweep, struct item *item)
{
    const struct notice *notice = survey_read(arena, sweep, item);
    if (!notice)
        return;
    struct plan plan = pipeline_judge(arena, sweep->session, notice, OCCASION_REVIEW);
    plan_place(arena, sweep->session, &plan, &item->file);
    plan.copy.finished = true;
    pipeline_record(arena, sweep->session, &plan, false);
    item->at_home = true;
}

/* Ties a recorded copy to its file, which a host, a client or mbsync may have named. */
static void recognise_known(struct arena *arena, struct sweep *sweep, struct item *item,
                            struct copy *copy)
{
    struct item *recorded = survey_find_copy(sweep, copy);
    if (recorded && recorded != item) {
        item->original = recorded;
        return;
    }
    copy->base = item->base;
    if (!copy->folded && session_is_folded_dir(sweep->session, item->dir)) {
        copy->folded = copy->standing ? copy->standing : CAUSE_FOUND_FOLDED;
        copy->dir = NULL;
    }
    if (!copy->dir) {
        copy->dir = item->dir;
        copy->folder = session_folder(arena, sweep->session, item->dir).host;
    }
    item->at_home = strcmp(copy->dir, item->dir) == 0;
    ledger_update_copy(sweep->session->ledger, copy);
}

static void account_for(struct arena *arena, struct sweep *sweep, struct item *item)
{
    struct copy *copy = ledger_copy(sweep->session->ledger, arena, item->id);
    if (copy)
        recognise_known(arena, sweep, item, copy);
    else
        judge_unknown(arena, sweep, item);
}

static void note_seen(struct arena *arena, struct sweep *sweep, struct item *item)
{
    (void)arena;
    journal_see(sweep->session->ledger, survey_key(item));
}

/* Under --new, a new file may have displaced files that were seen before. */
static void tidy_covered_and_displaced(struct arena *arena, struct sweep *sweep, struct item *item)
{
    tidy_covered(arena, sweep, item);
    struct copies displaced = ledger_displaced_by(sweep->session->ledger, arena, item->id);
    ARRAY_EACH (copy, &displaced) {
        struct item *old = survey_find_copy(sweep, copy);
        if (!old || !old->in_scope || old->examined)
            continue;
        old->id = copy->id;
        old->at_home = strcmp(copy->dir, old->dir) == 0;
        tidy_covered(arena, sweep, old);
        note_seen(arena, sweep, old);
    }
}

static void reverse(struct items *items)
{
    for (size_t i = 0, j = items->count; i + 1 < j; i++, j--) {
        struct item *swapped = items->items[i];
        items->items[i] = items->items[j - 1];
        items->items[j - 1] = swapped;
    }
}

static bool run_phases(struct sweep *sweep)
{
    const struct sweep_options *options = sweep->options;
    struct items notices = {0};
    struct items examined = examine(sweep, &notices);
    if (!run_phase(sweep, "Judging", &notices, account_for))
        return false;
    /* Newest first, so that under keep = "latest" one report displaces all the others at once.
     * Covered copies come last, when it is known which of their covers stay in sight. */
    reverse(&notices);
    return run_phase(sweep, "Filing", &notices, tidy_shown) &&
           run_phase(sweep, "Folding", &notices,
                     options->only_new ? tidy_covered_and_displaced : tidy_covered) &&
           (options->rehearse || sweep->summary->failed ||
            run_phase(sweep, "Finishing", &examined, note_seen));
}

bool sweep_run(struct session *session, const struct sweep_options *options,
               struct summary *summary)
{
    struct sweep sweep = {session, options, summary, .batch = {session->ledger}};
    bool ok = (options->rehearse || mover_finish_earlier(&sweep)) && survey_list(&sweep) &&
              run_phases(&sweep);
    arena_free(&sweep.batch_arena);
    arena_free(&sweep.arena);
    return ok;
}
