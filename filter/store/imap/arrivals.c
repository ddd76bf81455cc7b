/* Recognising messages in their target, among all that has come since just before they were sent.
 * COPYUID would say, but it is optional, and Yahoo pairs its numbers wrongly. */
#include <stdlib.h>

#include "store/imap/task.h"

enum {
    GUESSED_STRANGERS = 100, /* with more UIDs than this to spare, ask which are in use */
    SAMPLE_INTERVAL = 25,
};

/* The tasks and the arrivals that share a digest, and are not paired yet. */
struct tally {
    size_t tasks, arrivals;
    struct want *arrival;
};

static uint32_t first_new_uid(const struct tasks *tasks, uint32_t validity)
{
    uint32_t first = UINT32_MAX;
    ARRAY_EACH (task, tasks) {
        struct watermark before = (*task)->before;
        if (!before.next || (before.validity && before.validity != validity))
            return 1;
        first = before.next < first ? before.next : first;
    }
    return first;
}

/* False if some could not be seen. */
static bool survey(const struct job *job, struct imap_folder *folder, const struct tasks *tasks,
                   struct wants *arrivals)
{
    struct session *session = &job->imap->session;
    uint32_t first = first_new_uid(tasks, session->view.validity), next = session->view.next;
    struct uids uids = {0};
    if (next >= first && next - first >= tasks->count &&
        next - first <= tasks->count + GUESSED_STRANGERS)
        for (uint32_t uid = first; uid < next; uid++)
            *ARRAY_PUSH(job->arena, &uids) = uid;
    else if (!uids_from(session, job->arena, folder->name, first, &uids))
        return false;
    ARRAY_EACH (uid, &uids) {
        ARRAY_PUSH(job->arena, arrivals)->uid = *uid;
        if (*uid >= folder->seen.next)
            folder->seen.next = *uid + 1;
    }
    return imap_fetch(job->imap, arrivals, &(struct errand){DEPTH_HEADER});
}

static struct tally *tally_for(struct table *tallies, const struct identity *identity, bool exactly)
{
    uint64_t key = exactly ? identity->print : identity->id;
    key += !key;
    struct tally *tally = table_get(tallies, key);
    if (!tally)
        table_set(tallies, key, tally = arena_alloc(tallies->arena, sizeof *tally));
    return tally;
}

static void settle(const struct job *job, struct task *task, const char *key)
{
    task->key = key;
    task->stage = session_can(&job->imap->session, CAN_MOVE) ? STAGE_ARRIVED : STAGE_DOUBLED;
}

/* Pairs a task with an arrival where each is the only one of its kind: by all that is known of
 * them, or by Message-ID alone, since some servers give a message another size when it moves. */
static struct table pair(const struct job *job, const struct tasks *tasks, struct wants *arrivals,
                         bool exactly)
{
    struct table tallies = {job->arena};
    ARRAY_EACH (arrival, arrivals) {
        if (arrival->result != RESULT_DONE || arrival->owner)
            continue;
        struct tally *tally = tally_for(&tallies, &arrival->identity, exactly);
        tally->arrivals++;
        tally->arrival = arrival;
    }
    ARRAY_EACH (task, tasks)
        if ((*task)->stage == STAGE_SENT)
            tally_for(&tallies, &(*task)->identity, exactly)->tasks++;
    ARRAY_EACH (task, tasks) {
        if ((*task)->stage != STAGE_SENT || !(exactly || (*task)->identity.id))
            continue;
        const struct tally *tally = tally_for(&tallies, &(*task)->identity, exactly);
        if (tally->tasks != 1 || tally->arrivals != 1)
            continue;
        tally->arrival->owner = *task;
        settle(job, *task,
               imap_key(job->arena, job->imap->session.view.validity, tally->arrival->uid));
    }
    return tallies;
}

static int by_uid(const void *a, const void *b)
{
    return uids_compare(&(*(struct task *const *)a)->uid, &(*(struct task *const *)b)->uid);
}

/* Most servers number what they move in order, and fetching every header to confirm that takes
 * nearly as long as the move. A key is only a hint, so a sample will do; but it includes all that
 * are to be labelled, or could not be found again by Message-ID. */
static bool pair_in_order(const struct job *job, const struct tasks *tasks)
{
    const struct view *view = &job->imap->session.view;
    uint32_t first = first_new_uid(tasks, view->validity);
    if (tasks->count < SAMPLE_INTERVAL || view->next < first || view->next - first != tasks->count)
        return false;
    qsort(tasks->items, tasks->count, sizeof(struct task *), by_uid);
    struct wants sample = {0};
    for (uint32_t i = 0; i < tasks->count; i++) {
        struct task *task = tasks->items[i];
        if (task->source != tasks->items[0]->source)
            return false;
        if (i % SAMPLE_INTERVAL == 0 || i + 1 == tasks->count || task_has_labels(task) ||
            !*task->order->message_id)
            *ARRAY_PUSH(job->arena, &sample) = (struct want){first + i, .owner = task};
    }
    imap_fetch(job->imap, &sample, &(struct errand){DEPTH_HEADER});
    ARRAY_EACH (want, &sample)
        if (want->result != RESULT_DONE ||
            want->identity.print != ((struct task *)want->owner)->identity.print)
            return false;
    for (uint32_t i = 0; i < tasks->count; i++)
        settle(job, tasks->items[i], imap_key(job->arena, view->validity, first + i));
    return true;
}

/* On Gmail, a message that had the target's label already keeps its old UID there. */
static bool find_labelled(const struct job *job, const struct tasks *tasks)
{
    struct tasks lost = {0};
    struct searches searches = {0};
    ARRAY_EACH (task, tasks)
        if ((*task)->stage == STAGE_SENT) {
            *ARRAY_PUSH(job->arena, &lost) = *task;
            *ARRAY_PUSH(job->arena, &searches) = (struct search){
                {(*task)->target->name, ""}, .message_id = (*task)->order->message_id, .stamp = ""};
        }
    bool answered = imap_locate(&job->imap->store, job->arena, &searches);
    for (size_t i = 0; i < lost.count; i++) {
        const struct search *search = &searches.items[i];
        if (search->candidates.count == 1)
            settle(job, lost.items[i], search->candidates.items[0].key);
        else if (search->candidates.count || !*search->message_id)
            answered = false;
    }
    return answered;
}

/* For a message that was not recognised. It `may_be_there` all the same. */
static void give_up(const struct job *job, struct task *task, bool may_be_there)
{
    struct session *session = &job->imap->session;
    const char *name = task->target->name;
    task->key = "";
    if (!health_ok(&session->health)) {
        task_close(job, task, RESULT_FAILED);
    } else if (!session_can(session, CAN_MOVE)) {
        task->stage = STAGE_UNSEEN;
    } else if (!may_be_there) {
        task_close(job, task, RESULT_GONE);
    } else if (!task_has_labels(task)) {
        task_close(job, task, RESULT_DONE);
    } else {
        session_fail(session, TROUBLE_PROTOCOL, name,
                     "mail that was moved to %s could not be labelled there; try again", name);
        task_close(job, task, RESULT_FAILED);
    }
}

void step_recognise(const struct job *job, struct imap_folder *folder, const struct tasks *tasks)
{
    struct imap *imap = job->imap;
    struct wants arrivals = {0};
    enum access access = ACCESS_READ;
    ARRAY_EACH (task, tasks)
        if (task_has_labels(*task) || !session_can(&imap->session, CAN_MOVE))
            access = ACCESS_WRITE;
    imap->selection.folder = NULL; /* only selecting it again gives its UIDNEXT */
    enum result opened = imap_select(imap, folder, access);
    if (opened != RESULT_DONE) {
        if (opened == RESULT_GONE)
            session_refused(&imap->session, "open", folder->name);
        tasks_close(job, tasks, RESULT_FAILED);
        return;
    }
    if (session_can(&imap->session, CAN_MOVE) && pair_in_order(job, tasks))
        return;
    bool saw_all = survey(job, folder, tasks, &arrivals);
    pair(job, tasks, &arrivals, true);
    struct table by_id = {job->arena};
    if (saw_all)
        by_id = pair(job, tasks, &arrivals, false);
    if (session_can(&imap->session, CAN_GMAIL))
        saw_all &= find_labelled(job, tasks);
    ARRAY_EACH (task, tasks)
        if ((*task)->stage == STAGE_SENT)
            give_up(job, *task,
                    !saw_all || tally_for(&by_id, &(*task)->identity, false)->arrivals > 0);
}
