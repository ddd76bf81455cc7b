/* Which copies the reader has yet to read. */
#include "gitbox/work/session.h"
#include "transcript.h"

struct counting {
    struct store *store;
    struct folding folding;
    const struct copies *copies;
    int *counts;
    struct table counted; /* places: two copies can share a Message-ID */
};

static void count_if_unread(const struct lookups *lookups, const struct lookup *lookup,
                            const struct found *found, struct spool *message)
{
    (void)message;
    struct counting *counting = lookups->context;
    const struct copy *copy = lookup->owner;
    uint64_t place = counting->store->ops->token(counting->store, &found->place);
    if (copy->filing.folded || (found->labels.flags & FLAG_SEEN) ||
        !is_in_sight(&counting->folding, copy, found) || table_get(&counting->counted, place))
        return;
    table_set(&counting->counted, place, counting);
    counting->counts[copy - counting->copies->items]++;
}

const int *unread_count(struct session *session, struct arena *arena, const struct copies *copies)
{
    struct counting counting = {.store = session->store,
                                .folding = session_policy(session, NULL).folding,
                                .copies = copies,
                                .counts = arena_alloc(arena, (copies->count + 1) * sizeof(int)),
                                .counted = {.arena = arena}};
    struct lookups lookups = {
        .for_unread = true, .extent = EXTENT_FLAGS, .take = count_if_unread, .context = &counting};
    return session->store && finder_read_copies(session, copies, &lookups) ? counting.counts : NULL;
}
