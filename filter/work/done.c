/* The command `done`. Where there is a `done_folder`, the mark is a mail in it, so that each of the
 * reader's devices knows. */
#include "apply.h"

#include <string.h>

#include "claim.h"
#include "finder.h"
#include "gitbox/base/complain.h"
#include "gitbox/rules/turn.h"

static bool is_waiting(struct session *session, const struct thread_key *key)
{
    struct thread thread = ledger_thread(session->ledger, session->arena, key, NEEDS_TIMELINE);
    return turn_of(session->arena, session->config, &thread).act;
}

static bool is_in(const struct message *message, const char *folder)
{
    return strcmp(message->found.place.folder, folder) == 0;
}

static const char *folder_to_return_to(const struct policy *policy, const struct filing *filing)
{
    const char *const known[] = {filing->origin, filing->place.folder};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (*known[i] && strcmp(known[i], policy->done_folder) != 0)
            return known[i];
    return "INBOX";
}

/* It is the reader's move, made for them. Mail that comes back to one of our folders is ours again.
 */
static void plan_move(struct job *job, struct steps *steps, const struct copy *copy,
                      const struct message *message, bool is_done)
{
    struct step step = step_begin(ACTION_REFILE, copy, &message->found);
    step.change.to =
        is_done ? job->policy.done_folder : folder_to_return_to(&job->policy, &copy->filing);
    step.after.place.folder = step.change.to;
    step.after.placed_by = is_done ? PLACED_BY_READER : PLACED_BY_UNKNOWN;
    step.after.origin = is_done ? message->found.place.folder : "";
    session_lock(job->session);
    if (!is_done && message->notice) {
        struct recall recall = ledger_recall(job->session->ledger, &job->arena, message->notice, 0);
        struct plan plan = plan_judge(&job->arena, &job->policy, message->notice, &recall, 0);
        if (plan_can_file_into(&job->arena, &plan, step.change.to))
            step.after.placed_by = PLACED_BY_US;
    }
    apply_plan(job, &job->arena, steps, &step);
    session_unlock(job->session);
}

/* The message that can mark a copy: one in sight, or else one that the reader has binned. */
static const struct message *message_of(struct finder *finder, const struct copy *copy)
{
    const struct policy *policy = &finder->job->policy;
    const struct message *best =
        finder_best(finder, copy, finder_ask_for_copy(finder, copy, SCOPE_MAILBOX));
    if (!best || (policy->mute_folder && is_in(best, policy->mute_folder)))
        return NULL;
    bool is_binned = best->found.role == ROLE_TRASH && !(best->found.labels.flags & FLAG_TRASHED) &&
                     !copy->standing;
    return is_binned || is_in_sight(&policy->folding, copy, &best->found) ? best : NULL;
}

/* Moves the latest mail that the folder does not cover yet. */
static void plan_done(struct finder *finder, const struct thread_key *key,
                      const struct copies *copies, struct steps *steps)
{
    struct job *job = finder->job;
    const struct copy *latest = NULL;
    struct thread thread = ledger_thread(job->session->ledger, &job->arena, key, 0);
    thread.done = 0;
    ARRAY_EACH (copy, copies)
        if (message_of(finder, copy) && !is_in(message_of(finder, copy), job->policy.done_folder) &&
            !thread_is_done_with(&thread, copy->serial, copy->date) &&
            (!latest || copy->date >= latest->date))
            latest = copy;
    if (latest)
        plan_move(job, steps, latest, message_of(finder, latest), true);
}

static void plan_undone(struct finder *finder, const struct copies *copies, struct steps *steps)
{
    ARRAY_EACH (copy, copies)
        ARRAY_EACH (message, &finder_ask_for_copy(finder, copy, SCOPE_MAILBOX)->found)
            if (is_in(message, finder->job->policy.done_folder))
                plan_move(finder->job, steps, copy, message, false);
}

static void move_mail(struct job *job, const struct thread_key *key, bool is_done)
{
    struct finder finder = {.job = job, .arena = &job->arena};
    struct copies copies = ledger_copies(job->session->ledger, &job->arena, key);
    struct steps steps = {0};
    ARRAY_EACH (copy, &copies)
        if (!copy->filing.folded || !is_done)
            finder_ask_for_copy(&finder, copy, SCOPE_MAILBOX)->wants_notice = !is_done;
    finder_search(&finder);
    finder.asks_no_more = true;
    if (is_done)
        plan_done(&finder, key, &copies, &steps);
    else
        plan_undone(&finder, &copies, &steps);
    apply_steps(job, &job->arena, &steps);
}

static void mark_by_folder(struct session *session, const struct thread_key *key, bool is_done)
{
    struct summary summary = {.arena = session->arena};
    struct job job;
    job_begin(&job, session, &summary, NULL);
    job.is_sweep = true;
    if (job.policy.done_folder && !session->store->cannot_move)
        move_mail(&job, key, is_done);
    job_end(&job);
    marking_read(session);
}

enum done_result done_mark(struct session *session, const struct thread_key *key, bool is_done)
{
    const struct config *config = session->config;
    struct ledger *ledger = session->ledger;
    struct thread thread = ledger_thread(ledger, session->arena, key, NEEDS_TIMELINE);
    if (!thread.timeline->acts.count)
        return DONE_UNKNOWN;
    bool waited = is_waiting(session, key);
    bool by_folder = config->done_folder && session->store;
    if (by_folder && claim_is_copying(session))
        return DONE_BUSY;
    if (by_folder)
        mark_by_folder(session, key, is_done);
    bool is_left = is_done && (!by_folder || is_waiting(session, key));
    if (is_left && waited && config->done_folder && config->imap)
        complain("the latest mail of %s could not be moved to %s, so only this computer knows",
                 thread_name(session->arena, key), config->done_folder);
    session_lock(session);
    if (!is_done)
        ledger_set_done(ledger, key, 0, 0);
    else if (is_left)
        ledger_set_done(ledger, key, ledger_next_serial(ledger), thread.last_date);
    bool waits = is_waiting(session, key);
    if (waits != waited && config->refile && (config->needs & NEEDS_TIMELINE))
        due_add_thread(ledger, key, TAKER_DELIVERY);
    if (!session_unlock(session))
        return DONE_UNKNOWN;
    return waits ? DONE_RENEWED : waited ? DONE_ENDED : DONE_IDLE;
}

int done_count_news(struct session *session, const struct thread_key *key, int64_t serial)
{
    struct copies copies = ledger_copies(session->ledger, session->arena, key);
    int count = 0;
    ARRAY_EACH (copy, &copies)
        count += copy->serial >= serial && !copy->standing;
    return copies.count && copies.items->serial < serial ? count : 0;
}
