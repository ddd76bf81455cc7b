#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "client.h"

enum { COMMAND_WORDS = 64 }; /* room for a tag, a verb, spaces and the line end */

int uids_compare(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

void uids_sort(struct uids *uids)
{
    if (!uids->count)
        return;
    qsort(uids->items, uids->count, sizeof *uids->items, uids_compare);
    size_t kept = 1;
    for (size_t i = 1; i < uids->count; i++)
        if (uids->items[i] != uids->items[kept - 1])
            uids->items[kept++] = uids->items[i];
    uids->count = kept;
}

bool uids_has(const struct uids *uids, uint32_t uid)
{
    return uids->count && bsearch(&uid, uids->items, uids->count, sizeof uid, uids_compare);
}

static const char *take_set(const struct client *client, struct arena *arena, struct uids *rest,
                            size_t room)
{
    const uint32_t *uids = rest->items;
    size_t limit = client->message_limit, taken = 0;
    if (!limit || limit > rest->count)
        limit = rest->count;
    struct buf set = {.arena = arena};
    while (taken < limit) {
        size_t last = taken;
        while (last + 1 < limit && uids[last + 1] == uids[last] + 1)
            last++;
        char range[sizeof ",4294967295:4294967295"];
        (void)snprintf(range, sizeof range, last > taken ? "%s%" PRIu32 ":%" PRIu32 : "%s%" PRIu32,
                       taken ? "," : "", uids[taken], uids[last]);
        if (taken && set.len + strlen(range) > room)
            break;
        buf_add_string(&set, range);
        taken = last + 1;
    }
    *rest = (struct uids){.items = rest->items + taken, .count = rest->count - taken};
    return buf_string(&set);
}

const char *uids_command(const struct client *client, struct arena *arena, const char *verb,
                         struct uids *rest, const char *tail)
{
    size_t room = IMAP_MAX_COMMAND - COMMAND_WORDS - strlen(tail);
    return arena_printf(arena, "UID %s %s%s%s", verb, take_set(client, arena, rest, room),
                        *tail ? " " : "", tail);
}

enum answer uids_run_once(struct client *client, const char *verb, struct uids *rest,
                          const char *tail)
{
    struct arena arena = {0};
    struct uids after = *rest;
    const char *command = uids_command(client, &arena, verb, &after, tail);
    enum answer answer = client_ask(client, NULL, "%s", command);
    /* One of them had vanished. Now that we have been told, the server will pass over it. */
    if (answer == ANSWER_REFUSED && client_replied(client, "EXPUNGEISSUED"))
        answer = client_ask(client, NULL, "%s", command);
    if (answer == ANSWER_OK)
        *rest = after;
    arena_free(&arena);
    return answer;
}

enum answer uids_run(struct client *client, const char *verb, struct uids *rest, const char *tail)
{
    enum answer answer = ANSWER_OK;
    while (answer == ANSWER_OK && rest->count)
        answer = uids_run_once(client, verb, rest, tail);
    return answer;
}

/* Takes "1 2 3" or "1:3,5". */
static void add_hits(struct hits *hits, struct span rest)
{
    for (uint32_t first, last; response_take_number(&rest, &first); span_take(&rest, ",")) {
        if (!span_take(&rest, ":") || !response_take_number(&rest, &last))
            last = first;
        uint32_t low = first < last ? first : last, high = first < last ? last : first;
        if (hits->uids->count + (high - low) > IMAP_MAX_REPLY / sizeof low) {
            hits->is_garbled = true;
            return;
        }
        for (uint64_t uid = low ? low : 1; uid <= high; uid++)
            *ARRAY_PUSH(hits->arena, hits->uids) = (uint32_t)uid;
    }
    hits->is_garbled |= rest.len && !span_starts(rest, "(");
}

void uids_take(void *hits, struct response *response)
{
    if (response_is(response, "SEARCH"))
        add_hits(hits, span_trim(response->rest));
    if (response_is(response, "ESEARCH"))
        add_hits(hits, grammar_esearch(response));
}

static void take_fetched_uid(void *context, struct response *response)
{
    struct hits *hits = context;
    struct fetched fetched = {0};
    if (grammar_fetch(response, &fetched) && fetched.uid)
        *ARRAY_PUSH(hits->arena, hits->uids) = fetched.uid;
}

/* The lowest UID that was looked at, if the last reply says that lower ones were not; else 0. */
static uint32_t stopped_at(const struct client *client)
{
    struct span value;
    uint32_t limit, uid = 0;
    if (response_code(span_of(client->reply), "MESSAGELIMIT", &value) &&
        response_take_number(&value, &limit))
        response_take_number(&value, &uid);
    return uid;
}

enum answer uids_search(struct client *client, struct arena *arena, const char *criteria,
                        struct uids *found)
{
    struct hits hits = {.arena = arena, .uids = found};
    const struct reader reader = {.take = uids_take, .context = &hits};
    enum answer answer = client_ask(client, &reader, "UID SEARCH %s", criteria);
    uint32_t bound = UINT32_MAX;
    for (uint64_t looked_at = 0; answer == ANSWER_OK && stopped_at(client) > 1;) {
        looked_at += client->message_limit ? client->message_limit : 1;
        if (stopped_at(client) >= bound || looked_at > client->view.exists ||
            found->count > IMAP_MAX_REPLY / sizeof(uint32_t))
            return ANSWER_REFUSED;
        bound = stopped_at(client);
        answer =
            client_ask(client, &reader, "UID SEARCH UID 1:%" PRIu32 " %s", bound - 1, criteria);
    }
    return answer == ANSWER_OK && hits.is_garbled ? ANSWER_REFUSED : answer;
}

/* Adds the UIDs of a set that are in use; by FETCH if SEARCH is refused. */
static bool add_used(struct client *client, struct arena *arena, const char *set, bool by_fetch,
                     struct uids *found)
{
    enum answer answer =
        by_fetch ? ANSWER_REFUSED
                 : uids_search(client, arena, arena_printf(arena, "UID %s", set), found);
    if (answer != ANSWER_REFUSED || (!by_fetch && client_may_retry(client)))
        return answer == ANSWER_OK;
    struct hits hits = {.arena = arena, .uids = found};
    const struct reader reader = {.name = "FETCH", .take = take_fetched_uid, .context = &hits};
    return client_ask(client, &reader, "UID FETCH %s (UID)", set) == ANSWER_OK &&
           !stopped_at(client);
}

/* How many messages there can be from a UID on; 0 if that is not known. */
static uint32_t most_from(const struct view *view, uint32_t first)
{
    uint32_t count = view->exists < INT32_MAX ? view->exists : 0;
    uint32_t given = view->next > first ? view->next - first : 0;
    return first == 1 || count < given ? count : given;
}

bool uids_from(struct client *client, struct arena *arena, const char *folder, uint32_t first,
               struct uids *found)
{
    const char *set = arena_printf(arena, "%" PRIu32 ":*", first);
    *found = (struct uids){0};
    if (!add_used(client, arena, set, client->search_fails, found))
        return client_refused(client, "list the mail in", folder);
    size_t searched = found->count;
    if (!client->search_fails && (!searched || searched < most_from(&client->view, first))) {
        /* Some servers turn this down where there is no mail, or too much. */
        bool is_answered = add_used(client, arena, set, true, found);
        if (!is_answered && !searched && client->view.exists)
            return client_refused(client, "list the mail in", folder);
        client->search_fails = is_answered && found->count > 2 * searched;
    }
    if (!found->count && first == 1 && client->view.exists && client->view.exists < INT32_MAX)
        return client_fail(client, TROUBLE_PROTOCOL, folder,
                           "the server counts mail in %s, but lists none; tell its administrator",
                           folder);
    uids_sort(found);
    while (found->count && found->items[0] < first) /* "N:*" always includes the last message */
        *found = (struct uids){.items = found->items + 1, .count = found->count - 1};
    return true;
}

static bool search_among(struct client *client, struct arena *arena, const struct uids *asked,
                         struct uids *found)
{
    *found = (struct uids){0};
    for (struct uids rest = *asked; rest.count;) {
        uint32_t first = rest.items[0];
        const char *set = take_set(client, arena, &rest, IMAP_MAX_COMMAND - 2 * COMMAND_WORDS);
        if (rest.count && !client->message_limit) { /* too many to name: ask for their range */
            set = arena_printf(arena, "%" PRIu32 ":%" PRIu32, first, rest.items[rest.count - 1]);
            rest.count = 0;
        }
        if (!add_used(client, arena, set, client->search_fails, found))
            return false;
    }
    uids_sort(found);
    return true;
}

bool uids_present(struct client *client, struct arena *arena, const char *folder,
                  const struct uids *asked, struct uids *found)
{
    /* A server answers from the folder as we last knew it, and tells of changes only then. */
    client->view.has_changed = false;
    bool answered = search_among(client, arena, asked, found);
    if (answered && client->view.has_changed)
        answered = search_among(client, arena, asked, found);
    if (answered && asked->count && !found->count && !client->search_fails) {
        client->search_fails = true; /* for one try, since an empty search is no proof */
        answered = search_among(client, arena, asked, found);
        client->search_fails = found->count > 0;
    }
    return answered || client_refused(client, "search", folder);
}
