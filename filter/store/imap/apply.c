/* The order of a change. A message is checked, moved, recognised in its target, and only then
 * labelled, so that no interruption leaves mail marked as read where the reader expects news.
 *
 * Messages that look alike could not be told apart in their target, so they travel in separate
 * rounds. There is nearly always just one. */
#include "base/digest.h"
#include "store/imap/task.h"

static bool has_move(const struct job *job)
{
    return session_can(&job->imap->session, CAN_MOVE);
}

/* A task whose message is not in its target after all starts from the beginning. */
static void step_resume(const struct job *job, struct imap_folder *folder,
                        const struct tasks *tasks)
{
    bool copies = !has_move(job) && !job->imap->store.cannot_move;
    struct wants wants = tasks_identify(job, folder, tasks, SIDE_TARGET);
    ARRAY_EACH (want, &wants) {
        struct task *task = want->owner;
        task->identity = want->identity;
        if (want->result == RESULT_FAILED)
            task_close(job, task, RESULT_FAILED);
        else if (want->result == RESULT_DONE &&
                 identity_fits(&want->identity, task->order->message_id) &&
                 job_claim(job, folder, digest_of(span_of(task->key))))
            task->stage = copies ? STAGE_DOUBLED : STAGE_ARRIVED;
        else
            task->stage = STAGE_WAITING;
    }
}

static void admit(const struct job *job, struct task *task)
{
    if (task->source == task->target) {
        task->key = task->order->change.from.key;
        task->stage = STAGE_ARRIVED;
    } else if (job->imap->store.cannot_move) {
        session_fail(&job->imap->session, TROUBLE_PROTOCOL, "MOVE",
                     "mail cannot be moved safely on this server; use rules that only label");
        task_close(job, task, RESULT_FAILED);
    } else if (job_claim(job, task->target, task->identity.print)) {
        task->stage = STAGE_CHECKED;
    }
}

/* Does all that needs the source to be selected. A task may be left waiting for the next round. */
static void step_depart(const struct job *job, struct imap_folder *folder,
                        const struct tasks *tasks)
{
    struct wants wants = tasks_identify(job, folder, tasks, SIDE_SOURCE);
    ARRAY_EACH (want, &wants) {
        struct task *task = want->owner;
        task->uid = want->uid;
        task->identity = want->identity;
        if (want->result != RESULT_DONE)
            task_close(job, task, want->result);
        else if (!identity_fits(&want->identity, task->order->message_id))
            task_close(job, task, RESULT_GONE);
        else
            admit(job, task);
    }
    tasks_step(job, tasks, STAGE_ARRIVED, SIDE_TARGET, step_label);
    tasks_step(job, tasks, STAGE_CHECKED, SIDE_SOURCE, step_send);
}

/* Labels what it can while the target is selected. */
static void step_arrive(const struct job *job, struct imap_folder *folder,
                        const struct tasks *tasks)
{
    step_recognise(job, folder, tasks);
    tasks_step(job, tasks, STAGE_ARRIVED, SIDE_TARGET, step_label);
}

static void run_round(struct imap *imap, struct arena *results, const struct tasks *tasks)
{
    struct arena arena = {0};
    const struct job job = {imap, results, &arena, &(struct table){&arena}};
    tasks_step(&job, tasks, STAGE_RESUMING, SIDE_TARGET, step_resume);
    tasks_step(&job, tasks, STAGE_WAITING, SIDE_SOURCE, step_depart);
    tasks_step(&job, tasks, STAGE_SENT, SIDE_TARGET, step_arrive);
    tasks_step(&job, tasks, STAGE_UNSEEN, SIDE_SOURCE, step_explain);
    tasks_step(&job, tasks, STAGE_DOUBLED, SIDE_SOURCE, step_remove);
    tasks_step(&job, tasks, STAGE_ARRIVED, SIDE_TARGET, step_label);
    arena_free(&arena);
}

static bool any_open(const struct tasks *tasks)
{
    ARRAY_EACH (task, tasks)
        if ((*task)->stage != STAGE_CLOSED)
            return true;
    return false;
}

void imap_apply(struct store *store, struct arena *arena, struct orders *orders)
{
    struct imap *imap = imap_of(store);
    ARRAY_EACH (order, orders)
        order->result = RESULT_FAILED;
    if (!orders->count || !imap_connect(store))
        return;
    struct arena scratch = {0};
    struct tasks tasks = {0};
    ARRAY_EACH (order, orders) {
        struct task *task = *ARRAY_PUSH(&scratch, &tasks) = arena_alloc(&scratch, sizeof *task);
        *task = (struct task){order, directory_folder(&imap->directory, order->change.from.folder),
                              directory_folder(&imap->directory, order->change.to),
                              .key = order->arrived};
        task->stage = *task->key && task->source != task->target ? STAGE_RESUMING : STAGE_WAITING;
    }
    while (any_open(&tasks) && health_ok(&imap->session.health))
        run_round(imap, arena, &tasks);
    arena_free(&scratch);
}
