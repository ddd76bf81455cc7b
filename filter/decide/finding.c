#include "gitbox/decide/finding.h"

#include <string.h>

/* A second message in another folder is the reader's own copying, unless mail arrives there. One in
 * INBOX that came at the same time and by the same route has been copied back to it. */
static bool is_twin(struct arena *arena, const struct policy *policy, const struct found *found,
                    const struct found *recorded)
{
    const char *folder = found->place.folder;
    if (strcmp(recorded->place.folder, folder) == 0)
        return true;
    bool came_apart = recorded->arrival != found->arrival || recorded->size != found->size;
    return policy_is_inbox(arena, policy, folder) &&
           (came_apart || !folder_is_inbox(folder) ||
            policy_is_inbox(arena, policy, recorded->place.folder));
}

static bool is_unseen(const struct filing *filing, const struct found *recorded)
{
    if (found_is_discarded(recorded))
        return true;
    return filing->placed_by != PLACED_BY_READER &&
           (filing->folded ? filing->folded == CAUSE_FOUND_FOLDED : recorded->role == ROLE_ALL);
}

bool finding_is_put_away(const struct policy *policy, const struct found *found)
{
    return found_is_discarded(found) || folding_has_folder(&policy->folding, found->place.folder);
}

enum relation finding_relation(struct arena *arena, const struct policy *policy,
                               const struct copy *copy, const struct found *found,
                               const struct found *recorded)
{
    const char *folder = found->place.folder;
    bool is_junk = found->role == ROLE_JUNK && !names_has(&policy->inboxes, folder) &&
                   !folding_has_folder(&policy->folding, folder);
    /* A client may move mail by copying it, and marking the first as deleted. */
    if (copy && (found->labels.flags & FLAG_TRASHED) && !is_junk)
        return RELATION_OTHER;
    if (!copy || !recorded || (recorded->labels.flags & FLAG_TRASHED))
        return is_junk ? RELATION_WITHDRAWN : RELATION_COPY;
    if (finding_is_put_away(policy, found))
        return RELATION_OTHER;
    if (is_unseen(&copy->filing, recorded) &&
        !looks_folded(&policy->folding, found->place.folder, &found->labels) &&
        strcmp(recorded->place.folder, folder) != 0)
        return RELATION_SUCCESSOR;
    return is_twin(arena, policy, found, recorded) ? RELATION_TWIN : RELATION_OTHER;
}

bool finding_revives(const struct copy *copy, const struct found *found)
{
    return copy->ground == GROUND_DISCARDED && !found_is_discarded(found);
}

/* A folder that has gone was renamed, rather than emptied by hand, unless its mail is now where the
 * reader puts what they rescue or dismiss. */
static bool was_renamed(struct arena *arena, const struct policy *policy, const char *from,
                        const struct found *found)
{
    const char *to = found->place.folder;
    return policy->folders.count && !names_has(&policy->folders, from) && !folder_is_inbox(to) &&
           !role_discards(found->role) && !config_is_folded(arena, policy->config, to);
}

static bool has_been_moved(struct arena *arena, const struct policy *policy,
                           const struct filing *filing, const struct found *found)
{
    bool is_in_folded = folding_has_folder(&policy->folding, found->place.folder);
    if (filing->folded && is_in_folded)
        return false; /* that folder may have been renamed, and the setting with it */
    /* Where the host chose the folder, only the folded one shows the reader's hand. */
    if (!*filing->place.folder)
        return filing->placed_by == PLACED_BY_HOST && is_in_folded;
    return strcmp(filing->place.folder, found->place.folder) != 0 &&
           (filing->placed_by == PLACED_BY_READER ||
            !was_renamed(arena, policy, filing->place.folder, found));
}

static void note_moving(struct filing *filing, const char *folder)
{
    bool was_moved = filing->placed_by == PLACED_BY_READER;
    bool is_back = was_moved && strcmp(filing->origin, folder) == 0;
    filing->placed_by = is_back ? PLACED_BY_UNKNOWN : PLACED_BY_READER;
    filing->origin = is_back ? "" : was_moved ? filing->origin : filing->place.folder;
    filing->folded = CAUSE_NONE;
    filing->by_rule = false;
}

static void note_staying(struct filing *filing, const struct found *found,
                         const struct headers *headers)
{
    bool is_named = headers->are_its_own && headers->name_its_folder;
    bool is_where_sent = *filing->place.folder
                             ? strcmp(filing->place.folder, found->place.folder) == 0
                             : is_named && found->untouched;
    filing->by_rule &= is_where_sent;
    /* A ledger may have taken mail for found, though its header says that we sent it there. */
    if (filing->placed_by == PLACED_BY_READER ||
        (is_where_sent && filing->placed_by == PLACED_BY_UNKNOWN && !is_named))
        return;
    filing->placed_by = is_where_sent ? PLACED_BY_US : PLACED_BY_UNKNOWN;
}

struct filing finding_filing(struct arena *arena, const struct policy *policy,
                             const struct filing *was, const struct found *found,
                             const struct headers *headers)
{
    struct filing filing = *was;
    if (has_been_moved(arena, policy, was, found))
        note_moving(&filing, found->place.folder);
    else
        note_staying(&filing, found, headers);
    filing.place = found->place;

    if (looks_folded(&policy->folding, found->place.folder, &found->labels) && !filing.folded) {
        filing.folded = CAUSE_FOUND_FOLDED;
        filing.given.flags |= FLAG_SEEN;
    }
    if (filing.folded == CAUSE_FOUND_FOLDED && filing.placed_by != PLACED_BY_READER &&
        headers->wished_folded)
        filing.folded = CAUSE_RULE;
    /* Some hosts cannot set labels. Then they are still owed, until the reader has had a say. */
    bool is_first_sight = was->placed_by == PLACED_BY_NOBODY || was->placed_by == PLACED_BY_HOST;
    if (is_first_sight && found->untouched)
        filing.given = labels_without(arena, &filing.given, &headers->labels);
    else if (is_first_sight)
        filing.given = labels_with(arena, &filing.given, &headers->labels);
    return filing;
}

bool finding_must_assume(const struct copy *copy, bool sees_mailbox, bool sees_hosts_mail)
{
    return !sees_mailbox || (copy->filing.placed_by == PLACED_BY_HOST && !sees_hosts_mail);
}

struct found finding_as_recorded(const struct config *config, const struct filing *filing)
{
    return (struct found){.place = filing->place,
                          .role = folder_role(&config->trash, filing->place.folder),
                          .labels.flags = filing->given.flags & FLAG_SEEN,
                          .undo_data = ""};
}

enum arrival finding_arrival(const struct copy *copy, const struct found *stored, bool same_body)
{
    if (!stored || found_is_discarded(stored))
        return ARRIVAL_FIRST;
    return copy->filing.placed_by == PLACED_BY_DELIVERY && same_body ? ARRIVAL_RETRY : ARRIVAL_TWIN;
}
