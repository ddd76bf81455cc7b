/* Fetching, and the identity that it gives a message. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "gitbox/base/digest.h"
#include "gitbox/mail/mail.h"
#include "gitbox/notice.h"
#include "internal.h"

enum { SKIPS_BEFORE_DOUBLING = 16 };

/* What has come of a message that is sent in several responses. */
struct partial {
    struct fetched fetched;
    struct spool mail;
};

struct fetch {
    struct imap *imap;
    struct arena *arena;
    struct imap_messages *messages;
    const struct receiver *receiver;
    uint32_t validity; /* that their UIDs need, or 0 if that has been checked */

    ARRAY_OF(struct partial *) partials; /* of this command */
    struct table partial_by_number;
    char refusal[400]; /* the server's last */
};

void batches_add(const struct imap *imap, struct arena *arena, struct batches *batches,
                 struct imap_folder *folder, struct imap_message message)
{
    ARRAY_EACH (batch, batches)
        if (batch->folder == folder) {
            *ARRAY_PUSH(arena, &batch->messages) = message;
            return;
        }
    struct batch *batch = ARRAY_PUSH(arena, batches);
    if (folder == imap->selection.folder) {
        *batch = batches->items[0];
        batch = batches->items;
    }
    *batch = (struct batch){.folder = folder};
    *ARRAY_PUSH(arena, &batch->messages) = message;
}

enum result batch_open(struct imap *imap, struct batch *batch, enum access access)
{
    enum result opened = imap_select(imap, batch->folder, access);
    ARRAY_EACH (message, &batch->messages)
        if (opened == RESULT_DONE)
            message->uid = imap_key_uid(message->key, imap->client.view.validity);
        else
            message->result = opened;
    return opened;
}

static uint64_t digest_pair(uint64_t so_far, uint64_t first, uint64_t second)
{
    const uint64_t pair[] = {first, second};
    return digest_add(so_far, (struct span){.data = (const char *)pair, .len = sizeof pair});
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
    return (struct identity){.id = id, .print = print};
}

bool identity_fits(const struct identity *identity, const char *message_id)
{
    return !*message_id || identity->id == digest_of(span_of(message_id));
}

static void reset(struct imap_messages *messages)
{
    if (messages->count)
        qsort(messages->items, messages->count, sizeof *messages->items, uids_compare);
    ARRAY_EACH (message, messages)
        message->result = message->uid ? RESULT_FAILED : RESULT_GONE;
}

/* The first message with this UID, or NULL. */
static struct imap_message *message_for(const struct imap_messages *messages, uint32_t uid)
{
    struct imap_message *message = bsearch(&(struct imap_message){.uid = uid}, messages->items,
                                           messages->count, sizeof *message, uids_compare);
    while (message && message > messages->items && message[-1].uid == uid)
        message--;
    return message;
}

/* Servers give NIL or nothing for the text of a message that has just been expunged. */
static bool is_usable(const struct fetched *fetched, enum extent extent)
{
    if (!(fetched->parts & PART_LABELS))
        return false;
    return extent == EXTENT_FLAGS ||
           (fetched->mail && (extent == EXTENT_HEADER || fetched->mail->size || !fetched->size));
}

/* False if the message is of no use, or was not waited for. */
static bool hand_over(struct fetch *fetch, struct arena *arena, const struct fetched *fetched)
{
    const struct receiver *receiver = fetch->receiver;
    struct imap_message *message = message_for(fetch->messages, fetched->uid);
    struct imap_message *end = fetch->messages->items + fetch->messages->count;
    if (!message || message->result != RESULT_FAILED || !is_usable(fetched, receiver->extent))
        return false;
    struct identity identity = {0};
    if (receiver->extent != EXTENT_FLAGS)
        identity = identity_of(arena, fetched);
    if (receiver->extent != EXTENT_FLAGS && !receiver->skips_cache)
        cache_put(&fetch->imap->cache, imap_cache_key(fetch->imap, fetched->uid), &identity);
    for (; message < end && message->uid == fetched->uid; message++) {
        message->result = RESULT_DONE;
        message->identity = identity;
        if (receiver->take)
            receiver->take(receiver->context, message, fetched);
    }
    return true;
}

static void keep_partial(struct fetch *fetch, uint64_t key, const struct fetched *fetched)
{
    struct partial *partial = arena_alloc(fetch->arena, sizeof *partial);
    *partial = (struct partial){.fetched = *fetched, .mail = spool_new(fetch->arena)};
    partial->fetched.labels = labels_copy(fetch->arena, &fetched->labels);
    if (fetched->mail)
        partial->fetched.mail = spool_copy(&partial->mail, fetched->mail, 0, fetched->mail->size)
                                    ? &partial->mail
                                    : NULL;
    table_set(&fetch->partial_by_number, key,
              *ARRAY_PUSH(fetch->arena, &fetch->partials) = partial);
}

static void take_message(void *context, struct response *response)
{
    struct fetch *fetch = context;
    struct view *view = &fetch->imap->client.view;
    unsigned all = PART_LABELS | PART_ARRIVAL | PART_SIZE |
                   (fetch->receiver->extent == EXTENT_FLAGS ? 0 : PART_MAIL);
    uint64_t key = digest_pair(0, response->number, view->exists); /* an EXPUNGE renumbers */
    const struct partial *earlier = table_get(&fetch->partial_by_number, key);
    struct fetched fetched = earlier ? earlier->fetched : (struct fetched){0};
    if ((fetch->validity && fetch->validity != view->validity) ||
        !grammar_fetch(response, &fetched))
        return;
    if (earlier && earlier->fetched.uid && earlier->fetched.uid != fetched.uid) {
        fetched = (struct fetched){0};
        grammar_fetch(response, &fetched);
    }
    if (fetched.uid && fetched.parts == all)
        response->was_asked_for = hand_over(fetch, response->arena, &fetched);
    else
        keep_partial(fetch, key, &fetched);
    view->has_changed |= !response->was_asked_for;
}

/* With `use`, a message whose date or size never came is handed over without. */
static void end_partials(struct fetch *fetch, bool use)
{
    for (size_t i = fetch->partials.count; i-- > 0;) {
        if (use)
            hand_over(fetch, fetch->arena, &fetch->partials.items[i]->fetched);
        spool_close(&fetch->partials.items[i]->mail);
    }
    fetch->partials.count = 0;
    fetch->partial_by_number = (struct table){.arena = fetch->arena};
}

static struct uids unanswered(struct arena *arena, const struct imap_messages *messages)
{
    struct uids uids = {0};
    ARRAY_EACH (message, messages)
        if (message->result == RESULT_FAILED)
            *ARRAY_PUSH(arena, &uids) = message->uid;
    uids_sort(&uids);
    return uids;
}

static struct uids unanswered_to_ask(const struct fetch *fetch, const struct imap_folder *folder)
{
    struct uids all = unanswered(fetch->arena, fetch->messages), wanted = {.items = all.items};
    ARRAY_EACH (uid, &all)
        if (!avoid_has(fetch->imap, folder, *uid))
            wanted.items[wanted.count++] = *uid;
    return wanted;
}

static const char *items_for(struct arena *arena, const struct receiver *receiver)
{
    if (receiver->identity_only)
        return IDENTITY_ITEMS;
    if (receiver->extent == EXTENT_HEADER)
        return arena_printf(arena, "(" FACTS " BODY.PEEK[HEADER.FIELDS (" IDENTITY_FIELDS " %s)])",
                            notice_telling_fields(arena));
    if (receiver->extent == EXTENT_WHOLE)
        return arena_printf(arena, "(" FACTS " BODY.PEEK[]<0.%d>)", IMAP_MAX_MESSAGE);
    return "(" FACTS ")";
}

/* A refusal may concern one message only, and Proton's Bridge sends none that lies behind it. So we
 * go on after the first that is missing, in growing strides if nothing comes at all. */
static void ask(struct fetch *fetch)
{
    struct client *client = &fetch->imap->client;
    const struct reader reader = {.name = "FETCH", .take = take_message, .context = fetch};
    const char *items = items_for(fetch->arena, fetch->receiver);
    unsigned fruitless = 0;
    for (struct uids rest = unanswered_to_ask(fetch, fetch->imap->selection.folder); rest.count;) {
        const struct uids asked = rest;
        enum answer answer = client_ask(client, &reader, "%s",
                                        uids_command(client, fetch->arena, "FETCH", &rest, items));
        end_partials(fetch, answer != ANSWER_LOST);
        if (answer == ANSWER_LOST) {
            rest = unanswered_to_ask(fetch, fetch->imap->selection.folder);
            if (rest.count)
                avoid_blame(fetch->imap, fetch->imap->selection.folder, rest.items[0]);
            return;
        }
        if (answer == ANSWER_OK)
            continue;
        (void)snprintf(fetch->refusal, sizeof fetch->refusal, "%s", client->reply);
        size_t reached = asked.count - rest.count;
        while (reached &&
               message_for(fetch->messages, asked.items[reached - 1])->result == RESULT_FAILED)
            reached--;
        fruitless = reached ? 0 : fruitless + 1;
        reached += (size_t)1 << fruitless / SKIPS_BEFORE_DOUBLING;
        if (reached < asked.count - rest.count)
            rest = (struct uids){.items = asked.items + reached, .count = asked.count - reached};
    }
}

/* Marks as gone those of the `asked` that the folder does not have, and gives the others `result`.
 */
static bool check_presence(struct fetch *fetch, const struct uids *asked, enum result result)
{
    struct imap *imap = fetch->imap;
    struct uids present;
    if (!uids_present(&imap->client, fetch->arena, imap->selection.folder->name, asked, &present))
        return false;
    ARRAY_EACH (message, fetch->messages)
        if (uids_has(asked, message->uid))
            message->result = uids_has(&present, message->uid) ? result : RESULT_GONE;
    return true;
}

/* Fetches the messages that have no answer yet. Those that are there and do not come get a second
 * chance. */
static bool fetch_rest(struct fetch *fetch)
{
    struct client *client = &fetch->imap->client;
    client->view.has_changed = false;
    if (!fetch->receiver->has_asked)
        ask(fetch);
    /* Labels come from the folder as we last knew it, and news of changes only after them. */
    if (fetch->receiver->extent == EXTENT_FLAGS && client->view.has_changed) {
        reset(fetch->messages);
        ask(fetch);
    }
    struct uids missing = unanswered(fetch->arena, fetch->messages);
    if (missing.count && check_presence(fetch, &missing, RESULT_FAILED))
        ask(fetch);
    missing = unanswered_to_ask(fetch, fetch->imap->selection.folder);
    if (!missing.count)
        return !unanswered(fetch->arena, fetch->messages).count;
    const char *name = fetch->imap->selection.folder->name;
    return client_fail(
        client, TROUBLE_PROTOCOL, name,
        "the server withholds %zu of the messages that it lists in %s, from UID %" PRIu32
        " on (%s); the next sweep asks again",
        missing.count, name, missing.items[0],
        *fetch->refusal ? fetch->refusal : "no reason given");
}

static struct fetch fetch_new(struct imap *imap, struct arena *arena,
                              struct imap_messages *messages, const struct receiver *receiver)
{
    reset(messages);
    return (struct fetch){.imap = imap,
                          .arena = arena,
                          .messages = messages,
                          .receiver = receiver,
                          .partial_by_number = {.arena = arena}};
}

bool imap_fetch(struct imap *imap, struct imap_messages *messages, const struct receiver *receiver)
{
    struct arena arena = {0};
    struct fetch fetch = fetch_new(imap, &arena, messages, receiver);
    bool answered = fetch_rest(&fetch);
    arena_free(&arena);
    return answered;
}

bool imap_identify(struct imap *imap, struct imap_messages *messages)
{
    struct arena arena = {0};
    struct fetch fetch = fetch_new(
        imap, &arena, messages, &(struct receiver){.extent = EXTENT_HEADER, .identity_only = true});
    struct uids known = {0};
    ARRAY_EACH (message, messages)
        if (cache_get(&imap->cache, imap_cache_key(imap, message->uid), &message->identity))
            *ARRAY_PUSH(&arena, &known) = message->uid;
    uids_sort(&known);
    bool answered = check_presence(&fetch, &known, RESULT_DONE) && fetch_rest(&fetch);
    arena_free(&arena);
    return answered;
}

/* Gives each message its UID, if it is of the first one's UIDVALIDITY, and returns that. */
static uint32_t read_keys(struct batch *batch)
{
    uint32_t validity = 0;
    struct span first = span_of(batch->messages.items[0].key);
    response_take_number(&first, &validity);
    ARRAY_EACH (message, &batch->messages)
        message->uid = validity ? imap_key_uid(message->key, validity) : 0;
    return validity;
}

void imap_fetch_together(struct imap *imap, struct batches *batches,
                         const struct receiver *receiver)
{
    if (!batches->count || imap->is_wary ||
        (batches->count == 1 && batches->items->folder == imap->selection.folder))
        return;
    struct arena arena = {0};
    struct queries queries = {0};
    const char *items = items_for(&arena, receiver);
    ARRAY_EACH (batch, batches) {
        struct fetch *fetch = arena_alloc(&arena, sizeof *fetch);
        uint32_t validity = read_keys(batch);
        *fetch = fetch_new(imap, &arena, &batch->messages, receiver);
        fetch->validity = validity;
        struct uids uids = unanswered_to_ask(fetch, batch->folder);
        if (uids.count && batch->folder->is_listed)
            *ARRAY_PUSH(&arena, &queries) = (struct query){
                .folder = batch->folder,
                .command = uids_command(&imap->client, &arena, "FETCH", &uids, items),
                .reader = {.name = "FETCH", .take = take_message, .context = fetch}};
        batch->was_asked_for =
            batch->folder->is_listed && !uids.count && batch->messages.items[0].uid;
    }
    imap_query(imap, &queries, IMAP_WINDOW);
    struct query *query = queries.items;
    ARRAY_EACH (batch, batches) {
        if (query && query < queries.items + queries.count && query->folder == batch->folder) {
            struct fetch *fetch = query->reader.context;
            batch->was_asked_for &= query->is_answered && !fetch->partials.count;
            end_partials(fetch, false);
            query++;
        }
        size_t kept = 0;
        ARRAY_EACH (message, &batch->messages)
            if (message->result != RESULT_DONE)
                batch->messages.items[kept++] = *message;
        batch->messages.count = kept;
    }
    arena_free(&arena);
}
