/* Reading. */
#include "internal.h"

struct reading {
    struct imap *imap;
    const struct lookups *lookups;
    struct arena arena;
    struct fetched *labelled; /* with EXTENT_FLAGS, the last word on each lookup */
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

static struct fetched *labels_of(const struct reading *reading, const struct lookup *lookup)
{
    return &reading->labelled[lookup - reading->lookups->items];
}

static void keep_labels(void *context, struct imap_message *message, const struct fetched *fetched)
{
    struct reading *reading = context;
    *labels_of(reading, message->owner) =
        (struct fetched){.labels = labels_copy(&reading->arena, &fetched->labels),
                         .arrival = fetched->arrival,
                         .size = fetched->size};
}

static void read_folder(struct reading *reading, struct batch *batch, struct receiver receiver)
{
    receiver.has_asked = batch->was_asked_for;
    if (receiver.extent == EXTENT_FLAGS)
        receiver.take = keep_labels;
    if (batch_open(reading->imap, batch, ACCESS_READ) == RESULT_DONE)
        imap_fetch(reading->imap, &batch->messages, &receiver);
    ARRAY_EACH (message, &batch->messages) {
        if (receiver.extent == EXTENT_FLAGS && message->result == RESULT_DONE)
            deliver(reading, message, labels_of(reading, message->owner));
        ((struct lookup *)message->owner)->result = message->result;
    }
}

void imap_read(struct store *store, struct lookups *lookups)
{
    struct imap *imap = imap_of(store);
    if (!lookups->count || !imap_connect(store))
        return;
    claim_keep(imap);
    struct reading reading = {.imap = imap, .lookups = lookups};
    const struct receiver receiver = {
        .extent = lookups->extent, .take = deliver, .context = &reading};
    struct batches batches = {0};
    reading.labelled = arena_alloc(&reading.arena, lookups->count * sizeof *reading.labelled);
    ARRAY_EACH (lookup, lookups)
        if (lookup->result == RESULT_FAILED)
            batches_add(imap, &reading.arena, &batches,
                        directory_folder(&imap->directory, lookup->place.folder),
                        (struct imap_message){.owner = lookup, .key = lookup->place.key});
    imap_fetch_together(imap, &batches, &receiver);
    ARRAY_EACH (batch, &batches)
        if (batch->messages.count)
            read_folder(&reading, batch, receiver);
    arena_free(&reading.arena);
}
