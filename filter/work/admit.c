/* Under the ledger's lock each new message is planned, put and recorded; then all are synced; and
 * only then is the ledger committed. */
#include "driver.h"

#include <string.h>

#include "apply.h"
#include "gitbox/base/complain.h"
#include "gitbox/ledger/journal.h"
#include "gitbox/ledger/notes.h"

/* Several failures in a row are the disk's fault, not the messages'. */
enum { MAX_FAILURES_IN_A_ROW = 5 };

struct admission {
    bool singly; /* each message is synced as it is put, so that its failure is its own */
    int failures_in_a_row;
};

static bool put_in(struct driver *driver, struct new_message *stored, const char *folder)
{
    const struct admission *admission = driver->context;
    struct store *store = driver->job->session->store;
    stored->folder = folder;
    return store->ops->put(store, driver->arena, stored) &&
           (!admission->singly || store->ops->sync(store));
}

static bool put(struct driver *driver, struct message *message, const char *folder,
                struct labels labels)
{
    struct admission *admission = driver->context;
    struct new_message *stored = &message->stored;
    uint64_t brought = message->found.labels.flags;
    if (stored->is_stored || driver->job->for_host)
        return true; /* the first: by a batch that failed further on */
    stored->labels = labels_copy(driver->arena, &labels);
    stored->labels.flags |= brought;
    bool ok = put_in(driver, stored, arena_copy(driver->arena, folder));
    if (!ok && !folder_is_inbox(folder) && !message->is_discarded) {
        complain("trying the inbox instead of %s", folder);
        stored->labels.flags = (stored->labels.flags & ~FLAG_SEEN) | brought;
        ok = put_in(driver, stored, "INBOX");
    }
    admission->failures_in_a_row = ok ? 0 : admission->failures_in_a_row + 1;
    driver->gives_up = admission->failures_in_a_row >= MAX_FAILURES_IN_A_ROW;
    message->state = ok ? message->state : MESSAGE_FAILED;
    return ok;
}

static void put_ordinary(struct driver *driver, struct message *message)
{
    const char *folder = message->found.place.folder;
    if (driver->job->notices_only)
        message->state = MESSAGE_REFUSED;
    else
        put(driver, message, *folder ? folder : "INBOX", (struct labels){0});
}

/* The first try may have ended before its retirements, or this copy may itself be due for one. */
static void renew_due(struct job *job, struct arena *arena, const struct copy *copy)
{
    struct ledger *ledger = job->session->ledger;
    struct copies due = {0};
    if (!copy->standing)
        due = ledger_unretired(ledger, arena, copy);
    else if (copy_is_displaced(copy) && !copy->filing.folded)
        *ARRAY_PUSH(arena, &due) = *copy;
    ARRAY_EACH (other, &due)
        due_add(ledger, other->id, REACH_COVER, job->taker);
}

static void record(struct job *job, struct arena *arena, struct message *message,
                   const struct plan *plan)
{
    record_message(job, message, plan);
    message->is_recorded = plan->is_recordable;
    if (plan->is_recordable && plan->recall.seen) {
        ledger_file(job->session->ledger, plan->copy.id, &plan->copy.filing);
        renew_due(job, arena, &plan->copy);
    }
}

static void hand_to_host(struct driver *driver, struct arena *arena, struct message *message,
                         struct plan *plan, const struct cover *cover)
{
    struct job *job = driver->job;
    plan->copy.filing.placed_by = PLACED_BY_HOST;
    plan->copy.filing.place.key = "";
    record(job, arena, message, plan);
    if (plan->is_recordable && copy_lies_under_cover(&plan->copy) && cover->is_assumed)
        due_add(job->session->ledger, plan->copy.id, REACH_CHECK, job->taker);
    if (job->policy.config->log)
        message->log_line = headers_log_line(driver->arena, plan, plan_folder(arena, plan).name);
}

static void store_notice(struct driver *driver, struct arena *arena, struct message *message,
                         struct plan *plan)
{
    struct job *job = driver->job;
    const struct change *change = &plan_step(plan)->change;
    struct filing *filing = &plan->copy.filing;
    message->stored.stamp = copy_name(driver->arena, plan->copy.id);
    message->stored.date = plan->notice->stated_date;
    if (!put(driver, message, change->to, change->add))
        return;
    filing->place = message->stored.place;
    if (strcmp(filing->place.folder, change->to) != 0) {
        filing->folded = CAUSE_NONE;
        filing->given.flags &= ~FLAG_SEEN;
        filing->by_rule = false;
    }
    /* Until its retirements are done too, a retry is no twin. */
    message->is_unfinished =
        job->session->host_waits && plan->is_recordable &&
        (plan->judgement.displaced.count || plan->recall.seen || plan->changes_thread);
    filing->placed_by = message->is_unfinished ? PLACED_BY_DELIVERY : filing->placed_by;
    record(job, arena, message, plan);

    message->is_folded = filing->folded;
    if (job->policy.config->log && !job->session->store->is_dry_run)
        message->log_line = headers_log_line(driver->arena, plan, filing->place.folder);
    if (message->is_recorded) {
        originals_note(job->session->ledger, plan_step(plan));
        struct found found = finding_as_recorded(job->policy.config, filing);
        found.labels = message->stored.labels;
        finder_note_copy(&driver->finder, message, &found);
        job_keep(job, message);
    }
    if (plan->steps.count > 1)
        apply_plan(job, driver->arena, &driver->steps, plan->steps.items);
}

static bool take_arrival(struct driver *driver, struct arena *arena, struct message *message)
{
    struct plan plan;
    struct cover cover;
    if (!planner_plan_arrival(driver, arena, message, &plan, &cover) || driver->only_asks)
        return false;
    if (message->doubt.cause) {
        record_doubt(driver->job, message);
        message->stored.headers = headers_of_doubt(driver->arena, &message->doubt);
        put_ordinary(driver, message);
    } else if (message->state == MESSAGE_THERE_ALREADY) {
        message->is_unfinished = true;
        record(driver->job, arena, message, &plan);
    } else {
        message->stored.headers = arena_copy(driver->arena, headers_of_plan(arena, &plan));
        plan.copy.filing = plan_step(&plan)->after;
        if (driver->job->for_host)
            hand_to_host(driver, arena, message, &plan, &cover);
        else
            store_notice(driver, arena, message, &plan);
    }
    return true;
}

/* No copy is recorded: mail must never be folded in favour of one that is not there. */
static void learn(struct driver *driver, struct arena *arena, struct message *message)
{
    struct recall recall = planner_recall(driver, arena, message, false);
    if (planner_believes(driver, arena, message, &recall))
        ledger_learn(driver->job->session->ledger, message->notice);
    record_doubt(driver->job, message);
}

static bool take(struct driver *driver, struct arena *arena, struct message *message)
{
    bool arrives = message->occasion == OCCASION_ARRIVAL || message->occasion == OCCASION_AFRESH;
    if (message->state != MESSAGE_WAITING || (!message->notice && (!arrives || driver->only_asks)))
        return true;
    if (message->occasion == OCCASION_FOUND)
        return adopt_message(driver, arena, message);
    if (message->occasion == OCCASION_LEARN)
        learn(driver, arena, message);
    else if (message->notice)
        return take_arrival(driver, arena, message);
    else
        put_ordinary(driver, message);
    return true;
}

/* The ledger must not say that mail is there which is not. */
static bool end_turn(struct driver *driver, const struct messages *taken)
{
    struct admission *admission = driver->context;
    struct session *session = driver->job->session;
    struct store *store = session->store;
    if (!admission->singly && !store->ops->sync(store)) {
        admission->singly = true;
        return false;
    }
    ARRAY_EACH (message, taken) {
        const struct place *place = &message->stored.place;
        if (message->state != MESSAGE_WAITING)
            continue;
        message->state =
            message->occasion == OCCASION_FOUND ? MESSAGE_THERE_ALREADY : MESSAGE_STORED;
        if (message->stored.is_stored && !session->host_waits && !store->is_dry_run)
            notes_set_stage(session->ledger, place->folder, store->ops->token(store, place),
                            STAGE_LEARNED);
        if (message->log_line && !driver->job->for_host)
            session_log(session, message->log_line);
    }
    if (taken->count && session->host_waits && !driver->job->for_host)
        notes_set_unless_there(session->ledger, NOTE_MAILBOX, session_mailbox(session));
    return true;
}

bool admit(struct job *job, struct arena *arena, const struct messages *messages)
{
    struct admission admission = {.singly = job->session->host_waits || !job->session->store};
    struct driver driver = {
        .job = job, .arena = arena, .take = take, .end_turn = end_turn, .context = &admission};
    driver_begin(&driver);
    return driver_run(&driver, messages);
}

void admit_finish(struct job *job, const struct message *message)
{
    struct session *session = job->session;
    if (!message->is_unfinished)
        return;
    session_lock(session);
    struct copy *copy = ledger_copy(session->ledger, &job->arena, message->notice->id);
    if (copy && copy->filing.placed_by == PLACED_BY_DELIVERY) {
        copy->filing.placed_by = PLACED_BY_US;
        ledger_file(session->ledger, copy->id, &copy->filing);
    }
    session_unlock(session);
}
