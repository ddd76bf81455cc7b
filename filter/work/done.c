/* The command `done`. Where there is a `done_folder`, the mark is a mail in it, so that each of the
 * reader's devices knows. */
#include "apply.h"

#include <string.h>

#include "finder.h"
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

/* It is the reader's move, made for them. */
static void plan_move(struct job *job, struct steps *steps, const struct copy *copy,
                      const struct found *found, bool is_done)
{
    struct step step = step_begin(ACTION_REFILE, copy, found);
    step.change.to =
        is_done ? job->policy.done_folder : folder_to_return_to(&job->policy, &copy->filing);
    step.after.place.folder = step.change.to;
    step.after.placed_by = is_done ? PLACED_BY_READER : PLACED_BY_UNKNOWN;
    step.after.origin = is_done ? found->place.folder : "";
    session_lock(job->session);
    apply_plan(job, &job->arena, steps, &step);
    session_unlock(job->session);
}

/* Moves the thread's latest mail that is in sight to the folder, or all of its mail out of there.
 */
static void move_mail(struct job *job, const struct thread_key *key, bool is_done)
{
    struct finder finder = {.job = job, .arena = &job->arena};
    struct copies copies = ledger_copies(job->session->ledger, &job->arena, key);
    struct steps steps = {0};
    const struct copy *latest = NULL;
    const struct message *of_latest = NULL;
    ARRAY_EACH (copy, &copies)
        if (!copy->filing.folded || !is_done)
            finder_ask_for_copy(&finder, copy, SCOPE_MAILBOX);
    finder_search(&finder);
    finder.asks_no_more = true;
    ARRAY_EACH (copy, &copies) {
        const struct copy_lookup *asked = finder_ask_for_copy(&finder, copy, SCOPE_MAILBOX);
        ARRAY_EACH (message, &asked->found) {
            if (!is_done && is_in(message, job->policy.done_folder))
                plan_move(job, &steps, copy, &message->found, false);
            if (is_in_sight(&job->policy.folding, copy, &message->found) &&
                !is_in(message, job->policy.mute_folder ? job->policy.mute_folder : "") &&
                (!latest || copy->date >= latest->date)) {
                latest = copy;
                of_latest = message;
            }
        }
    }
    if (is_done && latest && !is_in(of_latest, job->policy.done_folder))
        plan_move(job, &steps, latest, &of_latest->found, true);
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
    if (by_folder)
        mark_by_folder(session, key, is_done);
    session_lock(session);
    if (!is_done)
        ledger_set_done(ledger, key, 0, 0);
    else if (!by_folder || is_waiting(session, key))
        ledger_set_done(ledger, key, ledger_next_serial(ledger), thread.last_date);
    bool waits = is_waiting(session, key);
    if (waits != waited && config->refile && (config->needs & NEEDS_TIMELINE))
        due_add_thread(ledger, key, TAKER_DELIVERY);
    if (!session_unlock(session))
        return DONE_UNKNOWN;
    return waits ? DONE_RENEWED : waited ? DONE_ENDED : DONE_IDLE;
}
