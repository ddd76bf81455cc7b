/* Finding messages by their keys, or else by Message-ID. The server's SEARCH only narrows the
 * field, since it matches parts of a field and ignores case; and it is used only once it has found
 * a message that is known to be there, since some servers find none. */
#include "gitbox/base/digest.h"
#include "gitbox/mail/mail.h"
#include "internal.h"

#define EVERYTHING "UID 1:*"

enum {
    IDS_PER_SEARCH = 50, /* each nests one level deeper, and servers limit that */
    MAX_SEARCHED_IDS = 200,
    MAX_TESTED_FOLDERS = 4,
    HEADERS_AT_ONCE = 10000,
};

/* The lookups that have one Message-ID. */
struct same_id {
    struct lookup *lookup;
    struct same_id *next;
};

struct locating {
    struct imap *imap;
    struct arena *results, *arena;
    struct lookups *lookups;
    struct table by_id;
    bool anywhere; /* other folders than a lookup's own count now */
};

/* A message that a SEARCH must find. */
struct sample {
    struct locating *locating;
    struct imap_folder *folder;
    const char *id;
};

/* With an owner, a message is that lookup's by its key. */
static void compare(void *context, struct imap_message *message, const struct fetched *fetched)
{
    const struct locating *locating = context;
    const struct place place = {.folder = locating->imap->selection.folder->name,
                                .key = message->key};
    struct same_id own = {.lookup = message->owner}, *same = &own;
    (void)fetched;
    if (!own.lookup)
        same = message->identity.id ? table_get(&locating->by_id, message->identity.id) : NULL;
    for (; same; same = same->next) {
        struct lookup *lookup = same->lookup;
        const struct imap_folder *folder =
            directory_folder(&locating->imap->directory, lookup->place.folder);
        if (identity_fits(&message->identity, lookup->message_id) &&
            (locating->anywhere || folder->name == place.folder))
            *ARRAY_PUSH(locating->results, &lookup->candidates) =
                place_copy(locating->results, &place);
    }
}

/* Unless it is `thorough`, a message that does not come at the first asking is taken to be gone. */
static bool compare_all(struct locating *locating, struct batches *batches, bool thorough)
{
    struct imap *imap = locating->imap;
    bool answered = true;
    imap_fetch_together(
        imap, batches,
        &(struct receiver){
            .extent = EXTENT_HEADER, .identity_only = true, .take = compare, .context = locating});
    ARRAY_EACH (batch, batches) {
        if (!batch->messages.count || (batch->was_asked_for && !thorough))
            continue;
        enum result opened = batch_open(imap, batch, ACCESS_READ);
        answered &=
            opened == RESULT_DONE ? imap_identify(imap, &batch->messages) : opened == RESULT_GONE;
        ARRAY_EACH (message, &batch->messages)
            if (message->result == RESULT_DONE)
                compare(locating, message, NULL);
    }
    return answered;
}

/* Takes as many Message-IDs as one SEARCH can carry. NULL if the first cannot be sent. */
static const char *take_criteria(struct arena *arena, struct names *ids, enum id_form form)
{
    struct buf criteria = {.arena = arena};
    for (size_t count = 1;; count++) {
        struct span id =
            span_of(arena_printf(arena, form == ID_BARE ? "%s" : "<%s>", ids->items[0]));
        *ids = (struct names){.items = ids->items + 1, .count = ids->count - 1};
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

static struct query search_query(struct arena *arena, struct imap_folder *folder,
                                 const char *criteria, bool unseen)
{
    struct hits *hits = arena_alloc(arena, sizeof *hits);
    *hits = (struct hits){.arena = arena, .uids = arena_alloc(arena, sizeof *hits->uids)};
    return (struct query){
        .folder = folder,
        .command = arena_printf(arena, "UID SEARCH %s%s", unseen ? "UNSEEN " : "", criteria),
        .reader = {.take = uids_take, .context = hits}};
}

static void take_sample(void *context, struct response *response)
{
    struct sample *sample = context;
    struct fetched fetched = {0};
    if (*sample->id || !grammar_fetch(response, &fetched) || !fetched.mail)
        return;
    struct mail mail = mail_split(buf_span(&fetched.mail->head));
    sample->id = mail_message_id(sample->locating->arena, &mail);
    sample->folder = sample->locating->imap->selection.folder;
}

/* Searches, in both forms, for the last message of one of the folders. */
static enum id_form test_search(struct locating *locating, const struct imap_folders *folders)
{
    struct arena *arena = locating->arena;
    struct sample sample = {.locating = locating, .id = ""};
    struct queries fetches = {0}, searches = {0};
    ARRAY_EACH (folder, folders)
        if (!(*folder)->status.is_empty && fetches.count < MAX_TESTED_FOLDERS)
            *ARRAY_PUSH(arena, &fetches) = (struct query){
                .folder = *folder,
                .command = "UID FETCH * " IDENTITY_ITEMS,
                .reader = {.name = "FETCH", .take = take_sample, .context = &sample}};
    imap_query(locating->imap, &fetches, IMAP_WINDOW);
    for (enum id_form form = ID_BRACKETED; *sample.id && form <= ID_BARE; form++) {
        const char *criteria =
            take_criteria(arena, &(struct names){.items = &sample.id, .count = 1}, form);
        if (criteria)
            *ARRAY_PUSH(arena, &searches) = search_query(arena, sample.folder, criteria, false);
    }
    imap_query(locating->imap, &searches, IMAP_WINDOW);
    ARRAY_EACH (query, &searches)
        if (((struct hits *)query->reader.context)->uids->count)
            return query == searches.items ? ID_BRACKETED : ID_BARE;
    return searches.count ? ID_NOT_FOUND : ID_UNTESTED;
}

/* What to search each folder for: these Message-IDs, or else everything. */
static struct names choose_criteria(struct locating *locating, const struct imap_folders *folders,
                                    struct names ids)
{
    static const char *const everything[] = {EVERYTHING, NULL};
    struct imap *imap = locating->imap;
    struct names all = {0};
    if (ids.count > MAX_SEARCHED_IDS)
        return names_of(everything);
    if (imap->id_form == ID_UNTESTED)
        imap->id_form = test_search(locating, folders);
    while (ids.count) {
        const char *criteria = take_criteria(locating->arena, &ids, imap->id_form);
        if (!criteria || imap->id_form == ID_UNTESTED || imap->id_form == ID_NOT_FOUND)
            return names_of(everything);
        names_add(locating->arena, &all, criteria);
    }
    return all;
}

/* Joins what a folder's searches have found. If one has failed, that is all of its mail. */
static bool gather_hits(struct locating *locating, struct query *first, size_t count,
                        struct uids *uids)
{
    struct imap *imap = locating->imap;
    for (const struct query *query = first; query < first + count; query++) {
        const struct hits *hits = query->reader.context;
        bool is_doubtful = !hits->uids->count &&
                           strcmp(query->command, "UID SEARCH " EVERYTHING) == 0 && query->has_mail;
        if (!query->is_answered || hits->is_garbled || is_doubtful ||
            query->validity != first->validity || imap->client.search_fails) {
            enum result opened = imap_reopen(imap, first->folder, ACCESS_READ);
            *uids = (struct uids){0};
            first->validity = imap->client.view.validity;
            if (opened != RESULT_DONE)
                return opened == RESULT_GONE;
            return uids_from(&imap->client, locating->arena, first->folder->name, 1, uids);
        }
        ARRAY_EACH (uid, hits->uids)
            *ARRAY_PUSH(locating->arena, uids) = *uid;
    }
    uids_sort(uids);
    return true;
}

static bool search_folders(struct locating *locating, const struct imap_folders *folders,
                           struct names ids)
{
    struct names criteria = choose_criteria(locating, folders, ids);
    struct queries queries = {0};
    ARRAY_EACH (folder, folders)
        ARRAY_EACH (each, &criteria)
            *ARRAY_PUSH(locating->arena, &queries) =
                search_query(locating->arena, *folder, *each, locating->lookups->for_unread);
    imap_query(locating->imap, &queries, IMAP_SEARCH_WINDOW);
    struct arena arena = {0};
    struct batches batches = {0};
    bool answered = true;
    for (size_t at = 0, count = 0; at < queries.count; at += criteria.count) {
        struct query *query = &queries.items[at];
        struct uids uids = {0};
        answered &= gather_hits(locating, query, criteria.count, &uids);
        ARRAY_EACH (uid, &uids) {
            batches_add(locating->imap, &arena, &batches, query->folder,
                        (struct imap_message){.key = imap_key(&arena, query->validity, *uid)});
            if (++count % HEADERS_AT_ONCE)
                continue;
            answered &= compare_all(locating, &batches, true);
            arena_free(&arena);
            batches = (struct batches){0};
        }
    }
    answered &= compare_all(locating, &batches, true);
    arena_free(&arena);
    return answered;
}

/* Looks for those that have no candidate yet: in their own folders, or else in all. Unread mail is
 * little enough to be looked for in all at once. */
static bool search_by_id(struct locating *locating, bool anywhere)
{
    struct imap *imap = locating->imap;
    struct arena *arena = locating->arena;
    struct names ids = {0};
    struct imap_folders folders = {0};
    struct table is_own = {.arena = arena};
    locating->anywhere = anywhere;
    locating->by_id = (struct table){.arena = arena};
    ARRAY_EACH (lookup, locating->lookups) {
        uint64_t id = digest_of(span_of(lookup->message_id));
        if (lookup->candidates.count || !id ||
            (anywhere ? !lookup->anywhere : lookup->anywhere && locating->lookups->for_unread))
            continue;
        struct same_id *same = arena_alloc(arena, sizeof *same);
        *same = (struct same_id){.lookup = lookup, .next = table_get(&locating->by_id, id)};
        if (!same->next)
            names_add(arena, &ids, lookup->message_id);
        table_set(&locating->by_id, id, same);
        table_set(
            &is_own,
            digest_add(0, span_of(directory_folder(&imap->directory, lookup->place.folder)->name)),
            same);
    }
    if (!ids.count)
        return true;
    bool answered = imap_folders(&imap->store, arena, &(struct listed_folders){0});
    ARRAY_EACH (folder, &imap->directory.all)
        if ((*folder)->is_listed &&
            (anywhere ? directory_role(&imap->directory, &imap->store.trash, *folder) != ROLE_ALL
                      : table_get(&is_own, digest_add(0, span_of((*folder)->name))) != NULL))
            *ARRAY_PUSH(arena, &folders) = *folder;
    return search_folders(locating, &folders, ids) && answered;
}

bool imap_locate(struct store *store, struct arena *arena, struct lookups *lookups)
{
    struct imap *imap = imap_of(store);
    ARRAY_EACH (lookup, lookups)
        lookup->candidates = (struct places){0};
    if (!lookups->count || !imap_connect(store))
        return !lookups->count;
    struct arena scratch = {0};
    struct locating locating = {
        .imap = imap, .results = arena, .arena = &scratch, .lookups = lookups};
    struct batches batches = {0};
    ARRAY_EACH (lookup, lookups)
        if (*lookup->place.key)
            batches_add(imap, &scratch, &batches,
                        directory_folder(&imap->directory, lookup->place.folder),
                        (struct imap_message){.owner = lookup, .key = lookup->place.key});
    bool answered = compare_all(&locating, &batches, !lookups->for_unread);
    answered &= search_by_id(&locating, false);
    answered &= search_by_id(&locating, true);
    arena_free(&scratch);
    return answered && health_ok(&imap->client.health);
}
