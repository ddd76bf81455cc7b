/* Reading. A sweep reads each notice twice, so a body comes over the network only once; the second
 * time, only its labels do. */
#include "internal.h"

struct reading {
    struct imap *imap;
    const struct lookups *fetches;
    enum role role;
    struct arena arena;
    struct labels *labels; /* one for each fetch whose body is in the cache, or is not needed */
};

static void deliver(const struct reading *reading, const struct lookup *fetch,
                    const struct fetched *fetched)
{
    const struct found found = {.place = fetch->place,
                                .role = reading->role,
                                .labels = fetched->labels,
                                .arrival = fetched->arrival,
                                .size = fetched->size ? fetched->size : fetched->mail->size,
                                .undo_data = ""};
    reading->fetches->take(reading->fetches, fetch, &found, fetched->mail);
}

static void take_fresh(void *context, struct want *want, const struct fetched *fetched)
{
    deliver(context, want->owner, fetched);
}

static struct labels *labels_for(const struct reading *reading, const struct lookup *fetch)
{
    return &reading->labels[fetch - reading->fetches->items];
}

static void take_labels(void *context, struct want *want, const struct fetched *fetched)
{
    struct reading *reading = context;
    *labels_for(reading, want->owner) = labels_copy(&reading->arena, &fetched->labels);
}

static bool needs_only_labels(const struct reading *reading, uint32_t uid)
{
    struct imap *imap = reading->imap;
    struct cached entry;
    return reading->fetches->extent == EXTENT_FLAGS ||
           (cache_get(&imap->cache, imap_cache_key(imap, uid), &entry, NULL) && entry.length);
}

/* False if the cache has lost it. */
static bool deliver_again(const struct reading *reading, const struct want *want)
{
    struct imap *imap = reading->imap;
    struct arena arena = {0};
    struct spool message = spool_new(&arena);
    struct cached entry = {0};
    bool is_there = reading->fetches->extent == EXTENT_FLAGS ||
                    cache_get(&imap->cache, imap_cache_key(imap, want->uid), &entry, &message);
    if (is_there)
        deliver(reading, want->owner,
                &(struct fetched){.labels = *labels_for(reading, want->owner),
                                  .arrival = entry.arrival,
                                  .size = entry.size,
                                  .mail = &message});
    spool_close(&message);
    arena_free(&arena);
    return is_there;
}

static void report(const struct wants *wants)
{
    ARRAY_EACH (want, wants)
        ((struct lookup *)want->owner)->result = want->result;
}

static void read_folder(struct reading *reading, struct visit *visit)
{
    struct imap *imap = reading->imap;
    if (imap_visit(imap, visit, ACCESS_READ) != RESULT_DONE) {
        report(&visit->wants);
        return;
    }
    reading->role = directory_role(&imap->directory, &imap->store.trash, visit->folder);
    struct wants fresh = {0}, again = {0};
    ARRAY_EACH (want, &visit->wants) {
        struct wants *group = needs_only_labels(reading, want->uid) ? &again : &fresh;
        *ARRAY_PUSH(&reading->arena, group) = *want;
    }
    imap_fetch(imap, &again, &(struct errand){EXTENT_FLAGS, take_labels, reading});
    ARRAY_EACH (want, &again)
        if (want->result == RESULT_DONE && !deliver_again(reading, want))
            *ARRAY_PUSH(&reading->arena, &fresh) = *want;
    report(&again);
    imap_fetch(imap, &fresh, &(struct errand){reading->fetches->extent, take_fresh, reading});
    report(&fresh);
}

void imap_read(struct store *store, struct lookups *fetches)
{
    struct imap *imap = imap_of(store);
    ARRAY_EACH (fetch, fetches)
        fetch->result = RESULT_FAILED;
    if (!fetches->count || !imap_connect(store))
        return;
    struct reading reading = {imap, fetches};
    struct visits visits = {0};
    reading.labels = arena_alloc(&reading.arena, fetches->count * sizeof *reading.labels);
    ARRAY_EACH (fetch, fetches)
        imap_plan_visit(imap, &reading.arena, &visits,
                        directory_folder(&imap->directory, fetch->place.folder),
                        (struct want){.owner = fetch, .key = fetch->place.key});
    ARRAY_EACH (visit, &visits)
        read_folder(&reading, visit);
    arena_free(&reading.arena);
}
