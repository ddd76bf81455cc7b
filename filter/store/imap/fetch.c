/* Fetching, and the identity that it gives a message. */
#include <stdlib.h>

#include "gitbox/base/digest.h"
#include "gitbox/mail/mail.h"
#include "gitbox/notice.h"
#include "internal.h"

#define FACTS "UID FLAGS INTERNALDATE RFC822.SIZE"

struct trip {
    struct imap *imap;
    struct arena arena;
    struct wants *wants;
    const struct errand *errand;
};

void imap_plan_visit(const struct imap *imap, struct arena *arena, struct visits *visits,
                     struct imap_folder *folder, struct want want)
{
    ARRAY_EACH (visit, visits)
        if (visit->folder == folder) {
            *ARRAY_PUSH(arena, &visit->wants) = want;
            return;
        }
    struct visit *visit = ARRAY_PUSH(arena, visits);
    if (folder == imap->selection.folder) {
        *visit = visits->items[0];
        visit = visits->items;
    }
    *visit = (struct visit){folder};
    *ARRAY_PUSH(arena, &visit->wants) = want;
}

enum result imap_visit(struct imap *imap, struct visit *visit, enum access access)
{
    enum result opened = imap_select(imap, visit->folder, access);
    ARRAY_EACH (want, &visit->wants)
        if (opened == RESULT_DONE)
            want->uid = imap_key_uid(want->key, imap->client.view.validity);
        else
            want->result = opened;
    return opened;
}

static uint64_t digest_pair(uint64_t so_far, uint64_t first, uint64_t second)
{
    const uint64_t pair[] = {first, second};
    return digest_add(so_far, (struct span){(const char *)pair, sizeof pair});
}

uint64_t imap_cache_key(const struct imap *imap, uint32_t uid)
{
    return digest_pair(digest_of(span_of(imap->selection.folder->name)), imap->client.view.validity,
                       uid);
}

static struct identity identity_of(struct arena *arena, const struct fetched *fetched)
{
    static const char *const fields[] = {"Date", "From", "Received"};
    struct mail mail = mail_split(buf_span(&fetched->mail->head));
    uint64_t id = digest_of(span_of(mail_message_id(arena, &mail)));
    uint64_t print = digest_pair(id, (uint64_t)fetched->arrival, fetched->size);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        print = digest_add(print, mail_field(&mail, fields[i]));
    return (struct identity){id, print};
}

bool identity_fits(const struct identity *identity, const char *message_id)
{
    return !*message_id || identity->id == digest_of(span_of(message_id));
}

/* Puts a header or a whole message in the cache. */
static struct identity remember(struct imap *imap, struct arena *arena,
                                const struct fetched *fetched, enum extent extent)
{
    const struct cached entry = {identity_of(arena, fetched), fetched->arrival,
                                 (uint32_t)fetched->size,
                                 extent == EXTENT_WHOLE ? (uint32_t)fetched->mail->size : 0};
    cache_put(&imap->cache, imap_cache_key(imap, fetched->uid), &entry, fetched->mail);
    return entry.identity;
}

static void reset(struct wants *wants)
{
    if (wants->count)
        qsort(wants->items, wants->count, sizeof *wants->items, uids_compare);
    ARRAY_EACH (want, wants)
        want->result = want->uid ? RESULT_FAILED : RESULT_GONE;
}

/* The first want with this UID, or NULL. */
static struct want *want_for(const struct wants *wants, uint32_t uid)
{
    struct want *want =
        bsearch(&(struct want){uid}, wants->items, wants->count, sizeof *want, uids_compare);
    while (want && want > wants->items && want[-1].uid == uid)
        want--;
    return want;
}

/* Servers give NIL or nothing for the text of a message that has just been expunged. */
static bool is_complete(const struct fetched *fetched, enum extent extent)
{
    if (extent == EXTENT_FLAGS)
        return fetched->has_labels;
    return fetched->has_labels && fetched->mail &&
           (extent == EXTENT_HEADER || fetched->mail->size || !fetched->size);
}

static void take_message(void *context, struct response *response)
{
    struct trip *trip = context;
    struct client *client = &trip->imap->client;
    const struct errand *errand = trip->errand;
    struct fetched fetched;
    struct want *want = NULL, *end = trip->wants->items + trip->wants->count;
    if (grammar_fetch(response, &fetched) && is_complete(&fetched, errand->extent))
        want = want_for(trip->wants, fetched.uid);
    if (!want || want->result != RESULT_FAILED) {
        client->view.is_stirred = true;
        return;
    }
    response->was_asked_for = true;
    struct identity identity = {0};
    if (errand->extent != EXTENT_FLAGS)
        identity = remember(trip->imap, response->arena, &fetched, errand->extent);
    for (; want < end && want->uid == fetched.uid; want++) {
        want->result = RESULT_DONE;
        want->identity = identity;
        if (errand->take)
            errand->take(errand->context, want, &fetched);
    }
}

static struct uids unanswered(struct arena *arena, const struct wants *wants)
{
    struct uids uids = {0};
    ARRAY_EACH (want, wants)
        if (want->result == RESULT_FAILED)
            *ARRAY_PUSH(arena, &uids) = want->uid;
    uids_sort(&uids);
    return uids;
}

/* A refusal may concern one message only, so what counts is which of them came. */
static void ask(struct trip *trip)
{
    struct client *client = &trip->imap->client;
    const char *items = "(UID FLAGS)";
    if (trip->errand->extent == EXTENT_HEADER)
        items = arena_printf(
            &trip->arena, "(" FACTS " BODY.PEEK[HEADER.FIELDS (From Date Received Message-ID %s)])",
            notice_marking_fields(&trip->arena));
    if (trip->errand->extent == EXTENT_WHOLE)
        items = arena_printf(&trip->arena, "(" FACTS " BODY.PEEK[]<0.%d>)", IMAP_MAX_MESSAGE);
    for (struct uids rest = unanswered(&trip->arena, trip->wants); rest.count;) {
        const char *text = uids_command(client, &trip->arena, "FETCH", &rest, items);
        if (client_ask(client, &(struct reader){"FETCH", take_message, trip}, "%s", text) ==
            ANSWER_LOST)
            return;
    }
}

/* Marks as gone those of the `asked` that the folder does not have, and gives the others `result`.
 */
static bool check_presence(struct trip *trip, const struct uids *asked, enum result result)
{
    struct imap *imap = trip->imap;
    struct uids present;
    if (!uids_present(&imap->client, &trip->arena, imap->selection.folder->name, asked, &present))
        return false;
    ARRAY_EACH (want, trip->wants)
        if (uids_has(asked, want->uid))
            want->result = uids_has(&present, want->uid) ? result : RESULT_GONE;
    return true;
}

/* Fetches the wants that have no answer yet. Those that are there and do not come get a second
 * chance. */
static bool fetch_rest(struct trip *trip)
{
    struct client *client = &trip->imap->client;
    client->view.is_stirred = false;
    ask(trip);
    /* Labels come from the folder as we last knew it, and news of changes only after them. */
    if (trip->errand->extent == EXTENT_FLAGS && client->view.is_stirred) {
        reset(trip->wants);
        ask(trip);
    }
    struct uids missing = unanswered(&trip->arena, trip->wants);
    if (missing.count && check_presence(trip, &missing, RESULT_FAILED))
        ask(trip);
    size_t failed = unanswered(&trip->arena, trip->wants).count;
    const char *name = trip->imap->selection.folder->name;
    return !failed || client_fail(client, TROUBLE_PROTOCOL, name,
                                  "the server withholds %zu of the messages that it lists in %s; "
                                  "try again later",
                                  failed, name);
}

bool imap_fetch(struct imap *imap, struct wants *wants, const struct errand *errand)
{
    struct trip trip = {imap, .wants = wants, .errand = errand};
    reset(wants);
    bool answered = fetch_rest(&trip);
    arena_free(&trip.arena);
    return answered;
}

bool imap_identify(struct imap *imap, struct wants *wants)
{
    struct trip trip = {imap, .wants = wants, .errand = &(struct errand){EXTENT_HEADER}};
    struct uids known = {0};
    struct cached entry;
    reset(wants);
    ARRAY_EACH (want, wants)
        if (cache_get(&imap->cache, imap_cache_key(imap, want->uid), &entry, NULL)) {
            want->identity = entry.identity;
            *ARRAY_PUSH(&trip.arena, &known) = want->uid;
        }
    uids_sort(&known);
    bool answered = check_presence(&trip, &known, RESULT_DONE) && fetch_rest(&trip);
    arena_free(&trip.arena);
    return answered;
}
