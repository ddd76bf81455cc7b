#include <stdlib.h>

#include "base/digest.h"
#include "mail/mail.h"
#include "store/imap/internal.h"

#include "notice/notice.h"

#define FACTS "UID FLAGS INTERNALDATE RFC822.SIZE"

struct trip {
    struct imap *imap;
    struct arena arena;
    struct wants *wants;
    const struct errand *errand;
};

static struct identity identity_of(struct arena *arena, const struct fetched *fetched)
{
    static const char *const fields[] = {"Date", "From", "Received"};
    struct mail mail = mail_split(buf_span(&fetched->mail->head));
    uint64_t id = digest_of(span_of(mail_message_id(arena, &mail)));
    uint64_t print =
        digest_add(id, span_of(arena_printf(arena, "%lld %llu", (long long)fetched->arrival,
                                            (unsigned long long)fetched->size)));
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        print = digest_add(print, mail_field(&mail, fields[i]));
    return (struct identity){id, print};
}

bool identity_fits(const struct identity *identity, const char *message_id)
{
    return !*message_id || identity->id == digest_of(span_of(message_id));
}

struct cached *imap_recall(const struct imap *imap, uint32_t uid)
{
    return cache_find(&imap->cache, imap_uid_token(imap->selection.folder->name,
                                                   imap->client.view.validity, uid));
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
static bool is_complete(const struct fetched *fetched, enum depth depth)
{
    if (depth == DEPTH_LABELS)
        return fetched->has_labels;
    return fetched->has_labels && fetched->mail &&
           (depth == DEPTH_HEADER || fetched->mail->size || !fetched->size);
}

static void take_message(void *context, struct response *response)
{
    struct trip *trip = context;
    struct client *client = &trip->imap->client;
    const struct errand *errand = trip->errand;
    struct fetched fetched;
    struct want *want = NULL, *end = trip->wants->items + trip->wants->count;
    if (grammar_fetch(response, &fetched) && is_complete(&fetched, errand->depth))
        want = want_for(trip->wants, fetched.uid);
    if (!want || want->result != RESULT_FAILED) {
        client->view.is_stirred = true;
        return;
    }
    response->was_asked_for = true;
    for (; want < end && want->uid == fetched.uid; want++) {
        want->result = RESULT_DONE;
        if (errand->depth != DEPTH_LABELS)
            want->identity = identity_of(response->arena, &fetched);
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
    if (trip->errand->depth == DEPTH_HEADER)
        items = arena_printf(
            &trip->arena, "(" FACTS " BODY.PEEK[HEADER.FIELDS (From Date Received Message-ID %s)])",
            notice_marking_fields(&trip->arena));
    if (trip->errand->depth == DEPTH_WHOLE)
        items = arena_printf(&trip->arena, "(" FACTS " BODY.PEEK[]<0.%d>)", IMAP_MAX_MESSAGE);
    for (struct uids rest = unanswered(&trip->arena, trip->wants); rest.count;) {
        const char *text = uids_command(client, &trip->arena, "FETCH", &rest, items);
        if (client_ask(client, &(struct reader){"FETCH", take_message, trip}, "%s", text) ==
            ANSWER_LOST)
            return;
    }
}

/* Marks as gone those of the unanswered that the folder does not have. */
static bool mark_absent(struct imap *imap, struct arena *arena, struct wants *wants)
{
    struct uids asked = unanswered(arena, wants), present;
    if (!uids_present(&imap->client, arena, imap->selection.folder->name, &asked, &present))
        return false;
    ARRAY_EACH (want, wants)
        if (want->result == RESULT_FAILED && !uids_has(&present, want->uid))
            want->result = RESULT_GONE;
    return true;
}

bool imap_fetch(struct imap *imap, struct wants *wants, const struct errand *errand)
{
    struct client *client = &imap->client;
    struct trip trip = {imap, .wants = wants, .errand = errand};
    reset(wants);
    client->view.is_stirred = false;
    ask(&trip);
    /* Labels come from the folder as we last knew it, and news of changes only after them. */
    if (errand->depth == DEPTH_LABELS && client->view.is_stirred) {
        reset(wants);
        ask(&trip);
    }
    if (mark_absent(imap, &trip.arena, wants))
        ask(&trip);
    size_t failed = unanswered(&trip.arena, wants).count;
    arena_free(&trip.arena);
    const char *name = imap->selection.folder->name;
    return !failed || client_fail(client, TROUBLE_PROTOCOL, name,
                                  "the server withholds %zu of the messages that it lists in %s; "
                                  "try again later",
                                  failed, name);
}

/* For wants that stand in for others, which are their owners. */
static void hand_back(const struct wants *answers)
{
    ARRAY_EACH (answer, answers) {
        struct want *want = answer->owner;
        want->result = answer->result;
        want->identity = answer->identity;
    }
}

bool imap_identify(struct imap *imap, struct wants *wants)
{
    struct arena arena = {0};
    struct wants known = {0}, unknown = {0};
    reset(wants);
    ARRAY_EACH (want, wants) {
        const struct cached *entry = imap_recall(imap, want->uid);
        struct wants *group = entry ? &known : &unknown;
        *ARRAY_PUSH(&arena, group) =
            (struct want){want->uid, want->result, want, entry ? entry->identity : want->identity};
    }
    bool checked = mark_absent(imap, &arena, &known);
    ARRAY_EACH (want, &known)
        if (checked && want->result == RESULT_FAILED)
            want->result = RESULT_DONE;
    bool fetched = imap_fetch(imap, &unknown, &(struct errand){DEPTH_HEADER});
    hand_back(&known);
    hand_back(&unknown);
    arena_free(&arena);
    return checked && fetched;
}
