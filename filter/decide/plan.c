#include "gitbox/decide.h"

#include <string.h>

#include "gitbox/base/complain.h"
#include "gitbox/base/digest.h"
#include "gitbox/notice/timeline.h"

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
        .confirmed = {notice->date, notice->claimed},
        .text_digest = notice->text_digest,
        .extras_digest = notice->extras_digest,
        .words_digest = digest_of(notice->words),
        .words_length = notice->words.len,
        .verdict = judgement->verdict,
        .row = judgement->row,
        .revision = judgement->revision,
        .supersedes = "",
        .tags = "",
        .rules = "",
        .filing = filing_none(),
    };
}

static void take_cover(struct plan *plan)
{
    plan->wanted.covered = plan->copy.covered = plan->judgement.covered;
    plan->copy.cover = plan->judgement.cover;
}

static struct situation situation_of(const struct plan *plan, const enum match *answers)
{
    const struct policy *policy = plan->policy;
    bool has_ledger = plan->judgement.row != GROUND_NO_LEDGER;
    return (struct situation){
        .config = policy->config,
        .notice = plan->notice,
        .answers = answers,
        .thread = &plan->recall.thread,
        .verdict = plan->judgement.verdict,
        .followed = plan->mark == MARK_FOLLOW,
        .muted = plan->mark == MARK_MUTE,
        .lacks = (has_ledger ? 0U : NEEDS_THREAD | NEEDS_FACTS) |
                 (timeline_of(&plan->recall.thread)->is_partial ? NEEDS_TIMELINE : 0U) |
                 (policy->marks->errors.count ? NEEDS_MARKS : 0U),
        .now = policy->now,
    };
}

static uint64_t outlook_of(struct arena *arena, const struct plan *plan)
{
    struct situation situation = situation_of(plan, NULL);
    return rules_outlook(arena, &situation);
}

static void learn_from_notice(struct arena *arena, struct plan *plan)
{
    bool may_unsettle = plan->policy->refiles && plan->recall.thread.last_date;
    uint64_t before = may_unsettle ? outlook_of(arena, plan) : 0;
    struct thread told = thread_of_notice(arena, plan->notice);
    thread_merge(arena, &plan->recall.thread, &told);
    plan->unsettles = may_unsettle && outlook_of(arena, plan) != before;
}

struct plan plan_judge(struct arena *arena, const struct policy *policy,
                       const struct notice *notice, const struct recall *recall, uint64_t twin)
{
    const struct config *config = policy->config;
    struct plan plan = {
        .policy = policy,
        .notice = notice,
        .thread_name = config_thread_name(arena, config, &notice->key),
        .mark = marks_find(policy->marks, config, &notice->key),
        .recall = recall ? *recall : (struct recall){.thread = thread_unknown()},
        .is_recordable = recall && !twin,
    };
    const struct copy *seen = plan.recall.seen;
    INSIST(seen || !twin);
    plan.judgement = !recall ? (struct judgement){VERDICT_NEW, GROUND_NO_LEDGER}
                     : twin  ? judge_twin(seen)
                             : judge(arena, notice, recall);
    plan.copy = seen && !twin ? *seen : new_copy(notice, &plan.judgement);
    plan.copy.id = twin ? twin : notice->id;
    take_cover(&plan);

    if (!verdict_is_repeat(plan.judgement.verdict) && !seen)
        learn_from_notice(arena, &plan);
    return plan;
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
    return (struct cover){cover->copy, plan->cover_has_lapsed ? NULL : cover->found,
                          plan->cover_is_wished_away};
}

/* A repeat whose cover cannot be found is all there is of its text. */
static bool must_stand_in(const struct plan *plan, const struct cover *cover)
{
    enum cause folded = plan->copy.filing.folded;
    struct cover judged = as_judged(plan, cover);
    return plan->judgement.covered == CAUSE_REPEAT && (!folded || cause_is_wish(folded)) &&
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
    *(outcome->folder.name ? &wanted->folder : &wanted->fallback) = plan->folder.name;
    wanted->labels.flags = (outcome->seen ? FLAG_SEEN : 0) | (outcome->flag ? FLAG_FLAGGED : 0);
    if (policy->folding.keyword)
        wanted->labels.keywords = outcome->keywords;
    wanted->shares_name = copy_shares_name(&plan->copy, &plan->recall.siblings);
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

/* An alias that joined the two may have been removed. */
static bool is_of_other_thread(struct arena *arena, const struct plan *plan,
                               const struct copy *cover)
{
    return cover && plan->judgement.covered == CAUSE_OUTDATED &&
           strcmp(plan->thread_name,
                  config_thread_name(arena, plan->policy->config, &cover->key)) != 0;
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

void plan_rules(struct arena *arena, struct plan *plan, const enum match *answers,
                const struct cover *cover, bool cover_keeps)
{
    struct judgement *judgement = &plan->judgement;
    struct situation situation = situation_of(plan, answers);
    bool is_repeat = judgement->covered == CAUSE_REPEAT;
    if (is_repeat && cover->copy)
        ask_in_covers_stead(arena, plan, situation, cover->copy);
    situation.stands_in =
        must_stand_in(plan, cover) || (verdict_is_repeat(judgement->verdict) && !is_repeat);
    plan->outcome = rules_apply(arena, &situation);
    if (plan->notice->is_unreadable)
        refuse_to_hide(arena, plan);
    want_outcome(arena, plan, &situation);

    const struct outcome *outcome = &plan->outcome;
    plan->wanted.keeps_latest =
        (outcome->keep_latest || cover_keeps) && !is_of_other_thread(arena, plan, cover->copy);
    if (judgement->covered == CAUSE_OUTDATED && !plan->wanted.keeps_latest) {
        judgement->covered = CAUSE_NONE;
        judgement->cover = 0;
    }
    take_cover(plan);
    if (is_repeat && situation.stands_in)
        plan->copy.covered = CAUSE_NONE;
    /* A rule that names a folder for a repeat wants it shown, and one in doubt may. */
    if (is_repeat && (situation.stands_in || outcome->folder_by_rule || outcome->in_doubt))
        plan->wanted.covered = CAUSE_NONE;
    if (plan->wanted.wish)
        displace_only_earlier_wordings(judgement);
}

bool plan_needs_conversation(const struct plan *plan)
{
    return plan->outcome.keep_latest && !plan->wanted.wish && !plan->judgement.covered &&
           !verdict_is_repeat(plan->judgement.verdict) &&
           post_is_in_conversation(plan->notice->comment, plan->notice->event,
                                   plan->notice->extras.count);
}

void plan_keep(struct arena *arena, struct plan *plan, const struct copies *conversation)
{
    judge_keep_latest(arena, plan->notice, conversation, &plan->judgement);
    take_cover(plan);
}

/* Mail may have been in a folder of the reader's own since before the ledger first saw it. */
static bool is_ours_to_refile(struct arena *arena, const struct plan *plan, const char *folder)
{
    const struct config *config = plan->policy->config;
    struct situation situation = situation_of(plan, NULL);
    return folder_is_inbox(folder) || names_has(&config->watched, folder) ||
           rules_name_folder(arena, &situation, NULL, folder) ||
           template_names_folder(arena, &situation, config->folder, folder) ||
           template_names_folder(arena, &situation, plan->policy->fallback, folder);
}

/* Without the setting `refile`, mail that no rule files stays where it is. */
static void want_refiling(struct arena *arena, struct plan *plan, const char *folder)
{
    struct wanted *wanted = &plan->wanted;
    struct situation situation = situation_of(plan, NULL);
    if (plan->policy->is_unbidden && !is_ours_to_refile(arena, plan, folder))
        wanted->refile = false;
    else if (!wanted->folder &&
             rules_name_folder(arena, &situation, plan->recall.seen->rules, folder))
        wanted->folder = wanted->fallback;
}

void plan_settle(struct arena *arena, struct plan *plan, const struct found *found,
                 const struct cover *cover)
{
    struct copy *copy = &plan->copy;
    if (plan->policy->config->refile && plan->wanted.refile && plan->recall.seen)
        want_refiling(arena, plan, found->place.folder);
    struct cover judged = as_judged(plan, cover);
    plan->steps = settle(arena, &plan->policy->folding, &plan->wanted, copy, found, &judged);
    if (plan->steps.count)
        plan->steps.items[plan->steps.count - 1].is_twin = !plan->is_recordable;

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
    if (!plan_step(plan)->after.folded || !config->folded)
        return plan->folder;
    return (struct folder){config->folded, folder_host(arena, &config->spelling, config->folded)};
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
    const struct policy policy = {
        config, &(struct marks){0}, {config->folded}, .now = situation->now};
    struct plan plan = {&policy, situation->notice,
                        .mark = situation->muted      ? MARK_MUTE
                                : situation->followed ? MARK_FOLLOW
                                                      : MARK_NONE,
                        .recall = {.thread = *situation->thread},
                        .judgement = {situation->verdict}};
    plan.judgement.covered = verdict_is_repeat(situation->verdict) ? CAUSE_REPEAT : CAUSE_NONE;
    plan.copy = new_copy(plan.notice, &plan.judgement);

    const struct copy earlier = plan.copy;
    const struct found in_inbox = {{"INBOX", ""}, .undo_data = ""};
    const struct cover cover = {&earlier, &in_inbox};
    plan_rules(arena, &plan, situation->answers, &cover, false);
    plan_settle(arena, &plan, &(struct found){place_nowhere(), .undo_data = ""}, &cover);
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
