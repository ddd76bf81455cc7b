/* Settling each notice of a sweep with all that is now known. */
#include "survey.h"

#include "gitbox/base/timeout.h"
#include "planner.h"

/* A copy is settled after its cover, when it is known whether that stays in sight. */
enum pass { PASS_UNCOVERED, PASS_OUTDATED, PASS_COVERED, PASS_NONE };

/* Steps wait to be taken together, but not for so long that what was found is no longer so. */
enum { MAX_WAIT_MILLISECONDS = 5000 };

struct review {
    struct sweep *sweep;
    enum pass pass;
    struct table keepers; /* the copies that are under `keep` */
    struct table ends;    /* of chains of covers */

    struct arena waiting;
    struct tasks tasks;
    struct items owners; /* one for each task */
    int64_t deadline;
};

bool review_has_work_for(const struct copy *copy)
{
    const struct filing *filing = &copy->filing;
    bool stays_folded = filing->folded && !cause_is_wish(filing->folded) &&
                        filing->folded != CAUSE_FOUND_FOLDED && (filing->given.flags & FLAG_SEEN);
    return !stays_folded && filing->custody != PLACED_BY_READER;
}

static enum pass pass_of(const struct item *item, const struct copy *copy)
{
    if (!copy)
        return PASS_NONE;
    if (item->state == ITEM_TWIN)
        return PASS_COVERED;
    if (!review_has_work_for(copy) || !place_equal(&copy->filing.place, &item->place))
        return PASS_NONE;
    if (copy->covered == CAUSE_OUTDATED)
        return PASS_OUTDATED;
    return copy->covered || verdict_is_repeat(copy->verdict) ? PASS_COVERED : PASS_UNCOVERED;
}

static bool is_due(void *context, struct arena *arena, struct item *item)
{
    const struct review *review = context;
    return (item->state == ITEM_OWN || item->state == ITEM_TWIN) &&
           pass_of(item, ledger_copy(review->sweep->session->ledger, arena, item->id)) ==
               review->pass;
}

static bool take_steps(struct review *review)
{
    struct sweep *sweep = review->sweep;
    bool ok = apply_tasks(&sweep->applier, &review->waiting, &review->tasks);
    for (size_t i = 0; i < review->tasks.count; i++)
        if (review->tasks.items[i]->order.result == RESULT_FAILED)
            survey_fail(sweep, review->owners.items[i]);
    arena_free(&review->waiting);
    review->tasks = (struct tasks){0};
    review->owners = (struct items){0};
    return ok;
}

static void queue_steps(struct review *review, struct finder *finder, const struct plan *plan,
                        struct item *item)
{
    if (review->tasks.count == 0)
        review->deadline = monotonic_milliseconds() + MAX_WAIT_MILLISECONDS;
    tasks_add_all(&review->waiting, &review->tasks, &plan->steps, finder);
    while (review->owners.count < review->tasks.count)
        *ARRAY_PUSH(&review->waiting, &review->owners) = item;
    item->state = ITEM_DONE;
}

static void review_letter(struct review *review, struct finder *finder, struct arena *arena,
                          struct item *item, const struct request *request)
{
    struct sweep *sweep = review->sweep;
    struct plan plan;
    enum planning planning = planner_plan(finder, arena, &sweep->policy, request, &plan);
    /* An earlier one of this batch, or a delivery, may have covered it. */
    if (pass_of(item, plan.recall.seen) != review->pass)
        return;
    bool has_become_outdated = review->pass == PASS_UNCOVERED && plan.copy.covered;
    if (planning != PLANNING_DONE && !has_become_outdated) {
        sweep->summary->failed += planning == PLANNING_UNSURE;
        survey_fail(sweep, item);
        return;
    }
    if (plan.outcome.keep_latest)
        table_set(&review->keepers, item->id, item);
    planner_record(sweep->session, arena, &plan, false,
                   sweep->options->only_new ? RETIRER_LATER : RETIRER_NOBODY);
    if (!has_become_outdated)
        queue_steps(review, finder, &plan, item);
}

static struct request request_for(const struct review *review, struct arena *arena,
                                  const struct letter *letter)
{
    const struct sweep *sweep = review->sweep;
    return (struct request){
        .notice = letter->notice,
        .answers = rules_search(arena, sweep->policy.config, letter->notice),
        .occasion = letter->item->state == ITEM_TWIN ? OCCASION_TWIN : OCCASION_REVIEW,
        .found = letter->found,
        .refile = sweep->options->refile && !sweep->session->store->cannot_move,
        .only_note = sweep->options->rebuilds && !letter->found.untouched,
        .keepers = &review->keepers,
    };
}

static bool review_letters(void *context, struct arena *arena, const struct letters *letters)
{
    struct review *review = context;
    struct sweep *sweep = review->sweep;
    struct session *session = sweep->session;
    struct finder finder = {session, arena, &sweep->policy.folding, .ends = &review->ends};
    ARRAY_OF(struct request) requests = {0};
    struct arena scratch = {0};
    ARRAY_EACH (letter, letters)
        *ARRAY_PUSH(arena, &requests) = request_for(review, arena, letter);
    if (review->pass != PASS_UNCOVERED) {
        ledger_look(session->ledger);
        ARRAY_EACH (request, &requests) {
            planner_ask(&finder, &scratch, &sweep->policy, request);
            arena_free(&scratch);
        }
        ledger_commit(session->ledger);
        finder_search(&finder);
    }
    session_lock(session);
    for (size_t i = 0; i < letters->count && session_share_lock(session); i++) {
        review_letter(review, &finder, &scratch, letters->items[i].item, &requests.items[i]);
        arena_free(&scratch);
    }
    bool is_time =
        review->tasks.count >= APPLY_BATCH || monotonic_milliseconds() >= review->deadline;
    return session_unlock(session) && (!is_time || take_steps(review));
}

bool review_notices(struct sweep *sweep)
{
    static const char *const labels[] = {"Filing", "Folding", "Folding"};
    struct arena arena = {0};
    struct review review = {sweep, .keepers = {&arena}};
    bool ok = true;
    for (; ok && review.pass < PASS_NONE; review.pass++) {
        review.ends = (struct table){&arena};
        /* Newest first, so that under keep = "latest" one comment displaces all others at once. */
        ok = survey_read(sweep, &(struct phase){labels[review.pass], true, is_due, review_letters,
                                                &review}) &&
             take_steps(&review);
    }
    arena_free(&review.waiting);
    arena_free(&arena);
    return ok;
}
