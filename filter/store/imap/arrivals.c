/* Recognising messages in their target, among all that has come since just before they were sent.
 * COPYUID would say, but it is optional, and Yahoo pairs its numbers wrongly. */
#include "apply.h"

enum {
    MAX_SPARE_UIDS = 100, /* with more, ask which are in use */
    MAX_LINKED = 100,     /* so many stay in the cache under their new UIDs; a link costs memory */
};

/* The attempts and the arrivals that share a digest, and are not paired yet. */
struct group {
    size_t attempts, arrivals;
    struct imap_message *arrival;
};

static uint32_t first_new_uid(const struct attempts *attempts, uint32_t validity)
{
    uint32_t first = UINT32_MAX;
    ARRAY_EACH (attempt, attempts) {
        struct watermark before = (*attempt)->before;
        if (!before.next || (before.validity && before.validity != validity))
            return 1;
        first = before.next < first ? before.next : first;
    }
    return first;
}

/* False if some could not be seen. */
static bool identify_new(const struct pass *pass, struct imap_folder *folder,
                         const struct attempts *attempts, struct imap_messages *arrivals)
{
    struct client *client = &pass->imap->client;
    uint32_t first = first_new_uid(attempts, client->view.validity), next = client->view.next;
    struct uids uids = {0};
    if (next >= first && next - first >= attempts->count &&
        next - first <= attempts->count + MAX_SPARE_UIDS)
        for (uint32_t uid = first; uid < next; uid++)
            *ARRAY_PUSH(pass->arena, &uids) = uid;
    else if (!uids_from(client, pass->arena, folder->name, first, &uids))
        return false;
    ARRAY_EACH (uid, &uids) {
        ARRAY_PUSH(pass->arena, arrivals)->uid = *uid;
        if (*uid >= folder->seen.next)
            folder->seen.next = *uid + 1;
    }
    return imap_fetch(
        pass->imap, arrivals,
        &(struct receiver){.extent = EXTENT_HEADER, .identity_only = true, .skips_cache = true});
}

static struct group *group_for(struct table *groups, const struct identity *identity, bool exactly)
{
    uint64_t key = exactly ? identity->print : identity->id;
    key += !key;
    struct group *group = table_get(groups, key);
    if (!group)
        table_set(groups, key, group = arena_alloc(groups->arena, sizeof *group));
    return group;
}

static void mark_found(const struct pass *pass, struct attempt *attempt, const char *key)
{
    attempt->key = key;
    attempt->phase = client_can(&pass->imap->client, CAN_MOVE) ? PHASE_ARRIVED : PHASE_DOUBLED;
}

/* Pairs an attempt with an arrival where each is the only one of its kind: by all that is known of
 * them, or by Message-ID alone, since some servers give a message another size when it moves. */
static struct table pair(const struct pass *pass, const struct attempts *attempts,
                         struct imap_messages *arrivals, bool exactly)
{
    struct table groups = {.arena = pass->arena};
    ARRAY_EACH (arrival, arrivals) {
        if (arrival->result != RESULT_DONE || arrival->owner)
            continue;
        struct group *group = group_for(&groups, &arrival->identity, exactly);
        group->arrivals++;
        group->arrival = arrival;
    }
    ARRAY_EACH (attempt, attempts)
        if ((*attempt)->phase == PHASE_SENT)
            group_for(&groups, &(*attempt)->identity, exactly)->attempts++;
    ARRAY_EACH (attempt, attempts) {
        if ((*attempt)->phase != PHASE_SENT || !(exactly || (*attempt)->identity.id))
            continue;
        const struct group *group = group_for(&groups, &(*attempt)->identity, exactly);
        if (group->attempts != 1 || group->arrivals != 1)
            continue;
        group->arrival->owner = *attempt;
        if (exactly && attempts->count <= MAX_LINKED)
            cache_link(&pass->imap->cache, (*attempt)->cache_key,
                       imap_cache_key(pass->imap, group->arrival->uid));
        mark_found(pass, *attempt,
                   imap_key(pass->arena, pass->imap->client.view.validity, group->arrival->uid));
    }
    return groups;
}

/* On Gmail, a message that had the target's label already keeps its old UID there. */
static bool find_labelled(const struct pass *pass, const struct attempts *attempts)
{
    struct attempts lost = {0};
    struct lookups lookups = {0};
    ARRAY_EACH (attempt, attempts)
        if ((*attempt)->phase == PHASE_SENT) {
            *ARRAY_PUSH(pass->arena, &lost) = *attempt;
            *ARRAY_PUSH(pass->arena, &lookups) =
                (struct lookup){.place = {.folder = (*attempt)->target->name, .key = ""},
                                .message_id = (*attempt)->change->message_id,
                                .stamp = ""};
        }
    bool answered = imap_locate(&pass->imap->store, pass->arena, &lookups);
    for (size_t i = 0; i < lost.count; i++) {
        const struct lookup *lookup = &lookups.items[i];
        if (lookup->candidates.count == 1)
            mark_found(pass, lost.items[i], lookup->candidates.items[0].key);
        else if (lookup->candidates.count || !*lookup->message_id)
            answered = false;
    }
    return answered;
}

/* For a message that was not recognised. It `may_be_there` all the same. */
static void give_up(const struct pass *pass, struct attempt *attempt, bool may_be_there)
{
    struct client *client = &pass->imap->client;
    const char *name = attempt->target->name;
    attempt->key = "";
    if (!health_ok(&client->health)) {
        attempt_close(pass, attempt, RESULT_FAILED);
    } else if (!client_can(client, CAN_MOVE)) {
        attempt->phase = PHASE_UNSEEN;
    } else if (!may_be_there) {
        attempt_close(pass, attempt, RESULT_GONE);
    } else if (!attempt_has_labels(attempt)) {
        attempt_close(pass, attempt, RESULT_DONE);
    } else {
        client_fail(client, TROUBLE_PROTOCOL, name,
                    "mail that was moved to %s could not be labelled there; try again", name);
        attempt_close(pass, attempt, RESULT_FAILED);
    }
}

void arrivals_recognise(const struct pass *pass, struct imap_folder *folder,
                        const struct attempts *attempts)
{
    struct imap *imap = pass->imap;
    struct imap_messages arrivals = {0};
    enum access access = ACCESS_READ;
    ARRAY_EACH (attempt, attempts)
        if (attempt_has_labels(*attempt) || !client_can(&imap->client, CAN_MOVE))
            access = ACCESS_WRITE;
    enum result opened = imap_reopen(imap, folder, access); /* for its UIDNEXT */
    if (opened != RESULT_DONE) {
        if (opened == RESULT_GONE)
            client_refused(&imap->client, "open", folder->name);
        attempts_close(pass, attempts, RESULT_FAILED);
        return;
    }
    bool saw_all = identify_new(pass, folder, attempts, &arrivals);
    pair(pass, attempts, &arrivals, true);
    struct table by_id = {.arena = pass->arena};
    if (saw_all)
        by_id = pair(pass, attempts, &arrivals, false);
    if (client_can(&imap->client, CAN_GMAIL))
        saw_all &= find_labelled(pass, attempts);
    ARRAY_EACH (attempt, attempts)
        if ((*attempt)->phase == PHASE_SENT)
            give_up(pass, *attempt,
                    !saw_all || group_for(&by_id, &(*attempt)->identity, false)->arrivals > 0);
}
