/* Settling stored copies with all that is now known. A copy is settled after its cover, when it is
 * known whether that stays in sight, so there are three rounds. Each goes from the newest to the
 * oldest: under keep = "latest", one comment then displaces all others at once. */
#include "driver.h"

#include <string.h>

#include "apply.h"
#include "gitbox/base/progress.h"
#include "gitbox/decide/others.h"
#include "gitbox/ledger/journal.h"

enum round { ROUND_UNCOVERED, ROUND_OUTDATED, ROUND_COVERED, ROUND_COUNT };

struct batch {
    struct driver driver;
    enum round round;
    ARRAY_OF(struct due *) owners; /* one for each step */
};

static enum round round_of(const struct job *job, const struct due *due, const struct copy *copy)
{
    if (job->on_trial || due->reach == REACH_RESTORE)
        return ROUND_UNCOVERED;
    if (due->twin || verdict_is_repeat(copy->verdict))
        return ROUND_COVERED;
    return copy->standing == CAUSE_OUTDATED ? ROUND_OUTDATED
           : copy->standing                 ? ROUND_COVERED
                                            : ROUND_UNCOVERED;
}

/* False, and the due says why, unless it is for this round. */
static bool is_for_now(const struct batch *batch, struct due *due, const struct copy *copy)
{
    const struct job *job = batch->driver.job;
    if (!copy ||
        !(due->twin || job->on_trial || reach_has_work_for(due->reach, job->policy.config, copy))) {
        due->result = DUE_SETTLED;
        return false;
    }
    due->round = (int)round_of(job, due, copy);
    return due->round <= (int)batch->round;
}

/* A host or mbsync may have given it another key. doveadm's keys are not worth keeping. */
static void note_place(struct job *job, struct arena *arena, const struct message *message,
                       struct recall *recall)
{
    const struct copy *seen = recall->seen;
    if (place_equal(&seen->filing.place, &message->found.place) || !job->session->store->ops->token)
        return;
    struct copy *moved = arena_alloc(arena, sizeof *moved);
    *moved = *seen;
    moved->filing =
        finding_filing(arena, &job->policy, &seen->filing, &message->found, &message->headers);
    ledger_file(job->session->ledger, seen->id, &moved->filing);
    recall->seen = moved;
}

static void plan_steps(struct batch *batch, struct due *due, const struct steps *steps)
{
    struct driver *driver = &batch->driver;
    ARRAY_EACH (step, steps) {
        apply_plan(driver->job, driver->arena, &driver->steps, step);
        finder_note_step(&driver->finder, step);
        if (batch->owners.count < driver->steps.count)
            *ARRAY_PUSH(driver->arena, &batch->owners) = due;
    }
}

static bool follow_rules(struct batch *batch, struct arena *arena, struct message *message,
                         const struct recall *recall)
{
    struct driver *driver = &batch->driver;
    struct job *job = driver->job;
    struct due *due = message->owner;
    bool is_twin = message->relation == RELATION_TWIN;
    struct plan plan = plan_resume(arena, &job->policy, message->notice, recall,
                                   is_twin ? &message->found.place : NULL, due->reach);
    struct cover cover = {0};
    plan.follows_others = due->follows_others;
    if (!planner_rules(driver, arena, message, &plan, &cover))
        return false;
    if (job->on_trial) {
        job->on_trial(&plan, job->context);
        due->result = DUE_SETTLED;
        return true;
    }
    bool has_become_outdated = batch->round == ROUND_UNCOVERED && plan.copy.standing;
    if (!has_become_outdated && !planner_settle(driver, arena, message, &plan, &cover))
        return false;
    if (message->state == MESSAGE_FAILED || !ledger_ok(job->session->ledger)) {
        job->summary->failed += message->state == MESSAGE_FAILED;
        due->result = DUE_FAILED;
        return true;
    }
    record_plan(job, &plan);
    if (message->is_kept && !is_twin && job_has(job, due->copy))
        job_keep(job, message);
    if (has_become_outdated)
        due->round = ROUND_OUTDATED;
    else if (due->result != DUE_FAILED)
        due->result =
            cover.copy && !cover.found && !plan.copy.filing.folded ? DUE_NOT_FOUND : DUE_SETTLED;
    plan_steps(batch, due, &plan.steps);
    return true;
}

static void restore(struct batch *batch, struct arena *arena, const struct message *message,
                    const struct recall *recall)
{
    const struct job *job = batch->driver.job;
    const struct folding *folding = &job->policy.folding;
    struct due *due = message->owner;
    struct plan plan =
        plan_resume(arena, &job->policy, message->notice, recall, NULL, REACH_RESTORE);
    struct original original = originals_find(job->session->ledger, arena, due->copy, due->twin);
    original.flags &= ~message->headers.labels.flags; /* an older ledger could not tell */
    if (due->twin)
        plan.copy.filing = restore_twins_filing(folding, &message->found, &original,
                                                message->headers.name_its_folder);
    others_share_restoring(arena, &plan, message->answers, &message->found, &original);
    struct step step =
        restore_step(arena, folding, &plan.copy, &message->found, &original, job->restore_to);
    step.is_twin = due->twin;
    due->result = DUE_SETTLED;
    if (!change_is_empty(&step.change))
        plan_steps(batch, due, &(struct steps){.items = &step, .count = 1});
}

static bool take(struct driver *driver, struct arena *arena, struct message *message)
{
    struct batch *batch = driver->context;
    struct job *job = driver->job;
    struct due *due = message->owner;
    bool is_twin = message->relation == RELATION_TWIN;
    struct recall recall = planner_recall(driver, arena, message, true);
    /* An earlier one of this batch, or a delivery, may have covered it. */
    if (!ledger_ok(job->session->ledger) || !is_for_now(batch, due, recall.seen))
        return true;
    if (!is_twin && !driver->only_asks && !driver->only_reads)
        note_place(job, arena, message, &recall);
    if (due->reach != REACH_RESTORE)
        return follow_rules(batch, arena, message, &recall);
    if (!driver->only_asks)
        restore(batch, arena, message, &recall);
    return true;
}

/* Asks for the message, and for the cover that its plan is likely to need. */
static struct copy_lookup *ask(struct finder *finder, struct arena *arena, const struct due *due,
                               const struct copy *copy)
{
    struct copy_lookup *asked = due->twin ? finder_ask(finder, copy->id, due->twin, "")
                                          : finder_ask_for_copy(finder, copy, SCOPE_FOLDER);
    asked->wants_notice = true;
    const struct copy *cover = copy->filing.folded || due->reach == REACH_RESTORE
                                   ? NULL
                                   : finder_cover(finder, arena, copy);
    if (cover)
        finder_ask_for_copy(finder, cover, SCOPE_MAILBOX);
    return asked;
}

/* A host that tried again may have stored it twice, in one folder. */
static void add_messages(struct batch *batch, struct due *due, const struct copy_lookup *asked,
                         struct messages *messages)
{
    struct job *job = batch->driver.job;
    const struct message *own = NULL;
    ARRAY_EACH (message, &asked->found)
        if (!own || (finding_is_put_away(&job->policy, &own->found) &&
                     !finding_is_put_away(&job->policy, &message->found)))
            own = message;
    job->summary->failed += asked->failed;
    if (asked->failed || !own || !own->notice) {
        due->result = asked->failed ? DUE_FAILED : own ? DUE_SETTLED : DUE_NOT_FOUND;
        return;
    }
    ARRAY_EACH (found, &asked->found) {
        if (found != own && (due->reach != REACH_COVER ||
                             strcmp(found->found.place.folder, own->found.place.folder) != 0))
            continue;
        struct message *message = ARRAY_PUSH(batch->driver.arena, messages);
        *message = *found;
        message->owner = due;
        message->occasion = OCCASION_STORED;
        message->relation = due->twin || found != own ? RELATION_TWIN : RELATION_COPY;
    }
}

/* Takes dues from the end of `*left`, and finds their messages. */
static struct messages gather(struct batch *batch, struct dues *left)
{
    struct driver *driver = &batch->driver;
    struct ledger *ledger = driver->job->session->ledger;
    ARRAY_OF(struct copy_lookup *) lookups = {0};
    ARRAY_OF(struct due *) dues = {0};
    struct messages messages = {0};
    ledger_look(ledger);
    while (left->count && lookups.count < APPLY_BATCH) {
        struct due *due = &left->items[--left->count];
        struct arena scratch = {0};
        bool is_open = due->result == DUE_OPEN && due->round <= (int)batch->round;
        const struct copy *copy = is_open ? ledger_copy(ledger, &scratch, due->copy) : NULL;
        if (is_open && ledger_ok(ledger) && is_for_now(batch, due, copy)) {
            *ARRAY_PUSH(driver->arena, &lookups) = ask(&driver->finder, &scratch, due, copy);
            *ARRAY_PUSH(driver->arena, &dues) = due;
        }
        arena_free(&scratch);
    }
    ledger_commit(ledger);
    finder_search(&driver->finder);
    for (size_t i = 0; i < lookups.count; i++)
        add_messages(batch, dues.items[i], lookups.items[i], &messages);
    return messages;
}

static bool reconcile_batch(struct job *job, enum round round, struct table *ends,
                            struct dues *left)
{
    struct arena arena = {0};
    struct batch batch = {.round = round};
    batch.driver = (struct driver){.job = job,
                                   .arena = &arena,
                                   .finder.ends = ends,
                                   .take = take,
                                   .only_reads = job->on_trial,
                                   .context = &batch};
    driver_begin(&batch.driver);
    struct messages messages = gather(&batch, left);
    bool ok = driver_run(&batch.driver, &messages);
    for (size_t i = 0; i < batch.owners.count; i++) {
        const struct step *step = &batch.driver.steps.items[i];
        struct due *due = batch.owners.items[i];
        if (step->change.result == RESULT_FAILED)
            due->result = DUE_FAILED;
        else if (step->change.result == RESULT_DONE && step->action == ACTION_FOLD &&
                 !step->is_twin)
            due->result = DUE_FOLDED;
    }
    arena_free(&arena);
    return ok;
}

static bool has_any_for(const struct dues *dues, enum round round)
{
    ARRAY_EACH (due, dues)
        if (due->result == DUE_OPEN && due->round <= (int)round)
            return true;
    return false;
}

bool reconcile(struct job *job, const struct dues *dues)
{
    bool ok = true;
    for (enum round round = 0; ok && round < ROUND_COUNT && !progress_interrupted(); round++) {
        struct arena arena = {0};
        struct table ends = {.arena = &arena};
        struct dues left = has_any_for(dues, round) ? *dues : (struct dues){0};
        while (ok && left.count && !progress_interrupted()) {
            if (dues->count > APPLY_BATCH)
                progress_show(round == ROUND_UNCOVERED ? "Filing" : "Folding",
                              dues->count - left.count, dues->count);
            ok = reconcile_batch(job, round, &ends, &left);
        }
        arena_free(&arena);
    }
    return ok && !progress_interrupted();
}
