/* Reading. A body comes over the network only once; the second time, only its labels do. */
#include "internal.h"

struct reading {
    struct imap *imap;
    const struct lookups *lookups;
    struct arena arena;
    struct fetched *facts; /* one for each lookup whose body is in the cache, or is not needed */
};

static void deliver(void *context, struct imap_message *message, const struct fetched *fetched)
{
    const struct reading *reading = context;
    struct imap *imap = reading->imap;
    struct lookup *lookup = message->owner;
    struct arena arena = {0};
    struct spool nothing = spool_new(&arena), *mail = fetched->mail ? fetched->mail : &nothing;
    const struct found found = {
        .place = lookup->place,
        .role = directory_role(&imap->directory, &imap->store.trash, imap->selection.folder),
        .labels = fetched->labels,
        .arrival = fetched->arrival,
        .size = fetched->size ? fetched->size : mail->size,
        .undo_data = ""};
    reading->lookups->take(reading->lookups, lookup, &found, mail);
    lookup->result = RESULT_DONE;
    arena_free(&arena);
}

static struct fetched *facts_of(const struct reading *reading, const struct lookup *lookup)
{
    return &reading->facts[lookup - reading->lookups->items];
}

static void keep_facts(void *context, struct imap_message *message, const struct fetched *fetched)
{
    struct reading *reading = context;
    *facts_of(reading, message->owner) =
        (struct fetched){.labels = labels_copy(&reading->arena, &fetched->labels),
                         .arrival = fetched->arrival,
                         .size = fetched->size};
}

static bool needs_only_facts(const struct reading *reading, uint32_t uid)
{
    struct imap *imap = reading->imap;
    struct cached entry;
    return reading->lookups->extent == EXTENT_FLAGS ||
           (cache_get(&imap->cache, imap_cache_key(imap, uid), &entry, NULL) && entry.length);
}

/* False if the cache has lost it. */
static bool deliver_again(struct reading *reading, struct imap_message *message)
{
    struct imap *imap = reading->imap;
    struct arena arena = {0};
    struct spool body = spool_new(&arena);
    struct cached entry;
    struct fetched fetched = *facts_of(reading, message->owner);
    fetched.mail = &body;
    bool is_there = reading->lookups->extent == EXTENT_FLAGS ||
                    cache_get(&imap->cache, imap_cache_key(imap, message->uid), &entry, &body);
    if (is_there)
        deliver(reading, message, &fetched);
    spool_close(&body);
    arena_free(&arena);
    return is_there;
}

static void report(const struct imap_messages *messages)
{
    ARRAY_EACH (message, messages)
        ((struct lookup *)message->owner)->result = message->result;
}

static void read_folder(struct reading *reading, struct batch *batch,
                        const struct receiver *receiver)
{
    struct imap *imap = reading->imap;
    if (batch_open(imap, batch, ACCESS_READ) != RESULT_DONE) {
        report(&batch->messages);
        return;
    }
    struct imap_messages fresh = {0}, again = {0};
    ARRAY_EACH (message, &batch->messages) {
        struct imap_messages *group = needs_only_facts(reading, message->uid) ? &again : &fresh;
        *ARRAY_PUSH(&reading->arena, group) = *message;
    }
    imap_fetch(imap, &again,
               &(struct receiver){.extent = EXTENT_FLAGS, .take = keep_facts, .context = reading});
    ARRAY_EACH (message, &again)
        if (message->result == RESULT_DONE && !deliver_again(reading, message))
            *ARRAY_PUSH(&reading->arena, &fresh) = *message;
    report(&again);
    imap_fetch(imap, &fresh, receiver);
    report(&fresh);
}

void imap_read(struct store *store, struct lookups *lookups)
{
    struct imap *imap = imap_of(store);
    ARRAY_EACH (lookup, lookups)
        lookup->result = RESULT_FAILED;
    if (!lookups->count || !imap_connect(store))
        return;
    struct reading reading = {.imap = imap, .lookups = lookups};
    const struct receiver receiver = {
        .extent = lookups->extent, .take = deliver, .context = &reading};
    struct batches batches = {0};
    reading.facts = arena_alloc(&reading.arena, lookups->count * sizeof *reading.facts);
    ARRAY_EACH (lookup, lookups)
        batches_add(imap, &reading.arena, &batches,
                    directory_folder(&imap->directory, lookup->place.folder),
                    (struct imap_message){.owner = lookup, .key = lookup->place.key});
    imap_fetch_together(imap, &batches, &receiver);
    ARRAY_EACH (batch, &batches)
        if (batch->messages.count)
            read_folder(&reading, batch, &receiver);
    arena_free(&reading.arena);
}
