#include "gitbox/work/visit.h"

static void take_copy(const struct lookups *fetches, const struct lookup *fetch,
                      const struct found *found, struct spool *message)
{
    const struct visit *visit = fetches->context;
    visit->take(visit->context, fetch->owner, found, message);
}

bool visit_copies(struct session *session, const struct copies *copies, const struct visit *visit)
{
    struct store *store = session->store;
    struct arena arena = {0};
    struct lookups searches = {.for_unread = visit->for_unread};
    struct lookups fetches = {.extent = visit->extent, take_copy, (void *)visit};
    ARRAY_EACH (copy, copies) {
        const struct filing *filing = &copy->filing;
        bool may_be_unread = visit->for_unread && !(filing->given.flags & FLAG_SEEN);
        *ARRAY_PUSH(&arena, &searches) =
            (struct lookup){filing->place, filing->given, copy->message_id,
                            copy_name(&arena, copy->id), may_be_unread || !*filing->place.folder};
    }
    bool ok = store->ops->locate(store, &arena, &searches);
    ARRAY_EACH (search, &searches)
        ARRAY_EACH (place, &search->candidates)
            *ARRAY_PUSH(&arena, &fetches) =
                (struct lookup){*place, .owner = &copies->items[search - searches.items]};
    store->ops->read(store, &fetches);
    ARRAY_EACH (fetch, &fetches)
        ok = ok && fetch->result != RESULT_FAILED;
    arena_free(&arena);
    return ok;
}
