/* Trying the rules on each notice of a sweep, to no effect. */
#include "survey.h"

#include "planner.h"

static bool is_own(void *context, struct arena *arena, struct item *item)
{
    (void)context;
    (void)arena;
    return item->state == ITEM_OWN;
}

static bool try_letters(void *context, struct arena *arena, const struct letters *letters)
{
    struct sweep *sweep = context;
    struct ledger *ledger = sweep->session->ledger;
    struct finder finder = {sweep->session, arena, &sweep->policy.folding};
    ARRAY_OF(struct request) waiting = {0};
    ARRAY_EACH (letter, letters)
        *ARRAY_PUSH(arena, &waiting) = (struct request){
            letter->notice, rules_search(arena, sweep->policy.config, letter->notice),
            OCCASION_REVIEW, letter->found, .only_rules = true};
    /* Which rules a repeat meets depends on its cover. All of those are looked for at once. */
    while (waiting.count) {
        size_t left = 0;
        ledger_look(ledger);
        ARRAY_EACH (request, &waiting) {
            struct arena scratch = {0};
            struct plan plan;
            if (planner_plan(&finder, &scratch, &sweep->policy, request, &plan) == PLANNING_WAITS)
                waiting.items[left++] = *request;
            else
                sweep->options->on_trial(&plan, sweep->options->context);
            arena_free(&scratch);
        }
        ledger_commit(ledger);
        waiting.count = left;
        finder_search(&finder);
    }
    return ledger_ok(ledger);
}

bool try_notices(struct sweep *sweep)
{
    return survey_read(sweep, &(struct phase){"Trying", true, is_own, try_letters, sweep});
}
