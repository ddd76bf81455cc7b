#include "driver.h"

#include <string.h>

#include "gitbox/base/complain.h"
#include "gitbox/base/digest.h"
#include "gitbox/ledger/doubts.h"

static const char *repo_of(const struct job *job, const struct notice *notice)
{
    return config_canonical_repo(job->policy.config, &notice->key);
}

struct route_history record_route_of(struct job *job, const struct notice *notice)
{
    const char *repo = repo_of(job, notice);
    const struct route_history *own = table_get(&job->routes, digest_of(span_of(repo)));
    return own ? *own : doubts_history(job->session->ledger, repo);
}

static void record_route(struct job *job, const struct message *message)
{
    const struct doubt *doubt = &message->doubt;
    const char *repo = repo_of(job, message->notice);
    if (job->is_archive) {
        uint64_t key = digest_of(span_of(repo));
        if (!table_get(&job->routes, key))
            table_set(&job->routes, key, arena_alloc(&job->arena, sizeof doubt->history));
        *(struct route_history *)table_get(&job->routes, key) = doubt->history;
        return;
    }
    if (!doubt->changes_history)
        return;
    /* A file that we have named may be from an archive. No sender can choose a file's name. */
    struct arena arena = {0};
    bool is_ours = strstr(message->found.place.key, copy_name(&arena, message->notice->id));
    arena_free(&arena);
    if (!is_ours)
        doubts_set_history(job->session->ledger, repo, &doubt->history);
}

void record_withdrawal(struct job *job, const struct notice *notice)
{
    struct ledger *ledger = job->session->ledger;
    struct route_history history = doubt_withdraw(doubts_history(ledger, repo_of(job, notice)));
    doubts_set_history(ledger, repo_of(job, notice), &history);
}

/* A forger chooses the Date, but not the time of arrival. */
static time_t arrival_of(const struct job *job, const struct message *message)
{
    if (job->is_archive)
        return message->notice->date;
    return message->found.arrival ? message->found.arrival : job->policy.now;
}

void record_doubt(struct job *job, const struct message *message)
{
    struct ledger *ledger = job->session->ledger;
    const struct doubt *doubt = &message->doubt;
    const struct found *found = &message->found;
    if (doubt->cause)
        doubts_add(ledger, message->notice->id, doubt->cause, arrival_of(job, message),
                   doubt->cause == DOUBT_JUNK || found_is_discarded(found));
    else if (doubt->before)
        doubts_remove(ledger, message->notice->id);
    if (!doubt->cause && doubt->history.notices)
        record_route(job, message);
}

static void update_copy(struct ledger *ledger, const struct copy *copy, const struct copy *was)
{
    if (copy->standing != was->standing || copy->cover != was->cover)
        ledger_cover(ledger, copy->id, copy->standing, copy->cover);
    if (strcmp(copy->tags, was->tags) != 0 || strcmp(copy->rules, was->rules) != 0)
        ledger_note_rules(ledger, copy);
}

void record_plan(struct job *job, const struct plan *plan)
{
    struct ledger *ledger = job->session->ledger;
    const struct judgement *judgement = &plan->judgement;
    const struct copy *copy = &plan->copy;
    ARRAY_EACH (trial, &plan->outcome.trials)
        if (trial->result == TRIAL_GAVE_UP)
            complain("rule \"%s\" is skipped, and no later rule hides this mail: its `%s` pattern "
                     "hit the match limit",
                     trial->rule, trial->condition);
    if (!plan->is_recordable)
        return;

    if (plan->recall.seen)
        update_copy(ledger, copy, plan->recall.seen);
    else
        ledger_add_copy(ledger, plan->notice, copy);
    if (plan->changes_thread)
        due_add_thread(ledger, &plan->notice->key, job->taker);
    if (judgement->confirms)
        ledger_confirm(
            ledger, judgement->earlier->id,
            (struct dating){.date = plan->notice->date, .claimed = plan->notice->claimed});
    ARRAY_EACH (displacement, &judgement->displaced) {
        ledger_cover(ledger, displacement->copy->id, displacement->cause,
                     judgement->cover ? judgement->cover : copy->id);
        if (!plan->wanted.wish)
            due_add(ledger, displacement->copy->id, REACH_COVER, job->taker);
    }
}

void record_message(struct job *job, const struct message *message, const struct plan *plan)
{
    record_plan(job, plan);
    record_doubt(job, message);
    /* What is learned counts as older than any `done`. Mail that was merely held up does not. */
    if (plan->is_recordable && !plan->recall.seen && !verdict_is_repeat(plan->copy.verdict) &&
        arrival_of(job, message) < plan->recall.thread.done_until)
        ledger_learn(job->session->ledger, plan->notice);
}
