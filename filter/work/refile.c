#include "refile.h"

#include "gitbox/base/progress.h"
#include "gitbox/work/visit.h"
#include "survey.h"

/* A delivery leaves the older mail of a longer thread to a sweep, since the host is waiting. */
enum { MAILS_AT_ONCE = 2000 };

enum { USUAL_SIZE = 16 << 10 };

static void add_item(void *context, struct copy *copy, const struct found *found,
                     struct spool *message)
{
    (void)message;
    struct sweep *sweep = context;
    if (found_is_discarded(found))
        return;
    struct item *item = arena_alloc(&sweep->arena, sizeof *item);
    *item = (struct item){place_copy(&sweep->arena, &found->place), copy->id, copy->date,
                          .size = USUAL_SIZE,
                          place_equal(&found->place, &copy->filing.place) ? ITEM_OWN : ITEM_STRAY};
    *ARRAY_PUSH(&sweep->arena, &sweep->notices) = item;
}

static void add_thread(struct sweep *sweep, const struct thread_key *key, struct copies *due)
{
    struct session *session = sweep->session;
    struct copies copies = ledger_copies(session->ledger, &sweep->arena, key);
    for (size_t i = copies.count; i-- > 0 && (session->is_long || due->count < MAILS_AT_ONCE);)
        if (review_has_work_for(&copies.items[i]))
            *ARRAY_PUSH(&sweep->arena, due) = copies.items[i];
}

/* Takes threads from the front of `*left`, until there is enough to do. */
static bool refile_some(struct applier *applier, struct unsettled_threads *left)
{
    struct session *session = applier->session;
    struct summary looked = {session->arena};
    struct sweep sweep = {session, &(struct sweep_options){.refile = true}, &looked,
                          session_policy(session, DEFAULT_FOLDER), *applier};
    sweep.policy.is_unbidden = true;
    struct copies due = {0};
    size_t taken = 0;
    ledger_look(session->ledger);
    while (taken < left->count && due.count < MAILS_AT_ONCE)
        add_thread(&sweep, &left->items[taken++].key, &due);
    ledger_commit(session->ledger);
    looked.failed +=
        !visit_copies(session, &due, &(struct visit){EXTENT_FLAGS, false, add_item, &sweep});
    survey_sort(&sweep);
    bool ok = adopt_notices(&sweep) && review_notices(&sweep) && session_lock(session);
    /* What has failed is left to a sweep, rather than slow every delivery. */
    for (size_t i = 0; ok && i < taken; i++)
        unsettled_remove(session->ledger, &left->items[i]);
    *left = (struct unsettled_threads){left->items + taken, left->count - taken};
    applier->summary->failed += looked.failed;
    arena_free(&sweep.arena);
    return ok && session_unlock(session);
}

bool refile_threads(struct applier *applier)
{
    struct arena arena = {0};
    struct unsettled_threads left = unsettled_list(applier->session->ledger, &arena);
    bool ok = !left.count || apply_recover(applier, false);
    while (ok && left.count && !progress_interrupted()) {
        ok = refile_some(applier, &left);
        left.count = applier->session->is_long ? left.count : 0;
    }
    arena_free(&arena);
    return ok;
}
