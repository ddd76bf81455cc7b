/* Setting and clearing labels: a command for each label, so that a keyword that is refused takes no
 * other with it. */
#include <ctype.h>

#include "store/imap/bounds.h"
#include "store/imap/task.h"

static bool is_atom(const char *keyword)
{
    for (const char *c = keyword; *c; c++)
        if (!isascii(*c) || !isgraph((unsigned char)*c) || strchr("(){%*\"\\]", *c))
            return false;
    return *keyword && strlen(keyword) <= IMAP_MAX_NAME;
}

static const struct labels *labels_of(const struct task *task, char sign)
{
    return sign == '+' ? &task->order->change.add : &task->order->change.remove;
}

/* Stores one label, called `name`, on the tasks that ask for it. */
static enum answer store_label(const struct job *job, const struct tasks *tasks, char sign,
                               const struct labels *label, const char *name)
{
    struct session *session = &job->imap->session;
    struct uids uids = {0};
    ARRAY_EACH (task, tasks)
        if ((*task)->stage == STAGE_ARRIVED && labels_include(labels_of(*task, sign), label))
            *ARRAY_PUSH(job->arena, &uids) = imap_key_uid((*task)->key, session->view.validity);
    uids_sort(&uids);
    return uids_run(session, "STORE", &uids,
                    arena_printf(job->arena, "%cFLAGS.SILENT (%s)", sign, name));
}

static void store_flag(const struct job *job, const struct tasks *tasks, char sign,
                       const char *name)
{
    struct imap *imap = job->imap;
    const char *folder = imap->selection.folder->name;
    const struct labels flag = labels_from_text(job->arena, name);
    if (sign == '+' && flag.flags == FLAG_TRASHED && session_can(&imap->session, CAN_GMAIL)) {
        imap_warn(imap, name, "mail is not marked as deleted on Gmail, where that can destroy it");
        return;
    }
    if (store_label(job, tasks, sign, &flag, name) == ANSWER_OK)
        return;
    session_refused(&imap->session, "change flags in", folder);
    ARRAY_EACH (task, tasks)
        if (labels_include(labels_of(*task, sign), &flag))
            task_close(job, *task, RESULT_FAILED);
}

static void store_keyword(const struct job *job, const struct tasks *tasks, char sign,
                          const char *name)
{
    struct imap *imap = job->imap;
    const struct labels keyword = {.keywords = {&name, 1}};
    if (!is_atom(name)) {
        if (sign == '+')
            imap_warn(imap, name, "\"%.60s\" cannot be an IMAP keyword; rename that tag", name);
    } else if (!imap_keeps(imap, name)) {
        if (sign == '+')
            imap_warn(imap, "\\*", "%s keeps no new keywords, so tags such as \"%s\" are not set",
                      imap->selection.folder->name, name);
    } else if (store_label(job, tasks, sign, &keyword, name) == ANSWER_REFUSED) {
        imap_warn(imap, name, "the keyword \"%s\" was refused (%s); rename or drop that tag", name,
                  imap->session.reply);
    }
}

static void store_all(const struct job *job, const struct tasks *tasks, char sign)
{
    struct labels all = {0};
    ARRAY_EACH (task, tasks) {
        const struct labels *labels = labels_of(*task, sign);
        all.flags |= labels->flags;
        ARRAY_EACH (keyword, &labels->keywords)
            names_add_once(job->arena, &all.keywords, *keyword);
    }
    struct names flags = labels_imap_names(job->arena, &(struct labels){all.flags});
    ARRAY_EACH (flag, &flags)
        store_flag(job, tasks, sign, *flag);
    ARRAY_EACH (keyword, &all.keywords)
        store_keyword(job, tasks, sign, *keyword);
}

void step_label(const struct job *job, struct imap_folder *folder, const struct tasks *tasks)
{
    struct imap *imap = job->imap;
    struct tasks labelled = {0};
    ARRAY_EACH (task, tasks)
        if (!task_has_labels(*task))
            task_close(job, *task, RESULT_DONE);
        else
            *ARRAY_PUSH(job->arena, &labelled) = *task;
    if (!labelled.count)
        return;
    enum result opened = imap_select(imap, folder, ACCESS_WRITE);
    if (opened != RESULT_DONE) {
        tasks_close(job, &labelled, opened);
        return;
    }
    ARRAY_EACH (task, &labelled)
        if (!imap_key_uid((*task)->key, imap->session.view.validity)) {
            session_fail(&imap->session, TROUBLE_PROTOCOL, folder->name,
                         "the server renumbered %s while it was in use; try again", folder->name);
            task_close(job, *task, RESULT_FAILED);
        }
    store_all(job, &labelled, '-');
    store_all(job, &labelled, '+');
    ARRAY_EACH (task, &labelled)
        if ((*task)->stage == STAGE_ARRIVED)
            task_close(job, *task, imap->session.health.trouble.lost ? RESULT_FAILED : RESULT_DONE);
}
