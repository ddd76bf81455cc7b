#include "work/pipeline.h"

#include <inttypes.h>
#include <string.h>

#include "base/complain.h"
#include "base/digest.h"

struct recognition pipeline_recognise(struct arena *arena, const struct session *session,
                                      struct spool *message, time_t now)
{
    struct recognition result = notice_recognise(arena, message, session->config->sources, now);
    if (result.past_limit)
        complain("a message is treated as ordinary mail: %s", result.why_not);
    if (!result.notice)
        return result;
    struct mail mail = mail_split(buf_span(&message->head));
    if (!config_trusts(arena, session->config, &mail))
        return (struct recognition){.why_not = "it does not meet `trust`"};
    return result;
}

static struct copy new_copy(const struct notice *notice, const struct judgement *judgement)
{
    struct copy copy = {
        .id = notice->id,
        .source = notice->source,
        .post = notice->post,
        .message_id = notice->message_id,
        .date = notice->date,
        .confirmed = notice->date,
        .text_digest = notice->text_digest,
        .extras_digest = notice->extras_digest,
        .words_digest = digest_of(notice->words),
        .words_length = notice->words.len,
        .verdict = judgement->verdict,
        .ground = judgement->ground,
        .revision = judgement->revision,
        .supersedes = "",
        .standing = judgement->standing,
        .cover = judgement->cover,
        .folder = "",
        .base = "",
        .tags = "",
        .rules = "",
    };
    return copy;
}

static unsigned wanted_by(const struct config *config)
{
    return (config->needs_facts ? RECALL_FACTS : 0U) |
           (config->needs_reports ? RECALL_REPORTS : 0U);
}

struct plan pipeline_judge(struct arena *arena, struct session *session,
                           const struct notice *notice, enum occasion occasion)
{
    struct thread_key key = session_thread_key(arena, session, notice->repo, notice->number);
    struct plan plan = {notice, session_thread_name(arena, session, notice->repo, notice->number)};
    plan.recall = ledger_recall(session->ledger, arena, &key, notice, wanted_by(session->config));
    const struct copy *seen = plan.recall.seen;

    if (!ledger_ok(session->ledger)) {
        plan.recall = (struct recall){.thread = thread_unknown()};
        plan.judgement = (struct judgement){VERDICT_NEW, GROUND_NO_LEDGER};
        plan.copy = new_copy(notice, &plan.judgement);
    } else if (seen && seen->finished && occasion == OCCASION_ARRIVAL) {
        /* A second file of one message needs a name of its own. */
        plan.judgement = judge_resent(seen);
        plan.copy = new_copy(notice, &plan.judgement);
        plan.copy.id = digest_add(notice->id, span_of(mailfile_unique_base(arena)));
    } else {
        plan.judgement = judge(arena, notice, &plan.recall);
        plan.copy = seen ? *seen : new_copy(notice, &plan.judgement);
        plan.is_recordable = true;
    }

    if (!verdict_is_repeat(plan.judgement.verdict) && !plan.recall.seen) {
        struct thread told = thread_of_notice(arena, notice);
        thread_merge(arena, &plan.recall.thread, &told);
    }
    return plan;
}

static enum cause cause_to_fold(const struct session *session, const struct plan *plan)
{
    const struct copy *seen = plan->recall.seen;
    enum verdict verdict = plan->judgement.verdict;
    if (verdict_is_repeat(verdict) && !plan->outcome.folder_by_rule)
        return CAUSE_REPEAT;
    if (plan->outcome.fold ||
        (plan->outcome.folder.name && session_is_folded_dir(session, plan->outcome.folder.dir)))
        return CAUSE_RULE;
    if (plan->mark == MARK_MUTE && !rules_person_mentions_me(session->config, plan->notice))
        return CAUSE_MUTED;
    if (plan->judgement.standing == CAUSE_OUTDATED)
        return CAUSE_OUTDATED;
    /* It has come again after its retirement. */
    if (plan->is_recordable && seen && copy_is_displaced(seen) && seen->folded == seen->standing)
        return seen->folded;
    return CAUSE_NONE;
}

static void choose_place(struct arena *arena, const struct session *session, struct plan *plan)
{
    const struct config *config = session->config;
    const struct outcome *outcome = &plan->outcome;
    bool in_place = plan->folded && !config->folded.name;
    plan->folder = plan->folded && !in_place ? config->folded : outcome->folder;
    if (plan->folder.name && !*plan->folder.dir)
        plan->folder.dir = session->maildir.inbox;

    plan->labels.flags =
        (outcome->seen || plan->folded ? FLAG_SEEN : 0) | (outcome->flag ? FLAG_FLAGGED : 0);
    names_add_all(arena, &plan->tags, &outcome->tags);
    if (in_place)
        names_add_once(arena, &plan->tags, "folded");
    if (config->keywords)
        names_add_all(arena, &plan->labels.keywords, &outcome->keywords);
    if (config->keywords && in_place)
        names_add_once(arena, &plan->labels.keywords, "folded");
}

static void update_copy(struct arena *arena, struct plan *plan)
{
    struct copy *copy = &plan->copy;
    struct names rules = outcome_rules(arena, &plan->outcome);
    copy->standing = plan->judgement.standing;
    copy->cover = plan->judgement.cover;
    copy->tags = names_join(arena, &plan->outcome.tags, " ");
    copy->rules = names_join(arena, &rules, ", ");
    /* A header can name only one: mutt marks neither of two. */
    ARRAY_EACH (displacement, &plan->judgement.displaced)
        if (!*copy->supersedes || displacement->copy == plan->judgement.earlier)
            copy->supersedes = displacement->copy->message_id;
}

void pipeline_apply_rules(struct arena *arena, const struct session *session, struct plan *plan,
                          const char *fallback)
{
    const struct notice *notice = plan->notice;
    plan->mark = marks_find(&session->marks, session->config, notice->repo, notice->number);
    const struct situation situation = {session->config,           notice,
                                        &plan->recall.thread,      plan->judgement.verdict,
                                        plan->mark == MARK_FOLLOW, time(NULL)};
    plan->outcome = rules_apply(arena, &situation);
    ARRAY_EACH (trial, &plan->outcome.trials)
        if (trial->result == TRIAL_GAVE_UP)
            complain("rule \"%s\" is skipped: its `%s` pattern hit PCRE2's match limit",
                     trial->rule, trial->condition);
    if (!plan->outcome.folder.name && fallback)
        plan->outcome.folder = rules_folder(arena, &situation, fallback);
    if (plan->outcome.keep_latest)
        judge_keep_latest(arena, notice, &plan->recall, &plan->judgement);

    plan->folded = cause_to_fold(session, plan);
    /* Mail that is out of sight can stand for no other. */
    if (plan->folded && !plan->judgement.cover)
        plan->judgement.displaced.count = 0;
    choose_place(arena, session, plan);
    update_copy(arena, plan);
}

void plan_place(struct arena *arena, const struct session *session, struct plan *plan,
                const struct mailfile *file)
{
    bool as_planned = plan->folder.name && strcmp(plan->folder.dir, file->dir) == 0;
    if (!as_planned) {
        plan->folder = session_folder(arena, session, file->dir);
        plan->folded = session_is_folded_dir(session, file->dir) ? CAUSE_FOUND_FOLDED : CAUSE_NONE;
    }
    plan->copy.folded = plan->folded;
    plan->copy.folder = plan->folder.host;
    plan->copy.dir = file->dir;
    plan->copy.base = mailfile_base(arena, file->name);
    plan->copy.letters = mailfile_letters(file->name);
}

const char *plan_base(struct arena *arena, const struct plan *plan)
{
    /* Dovecot and mbsync order new files by the number in front. */
    return arena_printf(arena, "%" PRId64 ".G%s.gitbox", (int64_t)plan->notice->stated_date,
                        copy_name(arena, plan->copy.id));
}

/* The first try may have ended before its retirements, or this file may itself be due for one. */
static void renew_pending(struct arena *arena, struct ledger *ledger, const struct copy *copy)
{
    struct copies displaced = ledger_displaced_by(ledger, arena, copy->id);
    ARRAY_EACH (other, &displaced)
        ledger_add_pending(ledger, other->id);
    if (copy_is_displaced(copy))
        ledger_add_pending(ledger, copy->id);
}

void pipeline_record(struct arena *arena, struct session *session, const struct plan *plan,
                     bool retire)
{
    struct ledger *ledger = session->ledger;
    const struct judgement *judgement = &plan->judgement;
    if (!plan->is_recordable)
        return;
    if (plan->recall.seen)
        ledger_update_copy(ledger, &plan->copy);
    else
        ledger_add_copy(ledger, plan->notice, &plan->copy);
    if (plan->recall.seen && retire)
        renew_pending(arena, ledger, &plan->copy);
    if (judgement->confirms)
        ledger_confirm(ledger, judgement->earlier->id, plan->notice->date);

    ARRAY_EACH (displacement, &judgement->displaced) {
        ledger_displace(ledger, displacement->copy->id, displacement->cause,
                        judgement->cover ? judgement->cover : plan->copy.id);
        if (retire)
            ledger_add_pending(ledger, displacement->copy->id);
    }
}
