/* What a sweep does with one file. */
#include "work/sweep.h"

#include <string.h>

#include "work/retire.h"

/* The ledger's copy of an item, if a sweep may touch it. */
static struct copy *copy_at_home(struct arena *arena, const struct sweep *sweep,
                                 const struct item *item)
{
    struct copy *copy = item->at_home ? ledger_copy(sweep->session->ledger, arena, item->id) : NULL;
    /* A delivery may have retired it since the sweep began. */
    return copy && copy->dir && strcmp(copy->dir, item->dir) == 0 ? copy : NULL;
}

static bool make_plan(struct arena *arena, struct sweep *sweep, struct item *item,
                      struct plan *plan)
{
    const struct notice *notice = survey_read(arena, sweep, item);
    if (!notice)
        return false;
    *plan = pipeline_judge(arena, sweep->session, notice, OCCASION_REVIEW);
    pipeline_apply_rules(arena, sweep->session, plan, NULL);
    return plan->recall.seen != NULL;
}

static struct intent intent_to_fold(struct arena *arena, const struct sweep *sweep,
                                    const struct item *item, enum cause cause, const char *thread)
{
    struct change change = retire_change(arena, sweep->session->config, item->dir);
    return (struct intent){"fold",
                           cause_explain(cause),
                           thread,
                           change,
                           session_folder(arena, sweep->session, change.to_dir),
                           cause};
}

static void fold(struct arena *arena, struct sweep *sweep, struct item *item, struct plan *plan,
                 enum cause cause)
{
    struct intent intent = intent_to_fold(arena, sweep, item, cause, plan->thread_name);
    if (cause == CAUSE_REPEAT)
        intent.why = verdict_names[plan->judgement.verdict];
    mover_plan(arena, sweep, item, &plan->copy, &intent);
}

/* A flag is set once: if the reader clears it again, it stays cleared. */
static void file_and_label(struct arena *arena, struct sweep *sweep, struct item *item,
                           struct plan *plan)
{
    const struct outcome *outcome = &plan->outcome;
    struct intent intent = {"label",
                            plan->copy.rules,
                            plan->thread_name,
                            {item->dir},
                            session_folder(arena, sweep->session, item->dir)};
    if (sweep->options->refile && !plan->folded && plan->folder.name &&
        strcmp(plan->folder.dir, item->dir) != 0) {
        intent.action = "refile";
        intent.folder = plan->folder;
        intent.change.to_dir = plan->folder.dir;
    }
    uint64_t flags = (outcome->seen ? FLAG_SEEN : 0) | (outcome->flag ? FLAG_FLAGGED : 0);
    intent.change.add.flags = flags & ~plan->copy.letters;
    if (sweep->session->config->keywords)
        intent.change.add.keywords = outcome->keywords;
    mover_plan(arena, sweep, item, &plan->copy, &intent);
}

static bool is_own_doing(enum cause cause)
{
    return cause == CAUSE_RULE || cause == CAUSE_MUTED;
}

/* procmail can file mail in the folded folder, but cannot mark it read. */
static void finish_folding(struct arena *arena, struct sweep *sweep, struct item *item,
                           struct copy *copy)
{
    if (copy->folded == CAUSE_FOUND_FOLDED || (copy->letters & FLAG_SEEN))
        return;
    struct intent intent = {"label",
                            cause_explain(copy->folded),
                            "",
                            {item->dir, {FLAG_SEEN}},
                            session_folder(arena, sweep->session, item->dir),
                            copy->folded};
    mover_plan(arena, sweep, item, copy, &intent);
}

void tidy_shown(struct arena *arena, struct sweep *sweep, struct item *item)
{
    struct copy *copy = copy_at_home(arena, sweep, item);
    struct plan plan;
    if (copy && copy->folded)
        finish_folding(arena, sweep, item, copy);
    if (!copy || copy->folded || copy->standing || !make_plan(arena, sweep, item, &plan))
        return;
    pipeline_record(arena, sweep->session, &plan, false);
    if (is_own_doing(plan.folded))
        fold(arena, sweep, item, &plan, plan.folded);
    else if (!plan.folded)
        file_and_label(arena, sweep, item, &plan);
}

static bool is_on_disk(struct arena *arena, const struct sweep *sweep, const struct item *item)
{
    struct mailfile file = item->file;
    return maildir_follow(arena, &sweep->session->maildir, &file) &&
           !(mailfile_letters(file.name) & FLAG_TRASHED);
}

/* The file of a copy's cover, if the reader can see it there. */
static struct item *find_cover(struct arena *arena, const struct sweep *sweep,
                               const struct copy *copy)
{
    /* A comment can return to an earlier wording in a mail that was once folded as a duplicate.
     * Judged anew, that mail is the latest, and this copy is all that shows its text. */
    if (ledger_has_folded_equal(sweep->session->ledger, copy->id))
        return NULL;
    const struct copy *cover = ledger_copy(sweep->session->ledger, arena, copy->cover);
    struct item *item = cover ? survey_find_copy(sweep, cover) : NULL;
    if (!item || session_is_folded_dir(sweep->session, item->dir) ||
        (cover->folded && strcmp(cover->dir, item->dir) == 0))
        return NULL;
    const char *folder = session_folder(arena, sweep->session, item->dir).name;
    return (item->in_scope || !folder_is_special(folder)) && is_on_disk(arena, sweep, item) ? item
                                                                                            : NULL;
}

static void bequeath(struct arena *arena, struct sweep *sweep, const struct item *from,
                     struct item *to, enum cause standing, const char *thread)
{
    struct labels labels = maildir_labels(arena, &sweep->session->maildir, &from->file);
    struct intent intent = {"label",
                            "inherited",
                            thread,
                            {to->dir, retire_bequest(arena, &labels, standing)},
                            session_folder(arena, sweep->session, to->dir)};
    if (to->in_scope)
        mover_plan(arena, sweep, to, NULL, &intent);
}

/* The same message twice in one folder. In two folders, it is the reader's own copying. */
static void tidy_twin(struct arena *arena, struct sweep *sweep, struct item *item)
{
    struct item *original = item->original;
    bool together =
        strcmp(item->dir, original->first_dir) == 0 || strcmp(item->dir, original->dir) == 0;
    if (!together || session_is_folded_dir(sweep->session, item->dir) ||
        !is_on_disk(arena, sweep, original))
        return;
    const struct notice *notice = survey_read(arena, sweep, item);
    if (!notice)
        return;
    const char *thread = session_thread_name(arena, sweep->session, notice->repo, notice->number);
    struct intent intent = intent_to_fold(arena, sweep, item, CAUSE_REPEAT, thread);
    bequeath(arena, sweep, item, original, CAUSE_REPEAT, thread);
    mover_plan(arena, sweep, item, NULL, &intent);
}

void tidy_covered(struct arena *arena, struct sweep *sweep, struct item *item)
{
    if (item->original) {
        tidy_twin(arena, sweep, item);
        return;
    }
    struct copy *copy = copy_at_home(arena, sweep, item);
    struct plan plan;
    if (!copy || copy->folded || !copy->standing || !make_plan(arena, sweep, item, &plan))
        return;
    if (is_own_doing(plan.folded) || (plan.folded && copy->verdict == VERDICT_REMOVED)) {
        fold(arena, sweep, item, &plan, plan.folded);
        return;
    }
    bool filed_by_rule = copy->standing == CAUSE_REPEAT && !plan.folded;
    struct item *cover = filed_by_rule ? NULL : find_cover(arena, sweep, copy);
    if (!cover) {
        file_and_label(arena, sweep, item, &plan);
        return;
    }
    bequeath(arena, sweep, item, cover, copy->standing, plan.thread_name);
    fold(arena, sweep, item, &plan, copy->standing);
    ledger_remove_pending(sweep->session->ledger, copy->id);
}
