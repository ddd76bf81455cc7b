/* Taking messages out of their source: at once by MOVE, or by COPY and, once the copy has been
 * seen, UID EXPUNGE. Nothing else here can remove mail. */
#include "base/digest.h"
#include "store/imap/create.h"
#include "store/imap/task.h"

/* The memento of a move on Gmail into a folder whose label the message had already. Its reverse
 * must leave that label, and so is a copy. */
static const char had_label[] = "had label";

static bool keeps_source(const struct task *task)
{
    return task->order->since && strcmp(task->order->memento, had_label) == 0;
}

static struct uids uids_of(const struct job *job, const struct tasks *tasks)
{
    struct uids uids = {0};
    ARRAY_EACH (task, tasks)
        if (!keeps_source(*task))
            *ARRAY_PUSH(job->arena, &uids) = (*task)->uid;
    uids_sort(&uids);
    return uids;
}

/* Fails those that are still in the selected folder. */
static void fail_stragglers(const struct job *job, const struct tasks *tasks, bool was_reported)
{
    struct session *session = &job->imap->session;
    const char *name = job->imap->selection.folder->name;
    struct uids asked = uids_of(job, tasks), present;
    bool answered = uids_present(session, job->arena, name, &asked, &present);
    ARRAY_EACH (task, tasks) {
        if (answered && !uids_has(&present, (*task)->uid))
            continue;
        task_close(job, *task, RESULT_FAILED);
        if (answered && !was_reported)
            session_fail(session, TROUBLE_PROTOCOL, name,
                         "the server left mail in %s that it was told to move; check your rights "
                         "there",
                         name);
    }
}

static void step_check_departure(const struct job *job, struct imap_folder *source,
                                 const struct tasks *tasks)
{
    (void)source;
    fail_stragglers(job, tasks, false);
}

static void heed_gmail_labels(const struct job *job, const struct imap_folder *target,
                              const struct tasks *tasks)
{
    struct session *session = &job->imap->session;
    struct uids labelled = {0}, copied = {0};
    uids_search(session, job->arena, arena_printf(job->arena, "X-GM-LABELS %s", target->quoted),
                &labelled);
    uids_sort(&labelled);
    ARRAY_EACH (task, tasks)
        if (keeps_source(*task))
            *ARRAY_PUSH(job->arena, &copied) = (*task)->uid;
        else if (!(*task)->order->since && uids_has(&labelled, (*task)->uid))
            (*task)->order->memento = had_label;
    uids_sort(&copied);
    if (uids_run(session, "COPY", &copied, target->quoted) == ANSWER_OK)
        return;
    session_refused(session, "copy mail to", target->name);
    ARRAY_EACH (task, tasks)
        if (uids_has(&copied, (*task)->uid))
            task_close(job, *task, RESULT_FAILED);
}

static void step_transfer(const struct job *job, struct imap_folder *target,
                          const struct tasks *tasks)
{
    struct imap *imap = job->imap;
    bool moves = session_can(&imap->session, CAN_MOVE);
    /* Before a source is expunged, nothing older may pass for its copy. */
    if (!imap_provide(&imap->directory, target, !moves)) {
        tasks_close(job, tasks, RESULT_FAILED);
        return;
    }
    ARRAY_EACH (task, tasks) {
        (*task)->before = target->seen;
        (*task)->stage = STAGE_SENT;
    }
    if (session_can(&imap->session, CAN_GMAIL))
        heed_gmail_labels(job, target, tasks);
    struct uids rest = uids_of(job, tasks);
    enum answer answer = uids_run(&imap->session, moves ? "MOVE" : "COPY", &rest, target->quoted);
    if (answer == ANSWER_REFUSED && session_replied(&imap->session, "TRYCREATE")) {
        if (!imap_provide(&imap->directory, target, true)) {
            tasks_close(job, tasks, RESULT_FAILED);
            return;
        }
        answer = uids_run(&imap->session, moves ? "MOVE" : "COPY", &rest, target->quoted);
    }
    if (answer == ANSWER_OK)
        return;
    session_refused(&imap->session, "move mail to", target->name);
    if (moves) /* a MOVE that fails may have moved some, unlike a COPY */
        fail_stragglers(job, tasks, true);
    else
        ARRAY_EACH (task, tasks)
            if (uids_has(&rest, (*task)->uid))
                task_close(job, *task, RESULT_FAILED);
}

void step_send(const struct job *job, struct imap_folder *folder, const struct tasks *tasks)
{
    struct imap *imap = job->imap;
    bool moves = session_can(&imap->session, CAN_MOVE);
    if (!moves && !imap_keeps(imap, "\\Deleted")) {
        session_fail(&imap->session, TROUBLE_PROTOCOL, folder->name,
                     "mail cannot be taken out of %s; check your rights there", folder->name);
        tasks_close(job, tasks, RESULT_FAILED);
        return;
    }
    tasks_step(job, tasks, STAGE_CHECKED, SIDE_TARGET, step_transfer);
    if (moves)
        tasks_step(job, tasks, STAGE_SENT, SIDE_SOURCE, step_check_departure);
}

/* COPY passes over a message that another client has just taken away. */
void step_explain(const struct job *job, struct imap_folder *folder, const struct tasks *tasks)
{
    struct wants wants = tasks_identify(job, folder, tasks, SIDE_SOURCE);
    ARRAY_EACH (want, &wants) {
        struct task *task = want->owner;
        const char *name = task->target->name;
        if (want->result == RESULT_DONE)
            session_fail(&job->imap->session, TROUBLE_PROTOCOL, name,
                         "a copy did not show in %s, so the original stays; try again later", name);
        task_close(job, task, want->result == RESULT_GONE ? RESULT_GONE : RESULT_FAILED);
    }
}

/* The source must be like the copy, and must not itself stand as the copy of another. */
static bool may_remove(const struct job *job, const struct task *task,
                       const struct identity *source)
{
    bool is_alike =
        source->id ? source->id == task->identity.id : source->print == task->identity.print;
    return is_alike &&
           job_claim(job, task->source, digest_of(span_of(task->order->change.from.key)));
}

static void expunge(const struct job *job, struct imap_folder *folder, const struct tasks *tasks)
{
    struct session *session = &job->imap->session;
    struct uids all = uids_of(job, tasks), unmarked = all, left = all;
    bool refused =
        uids_run(session, "STORE", &unmarked, "+FLAGS.SILENT (\\Deleted)") != ANSWER_OK ||
        uids_run(session, "EXPUNGE", &left, "") != ANSWER_OK;
    if (refused)
        session_refused(session, "remove mail that has been copied from", folder->name);
    fail_stragglers(job, tasks, refused);

    /* Our mark must not pass to the copy that a later try makes. */
    struct uids stragglers = {0};
    ARRAY_EACH (task, tasks)
        if ((*task)->stage == STAGE_CLOSED && !uids_has(&unmarked, (*task)->uid))
            *ARRAY_PUSH(job->arena, &stragglers) = (*task)->uid;
    uids_sort(&stragglers);
    uids_run(session, "STORE", &stragglers, "-FLAGS.SILENT (\\Deleted)");
}

void step_remove(const struct job *job, struct imap_folder *folder, const struct tasks *tasks)
{
    struct wants wants = tasks_identify(job, folder, tasks, SIDE_SOURCE);
    struct tasks doubled = {0};
    ARRAY_EACH (want, &wants) {
        struct task *task = want->owner;
        task->uid = want->uid;
        task->stage = STAGE_ARRIVED;
        if (want->result == RESULT_FAILED)
            task_close(job, task, RESULT_FAILED);
        else if (want->result == RESULT_DONE && may_remove(job, task, &want->identity))
            *ARRAY_PUSH(job->arena, &doubled) = task;
    }
    if (doubled.count)
        expunge(job, folder, &doubled);
}
