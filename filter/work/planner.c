#include "planner.h"

#include <string.h>
#include <unistd.h>

#include "gitbox/base/complain.h"
#include "gitbox/base/digest.h"
#include "gitbox/ledger/journal.h"

/* Only its timeline tells an opening from a reopening, and a thread that opens has next to none. */
static unsigned needs_of(const struct config *config, const struct notice *notice)
{
    bool may_reopen = notice->event == EVENT_OPENED && (config->needs & NEEDS_THREAD);
    return config->needs | (may_reopen ? NEEDS_TIMELINE_ONCE : 0U);
}

struct plan planner_judge(struct session *session, struct arena *arena, const struct policy *policy,
                          const struct notice *notice)
{
    struct recall recall =
        ledger_recall(session->ledger, arena, notice, policy->refiles ? policy->config->needs : 0);
    return plan_judge(arena, policy, notice, ledger_ok(session->ledger) ? &recall : NULL, 0);
}

/* A second file of one message needs a name of its own. */
static uint64_t name_twin(uint64_t id)
{
    static int64_t count;
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    const int64_t unique[] = {now.tv_sec, now.tv_nsec, getpid(), ++count};
    return digest_add(id, (struct span){(const char *)unique, sizeof unique});
}

/* What an arrival is if the ledger has seen it before. */
enum return_visit { VISIT_UNKNOWN, VISIT_FIRST, VISIT_RETRY, VISIT_TWIN };

static enum return_visit visit_of(struct finder *finder, const struct request *request,
                                  const struct copy *seen)
{
    enum custody custody = seen->filing.custody;
    /* The host may have failed to store it, and be trying again. */
    if (finder->trust == TRUST_ALWAYS &&
        (custody == PLACED_BY_HOST || custody == PLACED_BY_DELIVERY))
        return VISIT_FIRST;
    const struct question *lookup = finder_ask_for_copy(finder, seen);
    const struct sighting *own = finder_best(finder, seen, lookup);
    if (!lookup->is_answered)
        return VISIT_UNKNOWN;
    if (!own || found_is_discarded(&own->found))
        return VISIT_FIRST;
    return custody == PLACED_BY_DELIVERY && request->body &&
                   body_prints_equal(request->body, &own->body)
               ? VISIT_RETRY
               : VISIT_TWIN;
}

static enum planning judge_request(struct finder *finder, struct arena *arena,
                                   const struct policy *policy, const struct request *request,
                                   struct plan *plan)
{
    struct ledger *ledger = finder->session->ledger;
    const struct notice *notice = request->notice;
    struct recall recall = ledger_recall(ledger, arena, notice, needs_of(policy->config, notice));
    enum return_visit visit = recall.seen && request->occasion == OCCASION_ARRIVAL
                                  ? visit_of(finder, request, recall.seen)
                                  : VISIT_FIRST;
    bool is_twin = ledger_ok(ledger) && recall.seen &&
                   (visit == VISIT_TWIN || request->occasion == OCCASION_TWIN);
    uint64_t twin = !is_twin ? 0 : visit == VISIT_TWIN ? name_twin(notice->id) : notice->id;
    *plan = plan_judge(arena, policy, notice, ledger_ok(ledger) ? &recall : NULL, twin);
    if (visit == VISIT_UNKNOWN || visit == VISIT_RETRY)
        return visit == VISIT_RETRY ? PLANNING_RETRIED : PLANNING_WAITS;
    if (request->occasion == OCCASION_TWIN)
        plan->copy.filing = (struct filing){PLACED_BY_US, request->found.place, ""};
    else if (request->occasion != OCCASION_REVIEW)
        plan->copy.filing = filing_none();
    return PLANNING_DONE;
}

static enum planning find_cover(struct finder *finder, struct arena *arena, const struct plan *plan,
                                struct cover *cover)
{
    const struct question *lookup;
    *cover = finder_cover(finder, arena, &plan->copy, &lookup);
    if (lookup && !lookup->is_answered)
        return PLANNING_WAITS;
    return lookup && lookup->failed && !cover->found ? PLANNING_UNSURE : PLANNING_DONE;
}

void planner_ask(struct finder *finder, struct arena *arena, const struct policy *policy,
                 const struct request *request)
{
    struct plan plan;
    if (judge_request(finder, arena, policy, request, &plan) == PLANNING_DONE)
        find_cover(finder, arena, &plan, &(struct cover){0});
}

static void adapt_wanted(struct arena *arena, const struct session *session,
                         const struct request *request, struct plan *plan)
{
    struct wanted *wanted = &plan->wanted;
    if (plan->folder.name)
        *(wanted->folder ? &wanted->folder : &wanted->fallback) =
            session_folder(arena, session, plan->folder);
    wanted->refile = request->refile;
    wanted->only_note = request->only_note;
    /* Nothing remembers what a twin has been given, so it is given nothing. */
    if (request->occasion == OCCASION_TWIN)
        *wanted = (struct wanted){wanted->covered, .only_note = wanted->only_note};
}

static enum planning plan_stages(struct finder *finder, struct arena *arena,
                                 const struct policy *policy, const struct request *request,
                                 struct plan *plan)
{
    struct session *session = finder->session;
    struct cover cover;
    enum planning planning = judge_request(finder, arena, policy, request, plan);
    if (planning != PLANNING_DONE ||
        (planning = find_cover(finder, arena, plan, &cover)) == PLANNING_WAITS)
        return planning;
    plan_rules(arena, plan, request->answers, &cover,
               request->keepers ? cover.copy && table_get(request->keepers, cover.copy->id)
                                : policy->config->has_keep);
    if (request->only_rules)
        return planning;
    if (plan_needs_conversation(plan)) {
        struct copies conversation = ledger_conversation(session->ledger, arena, &plan->copy);
        plan_keep(arena, plan, &conversation);
        if ((planning = find_cover(finder, arena, plan, &cover)) == PLANNING_WAITS)
            return planning;
    }
    adapt_wanted(arena, session, request, plan);
    plan_settle(arena, plan, &request->found, &cover);
    return planning;
}

enum planning planner_plan(struct finder *finder, struct arena *arena, const struct policy *policy,
                           const struct request *request, struct plan *plan)
{
    bool had_ledger = ledger_ok(finder->session->ledger);
    enum planning planning = plan_stages(finder, arena, policy, request, plan);
    if (had_ledger && !ledger_ok(finder->session->ledger))
        return plan_stages(finder, arena, policy, request, plan);
    return planning;
}

static void update_copy(struct ledger *ledger, const struct copy *copy, const struct copy *was)
{
    if (copy->covered != was->covered || copy->cover != was->cover)
        ledger_cover(ledger, copy->id, copy->covered, copy->cover);
    if (strcmp(copy->tags, was->tags) != 0 || strcmp(copy->rules, was->rules) != 0)
        ledger_note_rules(ledger, copy);
}

/* The first try may have ended before its retirements, or this copy may itself be due for one. */
static void renew_pending(struct session *session, struct arena *arena, const struct copy *copy,
                          bool for_delivery)
{
    struct copies due = {0};
    if (!copy->covered)
        due = ledger_unretired(session->ledger, arena, copy);
    else if (copy_is_displaced(copy) && !copy->filing.folded)
        *ARRAY_PUSH(arena, &due) = *copy;
    ARRAY_EACH (other, &due)
        pending_add(session->ledger, other->id, for_delivery);
}

void planner_record(struct session *session, struct arena *arena, const struct plan *plan,
                    bool arrives, enum retirer retirer)
{
    struct ledger *ledger = session->ledger;
    const struct judgement *judgement = &plan->judgement;
    const struct copy *copy = &plan->copy, *seen = plan->recall.seen;
    ARRAY_EACH (trial, &plan->outcome.trials)
        if (trial->result == TRIAL_GAVE_UP)
            complain("rule \"%s\" is skipped, and no later rule hides this mail: its `%s` pattern "
                     "hit the match limit",
                     trial->rule, trial->condition);
    if (!plan->is_recordable)
        return;

    if (seen)
        update_copy(ledger, copy, seen);
    else
        ledger_add_copy(ledger, plan->notice, copy);
    if (seen && arrives) {
        ledger_file(ledger, copy->id, &copy->filing);
        renew_pending(session, arena, copy, retirer == RETIRER_ANY_DELIVERY);
    }
    if (plan->unsettles)
        unsettled_add(ledger, &plan->notice->key);
    if (judgement->confirms)
        ledger_confirm(ledger, judgement->earlier->id,
                       (struct dating){plan->notice->date, plan->notice->claimed});

    ARRAY_EACH (displacement, &judgement->displaced) {
        ledger_cover(ledger, displacement->copy->id, displacement->cause,
                     judgement->cover ? judgement->cover : copy->id);
        if (retirer != RETIRER_NOBODY && !plan->wanted.wish)
            pending_add(ledger, displacement->copy->id, retirer == RETIRER_ANY_DELIVERY);
    }
}
