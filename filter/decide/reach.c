/* What may be done to a message, by the command's reach and by the folder that it lies in. */
#include "plan.h"

#include <string.h>

const char *const reach_names[] = {"cover", "check", "labels", "folders", "restore", NULL};

enum folder_kind {
    FOLDER_INBOX,
    FOLDER_OURS,      /* the configuration can file into it */
    FOLDER_READERS,   /* its mail is only collapsed, and tagged */
    FOLDER_UNTOUCHED, /* mail there is thrown away, or is the reader's mark on its thread */
};

bool reach_has_work_for(enum reach reach, const struct config *config, const struct copy *copy)
{
    const struct filing *filing = &copy->filing;
    if (filing->placed_by == PLACED_BY_READER)
        return false;
    if (reach == REACH_RESTORE)
        return true;
    if (reach == REACH_CHECK)
        return copy_lies_under_cover(copy);
    if (reach == REACH_COVER)
        return !filing->folded && (!copy->standing || keep_follows_cover(config, copy));
    bool follows_thread = reach == REACH_FOLDERS && !config->folded;
    return (follows_thread || !copy_is_settled(copy)) && !filing->is_undone;
}

bool reach_is_marking_folder(const struct policy *policy, const char *folder)
{
    return (policy->mute_folder && strcmp(policy->mute_folder, folder) == 0) ||
           (policy->done_folder && strcmp(policy->done_folder, folder) == 0);
}

bool policy_is_inbox(struct arena *arena, const struct policy *policy, const char *folder)
{
    enum layout layout = policy->config->spelling.layout;
    if (folder_is_inbox(folder) || names_has(&policy->inboxes, folder))
        return true;
    ARRAY_EACH (pattern, &policy->config->inboxes)
        if (name_matches(*pattern, folder) ||
            name_matches(folder_plain_dir(arena, layout, *pattern),
                         folder_plain_dir(arena, layout, folder)))
            return true;
    return false;
}

bool plan_can_file_into(struct arena *arena, const struct plan *plan, const char *folder)
{
    struct situation situation = plan_situation(plan, NULL);
    return template_names_folder(arena, &situation, plan->policy->config->folder, folder) ||
           template_names_folder(arena, &situation, DEFAULT_FOLDER, folder) ||
           rules_name_folder(arena, &situation, folder);
}

/* Folded mail goes by the folder that it would come back to. */
static enum folder_kind kind_of(struct arena *arena, const struct plan *plan,
                                const struct found *found)
{
    const struct policy *policy = plan->policy;
    const struct filing *filing = &plan->copy.filing;
    const char *folder = found->place.folder;
    bool is_put_away = role_discards(found->role) && !names_has(&policy->inboxes, folder) &&
                       !folding_has_folder(&policy->folding, folder);
    bool is_ours = filing->placed_by == PLACED_BY_US || filing->placed_by == PLACED_BY_DELIVERY;
    if (reach_is_marking_folder(policy, folder) || is_put_away)
        return FOLDER_UNTOUCHED;
    if (filing->folded && filing->placed_by != PLACED_BY_READER && policy->folding.folder) {
        folder = filing->origin;
        is_ours = false;
    }
    if (!*folder || folder_is_inbox(folder) || names_has(&policy->inboxes, folder) ||
        folding_has_folder(&policy->folding, folder))
        return FOLDER_INBOX;
    if (is_ours || filing->by_rule || plan_can_file_into(arena, plan, folder))
        return FOLDER_OURS;
    return policy_is_inbox(arena, policy, folder) ? FOLDER_INBOX : FOLDER_READERS;
}

bool plan_is_in_readers_folder(struct arena *arena, const struct plan *plan,
                               const struct found *found)
{
    return !plan->copy.filing.folded && kind_of(arena, plan, found) == FOLDER_READERS;
}

static void limit_to_command(struct arena *arena, struct plan *plan, const struct found *found)
{
    const struct policy *policy = plan->policy;
    struct wanted *wanted = &plan->wanted;
    bool forgets = policy->rebuilds && !found->untouched;
    /* Nothing remembers what a twin has been given, so it is given nothing. */
    if (plan->reach == REACH_COVER || !plan->is_recordable)
        *wanted = (struct wanted){.standing = wanted->standing,
                                  .shares_name = wanted->shares_name,
                                  .folder = policy->config->folded ? NULL : wanted->folder};
    wanted->noted = forgets ? wanted->labels : wanted->noted;
    wanted->may_be_unmarked = forgets && !policy->folding.folder;
    /* What another computer has left in an inbox, the reader may have put back there. But a full
     * sweep that is not the first is for rules that have changed. */
    wanted->refile =
        plan->reach == REACH_FOLDERS && ((policy->redoes && policy->has_swept_before) ||
                                         !others_have_left(arena, plan, found, REACH_FOLDERS));
    /* Without the setting `refile`, mail that no rule files stays where it is. */
    if (wanted->refile && policy->config->refile && !wanted->folder && plan->copy.filing.by_rule)
        wanted->folder = wanted->fallback;
    if (policy->config->refile && wanted->by_rules && !plan->outcome.in_doubt) {
        struct labels before = {.keywords = names_split(arena, plan->recall.seen->tags, ' ')};
        wanted->lapsed =
            labels_without(arena, &before, &(struct labels){.keywords = plan->outcome.tags});
    }
}

static void limit_to_readers_folder(struct plan *plan, const char *folder)
{
    struct wanted *wanted = &plan->wanted;
    wanted->is_readers = true;
    wanted->folder = plan->is_stored ? NULL : folder;
    wanted->by_rule = false;
    wanted->labels.flags = 0;
    /* It may have been folded while its folder was an inbox. */
    wanted->wish =
        cause_is_wish(plan->copy.filing.folded) && plan->copy.filing.folded != CAUSE_OUTDATED
            ? wanted->wish
            : CAUSE_NONE;
}

bool reach_limit(struct arena *arena, struct plan *plan, const struct found *found)
{
    struct wanted *wanted = &plan->wanted;
    enum folder_kind kind = kind_of(arena, plan, found);
    enum placed_by placed_by = plan->copy.filing.placed_by;
    if (plan->is_stored)
        limit_to_command(arena, plan, found);
    if (kind == FOLDER_UNTOUCHED)
        *wanted = (struct wanted){0};
    if (kind == FOLDER_UNTOUCHED || kind == FOLDER_READERS)
        limit_to_readers_folder(plan, found->place.folder);
    /* Another computer or another ledger has handled it, and the reader may have had a say since.
     */
    bool was_found = placed_by == PLACED_BY_UNKNOWN || placed_by == PLACED_BY_NOBODY;
    if (others_have_left(arena, plan, found, REACH_LABELS) || (kind == FOLDER_OURS && was_found)) {
        wanted->noted = wanted->labels;
        /* If it must leave one of our folders, the rules said something else of it then. */
        bool has_news = kind == FOLDER_OURS && wanted->refile && wanted->folder &&
                        !plan->policy->rebuilds && strcmp(wanted->folder, found->place.folder) != 0;
        if (found->untouched || !plan->is_stored || has_news)
            wanted->noted.keywords = (struct names){0};
    }
    return kind != FOLDER_UNTOUCHED || !plan->is_stored;
}
