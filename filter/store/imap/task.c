#include "store/imap/task.h"

#include "base/digest.h"

static struct imap_folder *folder_on(const struct task *task, enum side side)
{
    return side == SIDE_SOURCE ? task->source : task->target;
}

void tasks_step(const struct job *job, const struct tasks *tasks, enum stage stage, enum side side,
                step_function *step)
{
    struct imap_folders visits = {0};
    ARRAY_EACH (task, tasks)
        if ((*task)->stage == stage)
            imap_plan_visit(job->imap, job->arena, &visits, folder_on(*task, side));
    ARRAY_EACH (folder, &visits) {
        struct tasks group = {0};
        ARRAY_EACH (task, tasks)
            if ((*task)->stage == stage && folder_on(*task, side) == *folder)
                *ARRAY_PUSH(job->arena, &group) = *task;
        step(job, *folder, &group);
    }
}

struct wants tasks_identify(const struct job *job, struct imap_folder *folder,
                            const struct tasks *tasks, enum side side)
{
    struct wants wants = {0};
    enum result opened = imap_select(job->imap, folder, ACCESS_WRITE);
    ARRAY_EACH (task, tasks) {
        const char *key = side == SIDE_SOURCE ? (*task)->order->change.from.key : (*task)->key;
        *ARRAY_PUSH(job->arena, &wants) =
            (struct want){imap_key_uid(key, job->imap->session.view.validity), opened, *task};
    }
    if (opened == RESULT_DONE)
        imap_identify(job->imap, &wants);
    return wants;
}

bool task_has_labels(const struct task *task)
{
    const struct change *change = &task->order->change;
    return !labels_are_empty(&change->add) || !labels_are_empty(&change->remove);
}

void task_close(const struct job *job, struct task *task, enum result result)
{
    task->stage = STAGE_CLOSED;
    task->order->result = result;
    if (result == RESULT_DONE)
        task->order->place =
            place_copy(job->results, &(struct place){task->target->name, task->key});
}

void tasks_close(const struct job *job, const struct tasks *tasks, enum result result)
{
    ARRAY_EACH (task, tasks)
        task_close(job, *task, result);
}

bool job_claim(const struct job *job, const struct imap_folder *folder, uint64_t digest)
{
    uint64_t key = digest_add(digest, span_of(folder->name));
    bool is_first = !table_get(job->claims, key);
    table_set(job->claims, key, job->claims);
    return is_first;
}
