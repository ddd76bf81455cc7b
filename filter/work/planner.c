#include "driver.h"

#include <string.h>
#include <unistd.h>

#include "gitbox/base/digest.h"
#include "gitbox/ledger/doubts.h"

/* Only its timeline tells an opening from a reopening, and a thread that opens has next to none. */
static unsigned needs_of(const struct config *config, const struct notice *notice)
{
    bool may_reopen = notice->event == EVENT_OPENED && (config->needs & NEEDS_THREAD);
    return config->needs | (may_reopen ? NEEDS_TIMELINE_ONCE : 0U);
}

struct recall planner_recall(struct driver *driver, struct arena *arena, struct message *message,
                             bool for_rules)
{
    const struct policy *policy = &driver->job->policy;
    struct ledger *ledger = driver->job->session->ledger;
    struct thread_key key = ledger_resolve_key(ledger, arena, &message->notice->key);
    if (strcmp(key.repo, message->notice->key.repo) != 0) {
        struct notice *parted = arena_alloc(driver->arena, sizeof *parted);
        *parted = *message->notice;
        parted->key.repo = arena_copy(driver->arena, key.repo);
        message->notice = parted;
    }
    unsigned needs = for_rules || policy->refiles ? needs_of(policy->config, message->notice) : 0;
    struct recall recall = ledger_recall(ledger, arena, message->notice, needs);
    if (recall.seen && finding_revives(recall.seen, &message->found) &&
        message->occasion != OCCASION_LEARN && message->occasion != OCCASION_STORED &&
        !driver->only_asks && !driver->only_reads) {
        ledger_withdraw(ledger, message->notice);
        recall = ledger_recall(ledger, arena, message->notice, needs);
    }
    return recall;
}

bool planner_believes(struct driver *driver, struct arena *arena, struct message *message,
                      struct recall *recall)
{
    struct job *job = driver->job;
    struct ledger *ledger = job->session->ledger;
    const struct notice *notice = message->notice;
    message->doubt = (struct doubt){0};
    if (recall->seen)
        return true;
    enum doubt_cause before =
        job->session->host_waits ? DOUBT_NONE : doubts_cause(ledger, notice->id);
    if (before == DOUBT_JUNK && finding_is_put_away(&job->policy, &message->found)) {
        message->doubt.cause = DOUBT_JUNK;
    } else if (doubt_applies_to(notice)) {
        struct route_history history = record_route_of(job, notice);
        message->doubt = doubt_judge(driver->arena, job->policy.config, notice, &message->route,
                                     &history, before ? before : message->headers.doubted);
    }
    message->doubt.before = before;
    if (!message->doubt.cause && !driver->only_asks && !driver->only_reads &&
        ledger_part_threads(ledger, notice))
        *recall = planner_recall(driver, arena, message, true);
    return !message->doubt.cause;
}

/* A second file of one message needs a name of its own. */
static uint64_t name_twin(uint64_t id)
{
    static int64_t count;
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    const int64_t unique[] = {now.tv_sec, now.tv_nsec, getpid(), ++count};
    return digest_add(id, (struct span){.data = (const char *)unique, .len = sizeof unique});
}

/* Sets `*is_seen` if any of the last mail that a host was given has turned up in the store. */
static bool find_hosts_mail(struct driver *driver, struct arena *arena, bool *is_seen)
{
    struct copies copies = ledger_last_for_host(driver->job->session->ledger, arena);
    bool is_answered = true;
    ARRAY_EACH (copy, &copies) {
        const struct copy_lookup *asked = finder_ask_for_copy(&driver->finder, copy, SCOPE_MAILBOX);
        is_answered &= asked->is_answered;
        *is_seen |= asked->found.count > 0;
    }
    return is_answered;
}

/* Sets `cover->found`, and with it what else is known of the message. */
static bool find_copy(struct driver *driver, struct arena *arena, struct cover *cover, bool *failed)
{
    const struct job *job = driver->job;
    const struct copy_lookup *asked =
        finder_ask_for_copy(&driver->finder, cover->copy, SCOPE_MAILBOX);
    const struct message *best = finder_best(&driver->finder, cover->copy, asked);
    *failed = asked->failed && !best;
    if (best) {
        cover->found = &best->found;
        cover->notice = best->notice;
        cover->answers = best->answers;
        cover->is_kept = best->is_kept;
    }
    if (best || !asked->is_answered || !job->for_host)
        return asked->is_answered;
    bool sees_hosts_mail = false;
    if (!find_hosts_mail(driver, arena, &sees_hosts_mail))
        return false;
    cover->is_assumed = finding_must_assume(cover->copy, job->session->store, sees_hosts_mail);
    if (cover->is_assumed) {
        struct found *found = arena_alloc(arena, sizeof *found);
        *found = finding_as_recorded(job->policy.config, &cover->copy->filing);
        cover->found = found;
    }
    return true;
}

static bool find_cover(struct driver *driver, struct arena *arena, struct message *message,
                       const struct plan *plan, struct cover *cover)
{
    bool failed = false;
    if (!cover->copy)
        cover->copy = finder_cover(&driver->finder, arena, &plan->copy);
    if (!cover->found && plan_needs_cover(plan, cover) && !find_copy(driver, arena, cover, &failed))
        return false;
    if (failed && plan->is_stored)
        message->state = MESSAGE_FAILED;
    return true;
}

bool planner_rules(struct driver *driver, struct arena *arena, struct message *message,
                   struct plan *plan, struct cover *cover)
{
    /* Of a plan that is only to show what it needs, the cover is the likely part. */
    if (!find_cover(driver, arena, message, plan, cover) || driver->only_asks)
        return false;
    plan_rules(arena, plan, message->answers, cover);
    message->is_kept = plan->outcome.keep_latest;
    if (!plan->copy.standing && !verdict_is_repeat(plan->copy.verdict))
        *cover = (struct cover){0};
    if (plan_needs_conversation(plan) && !driver->job->on_trial) {
        struct copies conversation =
            ledger_conversation(driver->job->session->ledger, arena, &plan->copy);
        finder_foresee_folds(&driver->finder, &conversation);
        plan_keep(arena, plan, &conversation);
    }
    return true;
}

bool planner_settle(struct driver *driver, struct arena *arena, struct message *message,
                    struct plan *plan, struct cover *cover)
{
    const struct job *job = driver->job;
    struct wanted *wanted = &plan->wanted;
    if (!find_cover(driver, arena, message, plan, cover))
        return false;
    const struct session for_names = {.config = job->policy.config,
                                      .store = job->for_host ? NULL : job->session->store};
    wanted->folder = session_folder(arena, &for_names, wanted->folder);
    wanted->fallback = session_folder(arena, &for_names, wanted->fallback);
    plan_settle(arena, plan, &message->found, cover);
    return true;
}

static bool tell_arrival(struct driver *driver, struct arena *arena, const struct message *message,
                         const struct copy *seen, enum arrival *arrival)
{
    struct cover stored = {.copy = seen};
    enum placed_by placed_by = seen->filing.placed_by;
    /* The host may have failed to store it, and be trying again. */
    if (driver->job->for_host && !driver->only_reads &&
        (placed_by == PLACED_BY_HOST || placed_by == PLACED_BY_DELIVERY))
        return true;
    if (!find_copy(driver, arena, &stored, &(bool){false}))
        return false;
    const struct message *best = finder_best(
        &driver->finder, seen, finder_ask_for_copy(&driver->finder, seen, SCOPE_MAILBOX));
    *arrival = finding_arrival(seen, stored.found,
                               best && message->body.digest &&
                                   body_prints_equal(&message->body, &best->body));
    return true;
}

static bool plan_arrival(struct driver *driver, struct arena *arena, struct message *message,
                         struct plan *plan, struct cover *cover)
{
    struct ledger *ledger = driver->job->session->ledger;
    struct recall recall = planner_recall(driver, arena, message, true);
    enum arrival arrival = ARRIVAL_FIRST;
    *cover = (struct cover){0};
    if (!planner_believes(driver, arena, message, &recall))
        return true;
    if (recall.seen && message->occasion == OCCASION_ARRIVAL &&
        !tell_arrival(driver, arena, message, recall.seen, &arrival))
        return false;
    bool remembers = ledger_ok(ledger);
    *plan = plan_judge(arena, &driver->job->policy, message->notice, remembers ? &recall : NULL,
                       remembers && arrival == ARRIVAL_TWIN ? name_twin(message->notice->id) : 0);
    if (arrival == ARRIVAL_RETRY) {
        message->state = driver->only_asks ? message->state : MESSAGE_THERE_ALREADY;
        return true;
    }
    plan->copy.filing = filing_none();
    return planner_rules(driver, arena, message, plan, cover) &&
           planner_settle(driver, arena, message, plan, cover);
}

bool planner_plan_arrival(struct driver *driver, struct arena *arena, struct message *message,
                          struct plan *plan, struct cover *cover)
{
    struct ledger *ledger = driver->job->session->ledger;
    bool had_ledger = ledger_ok(ledger);
    bool is_planned = plan_arrival(driver, arena, message, plan, cover);
    return had_ledger && !ledger_ok(ledger) ? plan_arrival(driver, arena, message, plan, cover)
                                            : is_planned;
}
