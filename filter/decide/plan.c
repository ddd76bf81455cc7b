#include "plan.h"

#include <string.h>

#include "gitbox/base/complain.h"
#include "gitbox/base/digest.h"

static struct copy new_copy(const struct notice *notice, const struct judgement *judgement)
{
    return (struct copy){
        .id = notice->id,
        .source = notice->source,
        .event = notice->event,
        .key = notice->key,
        .actor = notice->actor,
        .post = notice->post,
        .message_id = notice->message_id,
        .date = notice->date,
        .confirmed = {.date = notice->date, .claimed = notice->claimed},
        .text_digest = notice->text_digest,
        .extras_digest = notice->extras_digest,
        .words_digest = digest_of(notice->words),
        .words_length = notice->words.len,
        .verdict = judgement->verdict,
        .ground = judgement->ground,
        .revision = judgement->revision,
        .supersedes = "",
        .tags = "",
        .rules = "",
        .filing = filing_none(),
        .is_edit = notice->is_edit || judgement->verdict == VERDICT_REVISED,
        .kind = notice->kind,
    };
}

void plan_set_cover(struct plan *plan, enum cause cause, uint64_t cover)
{
    plan->wanted.standing = plan->copy.standing = plan->judgement.standing = cause;
    plan->copy.cover = plan->judgement.cover = cover;
}

struct situation plan_situation(const struct plan *plan, const enum match *answers)
{
    const struct policy *policy = plan->policy;
    bool has_ledger = plan->judgement.ground != GROUND_NO_LEDGER;
    return (struct situation){
        .config = policy->config,
        .notice = plan->notice,
        .answers = answers,
        .thread = &plan->recall.thread,
        .verdict = plan->judgement.verdict,
        .followed = plan->mark == MARK_FOLLOW,
        .muted = plan->mark == MARK_MUTE,
        .lacks = (has_ledger ? 0U : NEEDS_THREAD | NEEDS_FACTS) |
                 (policy->marks->errors.count ? NEEDS_MARKS : 0U),
        .now = policy->now,
    };
}

static uint64_t digest_thread(struct arena *arena, const struct plan *plan)
{
    struct situation situation = plan_situation(plan, NULL);
    return rules_digest_thread(arena, &situation);
}

static void learn_from_notice(struct arena *arena, struct plan *plan)
{
    bool may_change = plan->policy->refiles && plan->recall.thread.last_date;
    uint64_t before = may_change ? digest_thread(arena, plan) : 0;
    struct thread told = thread_of_notice(arena, plan->notice);
    thread_merge(arena, &plan->recall.thread, &told);
    plan->changes_thread = may_change && digest_thread(arena, plan) != before;
}

/* Mail that is out of sight stands for no other comment or sender. It is still the later wording.
 */
static void displace_only_earlier_wordings(struct judgement *judgement)
{
    size_t kept = 0;
    ARRAY_EACH (displacement, &judgement->displaced)
        if (displacement->cause == CAUSE_SUPERSEDED)
            judgement->displaced.items[kept++] = *displacement;
    judgement->displaced.count = kept;
}

static struct plan begin_plan(struct arena *arena, const struct policy *policy,
                              const struct notice *notice, const struct recall *recall,
                              struct judgement judgement, uint64_t twin)
{
    struct plan plan = {
        .policy = policy,
        .notice = notice,
        .thread_name = config_thread_name(arena, policy->config, &notice->key),
        .mark = marks_find(policy->marks, policy->config, &notice->key),
        .recall = recall ? *recall : (struct recall){.thread = thread_unknown()},
        .judgement = judgement,
        .is_recordable = recall && !twin,
        .reach = REACH_FOLDERS,
    };
    plan.copy = plan.recall.seen && !twin ? *plan.recall.seen : new_copy(notice, &judgement);
    plan.copy.id = twin ? twin : notice->id;
    plan_set_cover(&plan, judgement.standing, judgement.cover);
    /* It goes on standing in until plan_rules() has seen its cover. */
    if (plan.recall.seen && !twin && copy_stands_in(plan.recall.seen))
        plan.copy.standing = CAUSE_NONE;
    return plan;
}

struct plan plan_judge(struct arena *arena, const struct policy *policy,
                       const struct notice *notice, const struct recall *recall, uint64_t twin)
{
    const struct copy *seen = recall ? recall->seen : NULL;
    INSIST(seen || !twin);
    struct judgement judgement = {.verdict = VERDICT_NEW, .ground = GROUND_NO_LEDGER};
    if (recall)
        judgement = twin ? judge_twin(seen) : judge(arena, notice, recall);
    if (seen && seen->filing.folded)
        displace_only_earlier_wordings(&judgement);
    struct plan plan = begin_plan(arena, policy, notice, recall, judgement, twin);
    if ((!verdict_is_repeat(judgement.verdict) || judgement.verdict == VERDICT_REMOVED) && !seen)
        learn_from_notice(arena, &plan);
    return plan;
}

struct plan plan_judge_found(struct arena *arena, const struct policy *policy,
                             const struct notice *notice, const struct recall *recall,
                             const struct found *found)
{
    struct plan plan = plan_judge(arena, policy, notice, recall, 0);
    if (!found_is_discarded(found) || folding_has_folder(&policy->folding, found->place.folder))
        return plan;
    plan.judgement.displaced.count = 0;
    if (!recall->seen && !verdict_is_repeat(plan.judgement.verdict)) {
        plan.judgement =
            (struct judgement){.verdict = plan.judgement.verdict, .ground = GROUND_DISCARDED};
        plan.copy = new_copy(notice, &plan.judgement);
    }
    return plan;
}

struct plan plan_resume(struct arena *arena, const struct policy *policy,
                        const struct notice *notice, const struct recall *recall,
                        const struct place *twin, enum reach reach)
{
    const struct copy *seen = recall->seen;
    struct judgement judgement = twin ? judge_twin(seen) : judge_as_recorded(notice, recall);
    struct plan plan = begin_plan(arena, policy, notice, recall, judgement, twin ? notice->id : 0);
    enum cause folded = seen->filing.folded;
    plan.is_stored = true;
    plan.reach = reach;
    if (twin)
        plan.copy.filing =
            (struct filing){.placed_by = PLACED_BY_UNKNOWN, .place = *twin, .origin = ""};
    else
        plan.wanted.has_lost_cover = folded && folded != CAUSE_FOUND_FOLDED &&
                                     !cause_is_wish(folded) && !copy_stays_folded(seen);
    return plan;
}

bool plan_needs_cover(const struct plan *plan, const struct cover *cover)
{
    const struct copy *copy = &plan->copy;
    enum cause folded = copy->filing.folded;
    if (!cover->copy || folded == CAUSE_FOUND_FOLDED)
        return false;
    if (plan->reach == REACH_CHECK)
        return true;
    if (copy_stays_folded(copy) && !plan->wanted.has_lost_cover)
        return false;
    /* Then only to ask whether `keep` applies to that, if it does not to this. */
    if (folded == CAUSE_OUTDATED && copy->standing == CAUSE_OUTDATED)
        return plan->wanted.by_rules && !plan->outcome.keep_latest;
    return cover->copy->text_digest == copy->text_digest ||
           !judge_is_restored(copy, &plan->recall.siblings);
}

static enum cause wish_of(struct arena *arena, const struct plan *plan,
                          const struct outcome *outcome)
{
    const struct config *config = plan->policy->config;
    if (outcome->fold ||
        (outcome->folder.name && config_is_folded(arena, config, outcome->folder.name)))
        return CAUSE_RULE;
    if (plan->mark == MARK_MUTE && !plan->notice->is_unreadable &&
        !rules_person_mentions_me(config, plan->notice) &&
        !rules_asks_for_my_review(config, plan->notice))
        return CAUSE_MUTED;
    return CAUSE_NONE;
}

/* The ledger says why a cover was folded or outdated, but the user may have changed their mind
 * since. A repeat says what the comment's own mail does, so the rules are asked about it instead.
 */
static void ask_in_covers_stead(struct arena *arena, struct plan *plan, struct situation situation,
                                const struct copy *cover)
{
    bool is_folded = cause_is_wish(cover->filing.folded);
    bool is_later_comment = strcmp(cover->post, plan->copy.post) != 0;
    if (!is_folded && !is_later_comment)
        return;
    situation.verdict = cover->verdict;
    situation.stands_in = true;
    struct outcome outcome = rules_apply(arena, &situation);
    plan->cover_is_wished_away = is_folded && wish_of(arena, plan, &outcome) != CAUSE_NONE;
    plan->cover_has_lapsed = is_later_comment && !outcome.keep_latest;
}

static struct cover as_judged(const struct plan *plan, const struct cover *cover)
{
    return (struct cover){.copy = cover->copy,
                          .found = plan->cover_has_lapsed ? NULL : cover->found,
                          .is_wished_away = plan->cover_is_wished_away};
}

/* A repeat whose cover cannot be found is all there is of its text. */
static bool must_stand_in(const struct plan *plan, const struct cover *cover)
{
    enum cause folded = plan->copy.filing.folded;
    struct cover judged = as_judged(plan, cover);
    return plan->judgement.standing == CAUSE_REPEAT &&
           (!folded || cause_is_wish(folded) || plan->wanted.has_lost_cover) &&
           !cover_holds(&plan->policy->folding, &plan->copy, CAUSE_REPEAT, &judged);
}

static void want_outcome(struct arena *arena, struct plan *plan, const struct situation *situation)
{
    const struct policy *policy = plan->policy;
    const struct outcome *outcome = &plan->outcome;
    struct wanted *wanted = &plan->wanted;
    struct names rules = outcome_rules(arena, outcome);
    plan->copy.tags = names_join(arena, &outcome->tags, " ");
    plan->copy.rules = names_join(arena, &rules, ", ");
    plan->folder = outcome->folder.name || !policy->fallback
                       ? outcome->folder
                       : rules_folder(arena, situation, policy->fallback);

    wanted->by_rules = true;
    wanted->wish = wish_of(arena, plan, outcome);
    wanted->folder = outcome->folder.name;
    wanted->fallback = outcome->folder.name ? NULL : plan->folder.name;
    wanted->by_rule = outcome->folder_by_rule;
    wanted->labels.flags = (outcome->seen ? FLAG_SEEN : 0) | (outcome->flag ? FLAG_FLAGGED : 0);
    if (policy->folding.keyword)
        wanted->labels.keywords = outcome->keywords;
}

/* Nobody knows what a text that cannot be read says, or whom it mentions. */
static void refuse_to_hide(struct arena *arena, struct plan *plan)
{
    struct outcome *outcome = &plan->outcome;
    outcome->in_doubt = true;
    outcome->fold = outcome->keep_latest = false;
    if (outcome->folder.name && config_is_folded(arena, plan->policy->config, outcome->folder.name))
        outcome->folder = (struct folder){0};
}

/* Retiring needs no rules, unless to ask whether `keep` still applies. */
static bool needs_rules(const struct plan *plan, const enum match *answers,
                        const struct cover *cover)
{
    if (plan->reach != REACH_COVER || !copy_is_displaced(&plan->copy))
        return true;
    bool has_given_up = false;
    for (size_t i = 0; i < plan->policy->config->patterns.count; i++)
        has_given_up |= answers[i] == MATCH_GAVE_UP;
    return plan->copy.standing == CAUSE_OUTDATED && (!cover->is_kept || has_given_up);
}

void plan_rules(struct arena *arena, struct plan *plan, const enum match *answers,
                const struct cover *cover)
{
    const struct outcome *outcome = &plan->outcome;
    struct judgement *judgement = &plan->judgement;
    plan->wanted.shares_name = copy_shares_name(&plan->copy, &plan->recall.siblings);
    /* A cover that `filter` could not see may have been bounced, or thrown away. */
    if (plan->reach == REACH_CHECK && cover->copy)
        plan->wanted.has_lost_cover = cover->found
                                          ? found_is_discarded(cover->found)
                                          : cover->copy->filing.placed_by == PLACED_BY_HOST;
    keep_check_cover(arena, plan, cover);
    if (!needs_rules(plan, answers, cover))
        return;

    struct situation situation = plan_situation(plan, answers);
    bool is_repeat = judgement->standing == CAUSE_REPEAT;
    if (is_repeat && cover->copy)
        ask_in_covers_stead(arena, plan, situation, cover->copy);
    situation.stands_in =
        must_stand_in(plan, cover) || (verdict_is_repeat(judgement->verdict) && !is_repeat);
    plan->outcome = rules_apply(arena, &situation);
    if (plan->notice->is_unreadable)
        refuse_to_hide(arena, plan);
    want_outcome(arena, plan, &situation);

    if (is_repeat)
        plan->copy.standing = situation.stands_in ? CAUSE_NONE : CAUSE_REPEAT;
    /* A rule that names a folder for a repeat wants it shown, and one in doubt may. */
    if (is_repeat && (situation.stands_in || outcome->folder_by_rule || outcome->in_doubt))
        plan->wanted.standing = CAUSE_NONE;
    if (plan->wanted.wish)
        displace_only_earlier_wordings(judgement);
}

void plan_settle(struct arena *arena, struct plan *plan, const struct found *found,
                 const struct cover *cover)
{
    struct copy *copy = &plan->copy;
    if (copy->standing == CAUSE_OUTDATED || copy->filing.folded == CAUSE_OUTDATED)
        keep_check_rules(arena, plan, found, cover);
    others_presume_mute(arena, plan);
    struct cover judged = as_judged(plan, cover);
    if (reach_limit(arena, plan, found))
        plan->steps = settle(arena, &plan->policy->folding, &plan->wanted, copy, found, &judged);
    if (plan->steps.count)
        plan->steps.items[plan->steps.count - 1].is_twin = !plan->is_recordable;
    others_respect_reader(arena, plan, found, cover);

    /* A header can name only one: mutt marks neither of two. It hides what is named. */
    ARRAY_EACH (displacement, &plan->judgement.displaced)
        if (!plan->wanted.wish && !plan->recall.seen &&
            (!*copy->supersedes || displacement->copy == plan->judgement.earlier))
            copy->supersedes = displacement->copy->message_id;
}

const struct step *plan_step(const struct plan *plan)
{
    INSIST(plan->steps.count > 0);
    return &plan->steps.items[plan->steps.count - 1];
}

struct folder plan_folder(struct arena *arena, const struct plan *plan)
{
    const struct config *config = plan->policy->config;
    const struct step *step = plan_step(plan);
    const char *name = step->after.folded && config->folded ? config->folded
                       : plan->wanted.is_readers            ? step->change.to
                                                            : NULL;
    return name ? (struct folder){.name = name, .host = folder_host(arena, &config->spelling, name)}
                : plan->folder;
}

struct names plan_tags(struct arena *arena, const struct plan *plan)
{
    struct names tags = {0};
    names_add_all(arena, &tags, &plan->outcome.tags);
    if (plan_step(plan)->after.folded && !plan->policy->config->folded)
        names_add_once(arena, &tags, FOLDED_KEYWORD);
    return tags;
}

struct fate plan_foresee(struct arena *arena, const struct situation *situation)
{
    const struct config *config = situation->config;
    const struct policy policy = {.config = config,
                                  .marks = &(struct marks){0},
                                  .folding.folder = config->folded,
                                  .now = situation->now};
    const struct judgement judgement = {
        .verdict = situation->verdict,
        .standing = verdict_is_repeat(situation->verdict) ? CAUSE_REPEAT : CAUSE_NONE};
    struct plan plan = begin_plan(arena, &policy, situation->notice,
                                  &(struct recall){.thread = *situation->thread}, judgement, 0);
    plan.mark = situation->muted ? MARK_MUTE : situation->followed ? MARK_FOLLOW : MARK_NONE;

    const struct copy earlier = plan.copy;
    const struct found in_inbox = {.place = {.folder = "INBOX", .key = ""}, .undo_data = ""};
    const struct cover cover = {.copy = &earlier, .found = &in_inbox};
    plan_rules(arena, &plan, situation->answers, &cover);
    plan_settle(arena, &plan, &(struct found){.place = place_nowhere(), .undo_data = ""}, &cover);
    const struct step *step = plan_step(&plan);
    return (struct fate){
        .folder = plan_folder(arena, &plan).name,
        .tags = plan.outcome.tags,
        .seen = step->change.add.flags & FLAG_SEEN,
        .flag = step->change.add.flags & FLAG_FLAGGED,
        .fold = step->after.folded != CAUSE_NONE,
        .keep_latest = plan.outcome.keep_latest,
    };
}
