/* Reading. A sweep reads each notice twice, so a body comes over the network only once. */
#include "store/imap/internal.h"

struct reading {
    struct imap *imap;
    struct arena *arena;
    const struct fetches *fetches;
    enum role role;
};

/* The owner of a want whose body is in the cache, or is not needed. */
struct repeat {
    struct fetch *fetch;
    const struct cached *entry;
    struct labels labels;
};

static void deliver(const struct reading *reading, struct fetch *fetch, const struct cached *entry,
                    const struct labels *labels, struct spool *message)
{
    const struct found found = {.place = fetch->place,
                                .role = reading->role,
                                .labels = *labels,
                                .arrival = entry->arrival,
                                .size = entry->size,
                                .memento = ""};
    fetch->result = RESULT_DONE;
    reading->fetches->take(reading->fetches, fetch, &found, message);
}

static void take_fresh(void *context, struct want *want, const struct fetched *fetched)
{
    const struct reading *reading = context;
    struct imap *imap = reading->imap;
    struct cached *entry =
        cache_enter(&imap->cache, imap_uid_token(imap->selection.folder->name,
                                                 imap->client.view.validity, want->uid));
    entry->identity = want->identity;
    entry->arrival = fetched->arrival;
    entry->size = (uint32_t)(fetched->size ? fetched->size : fetched->mail->size);
    if (reading->fetches->extent == EXTENT_WHOLE)
        cache_keep_body(&imap->cache, entry, fetched->mail);
    deliver(reading, want->owner, entry, &fetched->labels, fetched->mail);
}

static void take_labels(void *context, struct want *want, const struct fetched *fetched)
{
    const struct reading *reading = context;
    struct repeat *repeat = want->owner;
    repeat->labels = labels_copy(reading->arena, &fetched->labels);
}

static void read_again(struct reading *reading, struct wants *wants)
{
    imap_fetch(reading->imap, wants, &(struct errand){DEPTH_LABELS, take_labels, reading});
    ARRAY_EACH (want, wants) {
        const struct repeat *repeat = want->owner;
        struct arena arena = {0};
        struct spool message = spool_new(&arena);
        if (want->result != RESULT_DONE)
            repeat->fetch->result = want->result;
        else if (reading->fetches->extent == EXTENT_FLAGS ||
                 cache_load_body(&reading->imap->cache, repeat->entry, &message))
            deliver(reading, repeat->fetch, repeat->entry, &repeat->labels, &message);
        spool_close(&message);
        arena_free(&arena);
    }
}

static void read_folder(struct imap *imap, struct fetches *fetches, struct imap_folder *folder,
                        struct imap_folder *const *folder_of)
{
    struct arena arena = {0};
    struct reading reading = {imap, &arena, fetches,
                              directory_role(&imap->directory, &imap->store.trash, folder)};
    struct wants fresh = {0}, repeated = {0};
    enum result opened = imap_select(imap, folder, ACCESS_READ);
    ARRAY_EACH (fetch, fetches) {
        if (folder_of[fetch - fetches->items] != folder)
            continue;
        if (opened != RESULT_DONE) {
            fetch->result = opened;
            continue;
        }
        struct want want = {imap_key_uid(fetch->place.key, imap->client.view.validity),
                            .owner = fetch};
        static const struct cached no_body;
        const struct cached *entry =
            fetches->extent == EXTENT_FLAGS ? &no_body : imap_recall(imap, want.uid);
        struct wants *group = entry == &no_body || (entry && entry->length) ? &repeated : &fresh;
        if (group == &repeated) {
            struct repeat *repeat = want.owner = arena_alloc(&arena, sizeof *repeat);
            *repeat = (struct repeat){fetch, entry};
        }
        *ARRAY_PUSH(&arena, group) = want;
    }
    if (repeated.count)
        read_again(&reading, &repeated);
    enum depth depth = fetches->extent == EXTENT_WHOLE ? DEPTH_WHOLE : DEPTH_HEADER;
    if (fresh.count)
        imap_fetch(imap, &fresh, &(struct errand){depth, take_fresh, &reading});
    ARRAY_EACH (want, &fresh)
        ((struct fetch *)want->owner)->result = want->result;
    arena_free(&arena);
}

void imap_read(struct store *store, struct fetches *fetches)
{
    struct imap *imap = imap_of(store);
    ARRAY_EACH (fetch, fetches)
        fetch->result = RESULT_FAILED;
    if (!fetches->count || !imap_connect(store))
        return;
    struct arena arena = {0};
    struct imap_folders visits = {0};
    struct imap_folder **folder_of = arena_alloc(&arena, fetches->count * sizeof *folder_of);
    for (size_t i = 0; i < fetches->count; i++) {
        folder_of[i] = directory_folder(&imap->directory, fetches->items[i].place.folder);
        imap_plan_visit(imap, &arena, &visits, folder_of[i]);
    }
    ARRAY_EACH (folder, &visits)
        read_folder(imap, fetches, *folder, folder_of);
    arena_free(&arena);
}
