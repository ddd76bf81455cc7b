/* What a delivery would do, by the same plans, none of which is recorded or carried out. */
#include "driver.h"

/* Whether reconcile() would fold a copy that the arrival displaces. */
static bool try_retiring(struct driver *driver, struct arena *arena,
                         const struct displacement *displaced, struct cover cover, bool *folds)
{
    const struct job *job = driver->job;
    struct forecast *forecast = driver->context;
    struct copy copy = *displaced->copy;
    copy.standing = displaced->cause;
    copy.cover = cover.copy->id;
    if (!reach_has_work_for(REACH_COVER, job->policy.config, &copy))
        return true;
    const struct copy_lookup *asked = finder_ask_for_copy(&driver->finder, &copy, SCOPE_FOLDER);
    const struct message *best = finder_best(&driver->finder, &copy, asked);
    if (!best || !best->notice) {
        /* Where the mailbox cannot be seen, it is taken to be as the ledger has it. */
        *folds = !job->session->store || (!best && copy.filing.placed_by == PLACED_BY_HOST);
        return asked->is_answered;
    }
    struct message message = *best;
    struct recall recall = planner_recall(driver, arena, &message, true);
    recall.seen = &copy;
    struct plan plan = plan_resume(arena, &job->policy, message.notice, &recall, NULL, REACH_COVER);
    if (!planner_rules(driver, arena, &message, &plan, &cover) ||
        !planner_settle(driver, arena, &message, &plan, &cover))
        return false;
    if (plan.steps.count > 1 && plan.steps.items->id == forecast->plan.copy.id)
        forecast->inherited |= plan.steps.items->change.add.flags;
    *folds = plan.steps.count && plan_step(&plan)->action == ACTION_FOLD;
    return true;
}

static bool find_retired(struct driver *driver, const struct message *message, struct cover cover)
{
    struct forecast *forecast = driver->context;
    const struct plan *plan = &forecast->plan;
    struct arena *arena = driver->arena;
    struct copy stored = plan->copy;
    stored.filing = plan_step(plan)->after;
    struct found found = finding_as_recorded(plan->policy->config, &stored.filing);
    if (!plan->judgement.cover)
        cover = (struct cover){.copy = &stored,
                               .found = &found,
                               .notice = message->notice,
                               .answers = message->answers,
                               .is_kept = message->is_kept};
    bool is_answered = true;
    forecast->retired.count = 0;
    ARRAY_EACH (displaced, &plan->judgement.displaced) {
        bool folds = false;
        if (!plan->wanted.wish && cover.copy)
            is_answered &= try_retiring(driver, arena, displaced, cover, &folds);
        if (folds)
            *ARRAY_PUSH(arena, &forecast->retired) = *displaced->copy;
    }
    return is_answered;
}

static bool take(struct driver *driver, struct arena *scratch, struct message *message)
{
    (void)scratch;
    struct forecast *forecast = driver->context;
    struct arena *arena = driver->arena;
    struct cover cover;
    if (!planner_plan_arrival(driver, arena, message, &forecast->plan, &cover))
        return false;
    if (message->doubt.cause) {
        forecast->why_ordinary = doubt_explain(arena, &message->doubt);
        forecast->doubt = message->doubt.cause;
        forecast->forwarder = message->doubt.domain;
        return true;
    }
    if (forecast->plan.recall.seen && forecast->plan.recall.seen->standing)
        forecast->cover = finder_cover(&driver->finder, arena, forecast->plan.recall.seen);
    return find_retired(driver, message, cover);
}

const struct forecast *forecast_make(struct session *session, struct spool *spool)
{
    struct arena *arena = session->arena;
    struct forecast *forecast = arena_alloc(arena, sizeof *forecast);
    struct job *job = arena_alloc(arena, sizeof *job); /* the plan borrows its policy */
    job_begin(job, session, &(struct summary){.arena = arena}, DEFAULT_FOLDER);
    job->for_host = true;
    struct message message = job_read(job, arena, spool, NULL);
    forecast->why_ordinary = message.notice ? NULL : message.why_ordinary;
    forecast->forwarder = "";
    if (message.notice) {
        session_read_ledger(session);
        marking_read(session);
        message.occasion = message.headers.are_a_twins ? OCCASION_ARRIVAL : OCCASION_AFRESH;
        struct driver driver = {
            .job = job, .arena = arena, .take = take, .only_reads = true, .context = forecast};
        driver_begin(&driver);
        driver_run(&driver, &(struct messages){.items = &message, .count = 1});
    }
    job_end(job);
    return forecast;
}
