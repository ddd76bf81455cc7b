#include "gitbox/decide/others.h"

#include <string.h>

#include "gitbox/decide/swept.h"
#include "plan.h"

static bool has_been_handled(const struct found *found)
{
    return (found->labels.flags & FLAG_SEEN) || found->labels.keywords.count;
}

/* A move gives mail a new key, but keeps its time of arrival. That is only exact to the second, so
 * the last second's mail must have some other sign of being old. */
static bool arrived_before(const struct policy *policy, const struct found *found, bool has_sign)
{
    return found->arrival > 0 && found->arrival < swept_latest(policy->swept) + has_sign;
}

bool others_have_left(struct arena *arena, const struct plan *plan, const struct found *found,
                      enum reach reach)
{
    if (!plan->follows_others)
        return false;
    enum side_of_mark side = swept_side(arena, plan->policy->swept, &found->place, reach);
    if (side != PAST_MARK)
        return side == BELOW_MARK;
    /* It has been moved back, or else is old mail from the junk or another account. */
    const struct wanted *wanted = &plan->wanted;
    bool lacks_tags = wanted->labels.keywords.count && !wanted->standing && !wanted->wish &&
                      !found->labels.keywords.count;
    return has_been_handled(found) && !lacks_tags && arrived_before(plan->policy, found, true);
}

/* No new mail arrives in our folders. */
static bool was_swept(struct arena *arena, const struct plan *plan, const struct found *found)
{
    if (policy_is_inbox(arena, plan->policy, found->place.folder))
        return others_have_left(arena, plan, found, REACH_LABELS);
    return arrived_before(plan->policy, found,
                          has_been_handled(found) ||
                              plan_can_file_into(arena, plan, found->place.folder));
}

/* One that we have filed may have been new a moment ago. */
static bool was_there_too(struct arena *arena, const struct plan *plan, const struct cover *cover)
{
    if (policy_is_inbox(arena, plan->policy, cover->found->place.folder))
        return swept_side(arena, plan->policy->swept, &cover->found->place, REACH_LABELS) ==
               BELOW_MARK;
    return cover->found->arrival <
           swept_latest(plan->policy->swept) + (cover->copy->filing.placed_by != PLACED_BY_US);
}

static bool is_muted_by_folder(const struct plan *plan)
{
    const struct marked_thread *marked =
        marks_get(plan->policy->marks, plan->policy->config, &plan->notice->key);
    return marked && marked->has_mail_in_mute_folder;
}

/* Who has had a say, if mail is shown that another computer would have folded for this cause. */
enum say { SAY_NOBODY, SAY_MAYBE_READER, SAY_READER };

static enum say say_in_fold(struct arena *arena, const struct plan *plan, const struct found *found,
                            enum cause cause)
{
    const struct policy *policy = plan->policy;
    bool is_read = found->labels.flags & FLAG_SEEN; /* as folding leaves it */
    if (!cause_is_wish(cause) || (cause == CAUSE_OUTDATED && is_read))
        return SAY_READER;
    if (cause == CAUSE_MUTED && is_muted_by_folder(plan) && policy->config->refile)
        return swept_was_muted(arena, policy, &plan->notice->key) ? SAY_READER : SAY_NOBODY;
    /* The wish may be newer than that sweep, and only a first one has to change nothing. */
    return is_read && !policy->has_swept_before ? SAY_MAYBE_READER : SAY_NOBODY;
}

/* With a `folder` for all mail, a sweep that refiles leaves none in an inbox. Old mail may also
 * have been uploaded since, but then it has none of our keywords. */
static enum say say_in_place(struct arena *arena, const struct plan *plan,
                             const struct found *found)
{
    const struct wanted *wanted = &plan->wanted;
    const struct policy *policy = plan->policy;
    if (!policy->config->folder || !wanted->folder ||
        strcmp(wanted->folder, found->place.folder) == 0 || plan->copy.filing.folded ||
        !others_have_left(arena, plan, found, REACH_FOLDERS))
        return SAY_NOBODY;
    if (swept_side(arena, policy->swept, &found->place, REACH_FOLDERS) == BELOW_MARK ||
        labels_common(arena, &wanted->labels, &found->labels).keywords.count)
        return SAY_READER;
    return wanted->refile ? SAY_NOBODY : SAY_MAYBE_READER;
}

void others_respect_reader(struct arena *arena, struct plan *plan, const struct found *found,
                           const struct cover *cover)
{
    if (!plan->follows_others || !plan->steps.count)
        return;
    const struct step *step = plan_step(plan);
    enum say say = SAY_NOBODY;
    if (step->action != ACTION_FOLD)
        say = say_in_place(arena, plan, found);
    else if (!change_is_empty(&step->change) && was_swept(arena, plan, found) &&
             (!cover->found || was_there_too(arena, plan, cover)))
        say = say_in_fold(arena, plan, found, step->after.folded);
    if (!say)
        return;
    struct step stay = step_begin(ACTION_LABEL, &plan->copy, found);
    stay.is_twin = step->is_twin;
    stay.after.given = labels_with(arena, &stay.after.given, &plan->wanted.noted);
    stay.after.is_undone = say == SAY_MAYBE_READER;
    stay.after.placed_by = say == SAY_READER ? PLACED_BY_READER : stay.after.placed_by;
    plan->steps.count = 0;
    *ARRAY_PUSH(arena, &plan->steps) = stay;
}

void others_presume_mute(struct arena *arena, struct plan *plan)
{
    struct filing *filing = &plan->copy.filing;
    if (plan->follows_others && filing->folded == CAUSE_FOUND_FOLDED && !plan->wanted.standing &&
        !plan->wanted.wish && swept_was_muted(arena, plan->policy, &plan->notice->key))
        filing->folded = CAUSE_MUTED;
}

void others_share_restoring(struct arena *arena, struct plan *plan, const enum match *answers,
                            const struct found *found, struct original *original)
{
    const struct policy *policy = plan->policy;
    struct filing *filing = &plan->copy.filing;
    if (!policy->had_other_ledger || filing->is_undone)
        return;
    if (*original->folder && !policy_is_inbox(arena, policy, original->folder) &&
        plan_can_file_into(arena, plan, original->folder))
        original->folder = "";
    if (filing->placed_by == PLACED_BY_UNKNOWN &&
        !policy_is_inbox(arena, policy, found->place.folder) &&
        plan_can_file_into(arena, plan, found->place.folder))
        filing->placed_by = PLACED_BY_US;
    plan_rules(arena, plan, answers, &(struct cover){0});
    filing->given =
        labels_with(arena, &filing->given, &(struct labels){.keywords = plan->outcome.tags});
}

/* Only the end of a wish unfolds mail. Into an inbox the reader rescues it too, so there that end
 * must be known. */
static bool is_like_our_moves(struct arena *arena, const struct plan *plan, const char *to)
{
    const struct policy *policy = plan->policy;
    const struct filing *was = &plan->copy.filing;
    if (reach_is_marking_folder(policy, to))
        return false;
    if (folding_has_folder(&policy->folding, to))
        return true;
    bool is_to_ours = plan_can_file_into(arena, plan, to);
    if (was->folded == CAUSE_MUTED) {
        bool is_muted_anew =
            is_muted_by_folder(plan) && !swept_was_muted(arena, policy, &plan->notice->key);
        return (plan->mark != MARK_MUTE || is_muted_anew) &&
               (is_to_ours || policy_is_inbox(arena, policy, to));
    }
    if (was->folded == CAUSE_OUTDATED && policy->config->has_keep)
        return false;
    if (was->folded)
        return is_to_ours && !copy_stays_folded(&plan->copy);
    return is_to_ours && (policy_is_inbox(arena, policy, was->place.folder) ||
                          plan_can_file_into(arena, plan, was->place.folder));
}

struct filing others_filing_before(struct arena *arena, const struct plan *plan,
                                   const struct found *found)
{
    const struct folding *folding = &plan->policy->folding;
    struct filing filing = plan->copy.filing;
    const char *from = filing.place.folder, *to = found->place.folder;
    if (!plan->policy->others_have_filed || filing.placed_by == PLACED_BY_READER || !*from ||
        strcmp(from, to) == 0 || !is_like_our_moves(arena, plan, to))
        return filing;
    filing.placed_by = PLACED_BY_UNKNOWN;
    filing.place = found->place;
    filing.origin = folding_has_folder(folding, to) ? from : "";
    filing.folded = CAUSE_NONE;
    filing.given.flags &= ~FLAG_SEEN;
    filing.was_read = filing.is_undone = false;
    return filing;
}
