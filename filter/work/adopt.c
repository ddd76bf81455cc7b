/* Admitting a message that is in the mailbox already: judging it if the ledger lacks it, or tying
 * the ledger's copy to it if a host, a client or mbsync has stored, moved or renamed that. */
#include "driver.h"

#include "gitbox/decide/others.h"
#include "gitbox/ledger/notes.h"

static void withdraw(struct job *job, struct message *message)
{
    struct ledger *ledger = job->session->ledger;
    bool was_known = ledger_withdraw(ledger, message->notice);
    if (was_known && doubt_applies_to(message->notice))
        record_withdrawal(job, message->notice);
    if (was_known && job->policy.config->refile)
        due_add_thread(ledger, &message->notice->key, job->taker);
    message->doubt = (struct doubt){.cause = DOUBT_JUNK};
    record_doubt(job, message);
}

/* Mail that is folded already when this ledger first lists the mailbox was folded under another.
 * Later, the reader may have folded it by hand. */
static void note_other_ledger(const struct job *job, const struct filing *filing)
{
    struct ledger *ledger = job->session->ledger;
    if (job->policy.rebuilds || (filing->folded && !notes_have_places(ledger)))
        notes_set_unless_there(ledger, NOTE_OTHER_LEDGER, "yes");
}

static void take_as_copy(struct driver *driver, struct arena *arena, struct message *message,
                         const struct recall *recall)
{
    struct job *job = driver->job;
    const struct copy *seen = recall->seen;
    struct plan plan =
        plan_judge_found(arena, &job->policy, message->notice, recall, &message->found);
    struct filing *filing = &plan.copy.filing;
    const struct filing was = message->relation == RELATION_SUCCESSOR
                                  ? filing_none()
                                  : others_filing_before(arena, &plan, &message->found);
    *filing = finding_filing(arena, &job->policy, &was, &message->found, &message->headers);
    filing->is_undone &= !job->policy.redoes;
    record_message(job, message, &plan);
    if (!seen)
        note_other_ledger(job, filing);
    else if (!filing_equal(filing, &seen->filing))
        ledger_file(job->session->ledger, seen->id, filing);

    message->is_recorded = !seen;
    message->is_folded =
        copy_is_settled(&plan.copy) && filing->folded && job->policy.config->folded;
    finder_note_copy(&driver->finder, message, &message->found);
    if (plan_is_in_readers_folder(arena, &plan, &message->found))
        summary_count(job->summary, &job->summary->spared, message->found.place.folder, 1);
    if (!message->is_folded)
        job_keep(job, message);
}

bool adopt_message(struct driver *driver, struct arena *arena, struct message *message)
{
    struct job *job = driver->job;
    struct recall recall = planner_recall(driver, arena, message, false);
    const struct copy *seen = recall.seen;
    const struct found *recorded = NULL;
    if (seen && !place_equal(&seen->filing.place, &message->found.place)) {
        const struct copy_lookup *asked = finder_ask_for_copy(&driver->finder, seen, SCOPE_KEY);
        if (!asked->is_answered)
            return false;
        if (asked->failed) {
            message->state = MESSAGE_FAILED;
            return true;
        }
        recorded = asked->found.count ? &asked->found.items->found : NULL;
    }
    if (driver->only_asks || !ledger_ok(job->session->ledger))
        return true;
    message->relation = finding_relation(arena, &job->policy, seen, &message->found, recorded);
    if (message->relation == RELATION_WITHDRAWN)
        withdraw(job, message);
    else if (!planner_believes(driver, arena, message, &recall))
        record_doubt(job, message);
    else if (message->relation == RELATION_COPY || message->relation == RELATION_SUCCESSOR)
        take_as_copy(driver, arena, message, &recall);
    return true;
}
