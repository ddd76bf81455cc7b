/* Finding messages by their keys, or else by Message-ID. The server's SEARCH only narrows the
 * field, since it matches parts of a field and ignores case. */
#include "gitbox/base/digest.h"
#include "internal.h"

enum {
    IDS_PER_SEARCH = 50, /* each nests one level deeper, and servers limit that */
    MAX_SEARCHED_IDS = 200,
    SMALL_FOLDER = 100,
    HEADERS_AT_ONCE = 10000,
};

struct quest {
    struct lookup *search;
    struct imap_folder *hint;
    struct quest *namesake; /* the next with the same Message-ID */
};

struct quests {
    struct quest **items;
    size_t count;
};

struct hunt {
    struct imap *imap;
    struct arena *results;
    bool for_unread;
    ARRAY_OF(struct quest) quests;
};

static void add_candidate(const struct hunt *hunt, struct quest *quest, uint32_t uid)
{
    const struct imap *imap = hunt->imap;
    *ARRAY_PUSH(hunt->results, &quest->search->candidates) =
        (struct place){arena_copy(hunt->results, imap->selection.folder->name),
                       imap_key(hunt->results, imap->client.view.validity, uid)};
}

/* Takes as many Message-IDs as one SEARCH can carry. NULL if the first cannot be sent. */
static const char *take_criteria(struct arena *arena, struct names *ids)
{
    struct buf criteria = {arena};
    for (size_t count = 1;; count++) {
        struct span id = span_of(ids->items[0]);
        *ids = (struct names){ids->items + 1, ids->count - 1};
        bool is_last = !ids->count || count == IDS_PER_SEARCH ||
                       criteria.len + 2 * id.len > IMAP_MAX_COMMAND - 3 * IMAP_MAX_NAME;
        buf_add_string(&criteria, is_last ? "HEADER Message-ID " : "OR HEADER Message-ID ");
        if (id.len > IMAP_MAX_NAME || !imap_quote(&criteria, id))
            return NULL;
        if (is_last)
            return buf_string(&criteria);
        buf_add_byte(&criteria, ' ');
    }
}

/* The UIDs whose headers are worth fetching: all of them, unless a search is cheaper. */
static bool narrow(const struct hunt *hunt, struct arena *arena, struct names ids,
                   struct uids *uids)
{
    struct imap *imap = hunt->imap;
    struct client *client = &imap->client;
    bool searching = ids.count <= MAX_SEARCHED_IDS && client->view.exists > SMALL_FOLDER;
    while (searching && ids.count) {
        const char *criteria = take_criteria(arena, &ids);
        searching = criteria && uids_search(client, arena, criteria, uids) == ANSWER_OK;
    }
    if (!searching && hunt->for_unread)
        searching = uids_search(client, arena, "UNSEEN", uids) == ANSWER_OK;
    uids_sort(uids);
    return searching || uids_from(client, arena, imap->selection.folder->name, 1, uids);
}

static bool compare_headers(const struct hunt *hunt, const struct table *by_id,
                            const uint32_t *uids, size_t count)
{
    struct arena arena = {0};
    struct wants wants = {0};
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(&arena, &wants)->uid = uids[i];
    bool answered = imap_identify(hunt->imap, &wants);
    ARRAY_EACH (want, &wants)
        if (want->result == RESULT_DONE && want->identity.id)
            for (struct quest *quest = table_get(by_id, want->identity.id); quest;
                 quest = quest->namesake)
                add_candidate(hunt, quest, want->uid);
    arena_free(&arena);
    return answered;
}

static bool try_ids(const struct hunt *hunt, struct arena *arena, const struct quests *quests)
{
    struct table by_id = {arena};
    struct names ids = {0};
    ARRAY_EACH (quest, quests) {
        const char *id = (*quest)->search->message_id;
        uint64_t key = digest_of(span_of(id));
        if (!((*quest)->namesake = table_get(&by_id, key)))
            names_add(arena, &ids, id);
        table_set(&by_id, key, *quest);
    }
    struct uids uids = {0};
    if (ids.count && !narrow(hunt, arena, ids, &uids))
        return false;
    bool answered = true;
    for (size_t done = 0; done < uids.count; done += HEADERS_AT_ONCE) {
        size_t left = uids.count - done;
        answered &= compare_headers(hunt, &by_id, uids.items + done,
                                    left < HEADERS_AT_ONCE ? left : HEADERS_AT_ONCE);
    }
    return answered;
}

static bool search_own_folder(const struct hunt *hunt, struct visit *visit)
{
    enum result opened = imap_visit(hunt->imap, visit, ACCESS_READ);
    if (opened != RESULT_DONE)
        return opened == RESULT_GONE;
    struct arena arena = {0};
    struct quests missing = {0};
    bool answered = imap_identify(hunt->imap, &visit->wants);
    ARRAY_EACH (want, &visit->wants) {
        struct quest *quest = want->owner;
        const char *id = quest->search->message_id;
        if (want->result == RESULT_DONE && identity_fits(&want->identity, id))
            add_candidate(hunt, quest, want->uid);
        else if (*id)
            *ARRAY_PUSH(&arena, &missing) = quest;
    }
    answered &= try_ids(hunt, &arena, &missing);
    arena_free(&arena);
    return answered;
}

static bool search_other_folder(const struct hunt *hunt, const struct quests *strays,
                                struct imap_folder *folder)
{
    struct arena arena = {0};
    struct quests quests = {0};
    ARRAY_EACH (quest, strays)
        if ((*quest)->hint != folder)
            *ARRAY_PUSH(&arena, &quests) = *quest;
    enum result opened = quests.count ? imap_reopen(hunt->imap, folder, ACCESS_READ) : RESULT_GONE;
    bool answered = opened == RESULT_DONE
                        ? !hunt->imap->client.view.exists || try_ids(hunt, &arena, &quests)
                        : opened == RESULT_GONE;
    arena_free(&arena);
    return answered;
}

static bool search_elsewhere(const struct hunt *hunt, struct arena *arena)
{
    struct directory *directory = &hunt->imap->directory;
    struct quests strays = {0};
    ARRAY_EACH (quest, &hunt->quests)
        if (quest->search->anywhere && !quest->search->candidates.count &&
            *quest->search->message_id)
            *ARRAY_PUSH(arena, &strays) = quest;
    if (!strays.count)
        return true;
    struct listed_folders folders = {0};
    bool answered = imap_folders(&hunt->imap->store, arena, &folders);
    ARRAY_EACH (folder, &folders)
        if (folder->role != ROLE_ALL)
            answered &=
                search_other_folder(hunt, &strays, directory_folder(directory, folder->name));
    return answered;
}

bool imap_locate(struct store *store, struct arena *arena, struct lookups *searches)
{
    struct imap *imap = imap_of(store);
    ARRAY_EACH (search, searches)
        search->candidates = (struct places){0};
    if (!searches->count || !imap_connect(store))
        return !searches->count;
    struct arena scratch = {0};
    struct hunt hunt = {imap, arena, searches->for_unread};
    struct visits visits = {0};
    ARRAY_EACH (search, searches)
        *ARRAY_PUSH(&scratch, &hunt.quests) =
            (struct quest){search, directory_folder(&imap->directory, search->place.folder)};
    ARRAY_EACH (quest, &hunt.quests)
        imap_plan_visit(imap, &scratch, &visits, quest->hint,
                        (struct want){.owner = quest, .key = quest->search->place.key});
    bool answered = true;
    ARRAY_EACH (visit, &visits)
        answered &= search_own_folder(&hunt, visit);
    answered &= search_elsewhere(&hunt, &scratch);
    arena_free(&scratch);
    return answered && health_ok(&imap->client.health);
}
