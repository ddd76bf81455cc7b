/* keep = "latest": which comment outdates which, and whether that still holds. */
#include "plan.h"

#include <string.h>

bool keep_follows_cover(const struct config *config, const struct copy *copy)
{
    return copy->standing && copy->cover && (copy->standing != CAUSE_OUTDATED || config->has_keep);
}

bool plan_needs_conversation(const struct plan *plan)
{
    return plan->outcome.keep_latest && !plan->wanted.wish && !plan->judgement.standing &&
           !verdict_is_repeat(plan->judgement.verdict) &&
           post_is_in_conversation(plan->notice->comment, plan->notice->event,
                                   plan->notice->extras.count);
}

/* Ids rise with time, and are surer than dates. But an edit keeps its id. */
static bool is_newer(const struct copy *copy, const struct copy *than)
{
    if ((copy->is_edit || than->is_edit) && copy->date != than->date)
        return copy->date > than->date;
    return post_position(copy->post) > post_position(than->post);
}

/* One that is uncovered, and yet folded as outdated, is about to come back. */
static bool can_outdate(const struct copy *copy)
{
    enum cause folded = copy->filing.folded;
    return !verdict_is_repeat(copy->verdict) && copy->ground != GROUND_DISCARDED &&
           (!folded || folded == CAUSE_OUTDATED);
}

void plan_keep(struct arena *arena, struct plan *plan, const struct copies *conversation)
{
    const struct copy *own = &plan->copy, *newest = own;
    ARRAY_EACH (copy, conversation) {
        if (strcmp(copy->post, own->post) == 0 ||
            !report_kinds_agree(own->actor, plan->notice->kind, copy->kind))
            continue;
        /* A repeat that stands in goes the way of its cover. */
        if (is_newer(own, copy) && !copy_stands_in(copy))
            *ARRAY_PUSH(arena, &plan->judgement.displaced) =
                (struct displacement){.copy = copy, .cause = CAUSE_OUTDATED};
        if (is_newer(copy, newest) && can_outdate(copy))
            newest = copy;
    }
    if (newest != own)
        plan_set_cover(plan, CAUSE_OUTDATED, newest->id);
}

void keep_check_cover(struct arena *arena, struct plan *plan, const struct cover *cover)
{
    if (plan->judgement.standing != CAUSE_OUTDATED || !cover->copy)
        return;
    /* An alias that joined the two threads may have been removed. */
    const char *its_thread = config_thread_name(arena, plan->policy->config, &cover->copy->key);
    if (strcmp(plan->thread_name, its_thread) != 0 ||
        !report_kinds_agree(plan->copy.actor, plan->notice->kind, cover->copy->kind))
        plan_set_cover(plan, CAUSE_NONE, 0);
}

/* A rule may match only the latest comment. */
static bool cover_is_kept(struct arena *arena, const struct plan *plan, const struct cover *cover)
{
    if (cover->is_kept || !cover->notice)
        return cover->is_kept;
    struct situation situation = plan_situation(plan, cover->answers);
    situation.notice = cover->notice;
    situation.verdict = cover->copy->verdict;
    situation.stands_in = true;
    return rules_apply(arena, &situation).keep_latest;
}

static bool is_unread_and_mentions_me(const struct plan *plan, const struct found *found)
{
    const struct filing *filing = &plan->copy.filing;
    if (filing->folded ? filing->was_read || filing->folded == CAUSE_FOUND_FOLDED
                       : found->labels.flags & FLAG_SEEN)
        return false;
    /* A delivery would have marked it read by now. */
    bool is_to_be_read = plan->outcome.seen && !(filing->given.flags & FLAG_SEEN);
    return !is_to_be_read && rules_mentions_me(plan->policy->config, plan->notice);
}

void keep_check_rules(struct arena *arena, struct plan *plan, const struct found *found,
                      const struct cover *cover)
{
    const struct outcome *outcome = &plan->outcome;
    bool applies =
        plan->judgement.standing &&
        (outcome->keep_latest || (!outcome->in_doubt && cover_is_kept(arena, plan, cover)));
    bool is_outdated = plan->judgement.standing == CAUSE_OUTDATED;
    if (applies && is_outdated && is_unread_and_mentions_me(plan, found))
        applies = cover->copy &&
                  report_kinds_are_alike(plan->copy.actor, plan->notice->kind, cover->copy->kind);
    plan->wanted.keeps_latest = applies;
    if (is_outdated && !applies)
        plan_set_cover(plan, CAUSE_NONE, 0);
}
