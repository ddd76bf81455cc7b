#include "gitbox/work/retire.h"

#include <errno.h>
#include <unistd.h>

#include "apply.h"
#include "gitbox/base/complain.h"
#include "gitbox/base/lock.h"
#include "planner.h"

/* How long a copy that is not found may still be on its way into the mailbox. A delivery that the
 * host tries again later makes its retirement pending anew. */
enum { IN_FLIGHT_SECONDS = 600 };

/* A retirement that keeps failing is left to a sweep, rather than slow every delivery. */
enum { GIVE_UP_SECONDS = 24 * 3600 };

struct retirement {
    struct pending pending; /* its `since` is 0 if it is not in the ledger */
    const struct copy *copy;
    struct question *own;
    const struct question *of_cover;
    struct task *task;
};

struct round {
    struct applier *applier;
    struct arena *arena;
    const struct policy *policy;
    struct finder finder;
    ARRAY_OF(struct retirement) retirements;
    struct table asked;   /* the copies among them */
    struct table keepers; /* the copies and covers that are under `keep` */
};

static bool is_due(const struct session *session, const struct copy *copy)
{
    return copy && copy_is_displaced(copy) && !copy->filing.folded &&
           copy->filing.custody != PLACED_BY_READER &&
           (copy->covered != CAUSE_OUTDATED || session->config->has_keep);
}

static void ask(struct round *round, struct pending pending, const struct copy *copy)
{
    struct retirement *retirement = ARRAY_PUSH(round->arena, &round->retirements);
    *retirement = (struct retirement){pending, copy};
    table_set(&round->asked, pending.copy, round);
    if (!is_due(round->applier->session, copy))
        return;
    struct question *own =
        finder_ask(&round->finder, copy->id, &copy->filing.place, copy->message_id);
    own->search.labels = copy->filing.given;
    own->search.anywhere = !*copy->filing.place.folder;
    retirement->own = own;
    finder_cover(&round->finder, round->arena, copy, &retirement->of_cover);
}

static void note_if_kept(const struct lookups *fetches, const struct lookup *fetch,
                         const struct found *found, struct spool *message)
{
    (void)fetch;
    struct round *round = fetches->context;
    struct session *session = round->applier->session;
    struct arena arena = {0};
    const struct notice *notice =
        session_recognise(&arena, session, message, round->policy->now).notice;
    if (notice) {
        /* The store is busy, and only the cover's name is needed. */
        struct finder finder = {session, &arena, round->finder.folding, TRUST_ALWAYS,
                                .ends = round->finder.ends};
        struct request request = {notice, rules_search(&arena, session->config, notice),
                                  OCCASION_REVIEW, *found, .only_rules = true};
        request.keepers = &round->keepers;
        struct plan plan;
        ledger_look(session->ledger);
        planner_plan(&finder, &arena, round->policy, &request, &plan);
        if (ledger_commit(session->ledger) && plan.wanted.keeps_latest)
            table_set(&round->keepers, notice->id, round);
    }
    arena_free(&arena);
}

/* The rules may have changed since `keep` outdated a copy. As in a sweep, they are asked about the
 * covers first, since `keep` may apply to those alone. */
static void find_keepers(struct round *round, size_t first, bool among_covers)
{
    struct store *store = round->applier->session->store;
    struct lookups fetches = {.extent = EXTENT_WHOLE, note_if_kept, round};
    struct table listed = {round->arena};
    for (size_t i = first; i < round->retirements.count; i++) {
        const struct retirement *retirement = &round->retirements.items[i];
        const struct question *lookup = among_covers ? retirement->of_cover : retirement->own;
        if (!lookup || retirement->copy->covered != CAUSE_OUTDATED || !lookup->sightings.count ||
            table_get(&listed, lookup->id))
            continue;
        table_set(&listed, lookup->id, round);
        *ARRAY_PUSH(round->arena, &fetches) =
            (struct lookup){lookup->sightings.items[0].found.place, .owner = retirement->own};
    }
    if (fetches.count)
        store->ops->read(store, &fetches);
    ARRAY_EACH (fetch, &fetches)
        ((struct question *)fetch->owner)->failed |= fetch->result == RESULT_FAILED;
}

/* A host that tried again may have stored it twice, in one folder. */
static void settle_copy(struct round *round, struct retirement *retirement, struct tasks *tasks)
{
    const struct copy *copy = retirement->copy;
    struct session *session = round->applier->session;
    if (copy->covered == CAUSE_OUTDATED && !table_get(&round->keepers, copy->id))
        return;
    /* Only an opening has namesakes: its reopenings. */
    struct copies others = copy->event == EVENT_OPENED
                               ? ledger_uncovered(session->ledger, round->arena, copy)
                               : (struct copies){0};
    const struct wanted wanted = {copy->covered, .shares_name = copy_shares_name(copy, &others)};
    struct cover cover = finder_cover(&round->finder, round->arena, copy, &retirement->of_cover);
    ARRAY_EACH (sighting, &retirement->own->sightings) {
        if (!is_in_sight(round->finder.folding, copy, &sighting->found))
            continue;
        struct steps steps =
            settle(round->arena, round->finder.folding, &wanted, copy, &sighting->found, &cover);
        if (!steps.count || steps.items[steps.count - 1].action != ACTION_FOLD)
            continue;
        steps.items[steps.count - 1].is_twin = retirement->task != NULL;
        struct task *task = tasks_add_all(round->arena, tasks, &steps, &round->finder);
        retirement->task = retirement->task ? retirement->task : task;
    }
}

static bool carry_out(struct round *round, size_t first)
{
    struct session *session = round->applier->session;
    struct tasks tasks = {0};
    finder_search(&round->finder);
    find_keepers(round, first, true);
    find_keepers(round, first, false);
    ledger_look(session->ledger);
    for (size_t i = first; i < round->retirements.count; i++)
        if (round->retirements.items[i].own)
            settle_copy(round, &round->retirements.items[i], &tasks);
    return ledger_commit(session->ledger) && apply_tasks(round->applier, round->arena, &tasks);
}

static bool is_done(const struct retirement *retirement)
{
    return retirement->task && retirement->task->order.result == RESULT_DONE;
}

/* A copy that was not there to be retired was not there to retire its own predecessors for. */
static void ask_for_predecessors(struct round *round)
{
    struct session *session = round->applier->session;
    struct table posts = {round->arena};
    for (size_t i = 0, count = round->retirements.count; i < count; i++) {
        const struct copy *copy = round->retirements.items[i].copy;
        if (!copy || is_done(&round->retirements.items[i]))
            continue;
        const struct question *unused;
        const struct copy *cover = finder_cover(&round->finder, round->arena, copy, &unused).copy;
        if (!cover || table_get(&posts, cover->id))
            continue;
        table_set(&posts, cover->id, round);
        struct copies left = ledger_unretired(session->ledger, round->arena, copy);
        ARRAY_EACH (other, &left)
            if (!table_get(&round->asked, other->id))
                ask(round, (struct pending){other->id}, other);
    }
}

static bool stays_pending(const struct retirement *retirement, time_t now)
{
    const struct question *own = retirement->own, *cover = retirement->of_cover;
    time_t age = now - retirement->pending.since;
    if (!own || !cover || age < 0)
        return false;
    if (retirement->task)
        return retirement->task->order.result == RESULT_FAILED && age < GIVE_UP_SECONDS;
    if (own->failed || cover->failed || !cover->is_answered)
        return age < GIVE_UP_SECONDS;
    return (!own->sightings.count || !cover->sightings.count) &&
           !retirement->pending.for_delivery && age < IN_FLIGHT_SECONDS;
}

/* Folding has taken the others off the list. */
static bool drop_settled(struct round *round, time_t now)
{
    struct session *session = round->applier->session;
    bool is_locked = false;
    ARRAY_EACH (retirement, &round->retirements) {
        const struct question *own = retirement->own, *cover = retirement->of_cover;
        round->applier->summary->failed += (own && own->failed) || (cover && cover->failed);
        if (!retirement->pending.since || is_done(retirement) || stays_pending(retirement, now))
            continue;
        is_locked = is_locked || session_lock(session);
        pending_remove(session->ledger, retirement->pending.copy);
    }
    return is_locked ? session_unlock(session) : ledger_ok(session->ledger);
}

static bool retire_some(struct applier *applier, const struct pending *pendings, size_t count)
{
    struct ledger *ledger = applier->session->ledger;
    struct arena arena = {0};
    struct policy policy = session_policy(applier->session, NULL);
    struct table ends = {&arena};
    struct round round = {applier, &arena, &policy, .asked = {&arena}, .keepers = {&arena}};
    round.finder = (struct finder){applier->session, &arena, &policy.folding, .ends = &ends};
    ledger_look(ledger);
    for (size_t i = 0; i < count; i++)
        ask(&round, pendings[i], ledger_copy(ledger, &arena, pendings[i].copy));
    bool ok = ledger_commit(ledger) && carry_out(&round, 0) && ledger_look(ledger);
    if (ok) {
        ask_for_predecessors(&round);
        ok = ledger_commit(ledger) &&
             (round.retirements.count == count || carry_out(&round, count)) &&
             drop_settled(&round, policy.now);
    }
    arena_free(&arena);
    return ok;
}

bool retire_pending(struct applier *applier, bool only_for_delivery)
{
    enum { ROUND = 1000 };
    struct arena arena = {0};
    struct pendings pendings = pending_list(applier->session->ledger, &arena, only_for_delivery);
    if (only_for_delivery && !applier->session->is_long && pendings.count > ROUND)
        pendings.count = ROUND; /* the host is waiting */
    bool ok = !pendings.count || apply_recover(applier, false);
    for (size_t done = 0; ok && done < pendings.count; done += ROUND)
        ok = retire_some(applier, pendings.items + done,
                         pendings.count - done < ROUND ? pendings.count - done : ROUND);
    arena_free(&arena);
    return ok && ledger_ok(applier->session->ledger);
}

bool retire_for_host(struct session *session)
{
    if (!pending_exists(session->ledger, false))
        return ledger_ok(session->ledger);
    /* Two at once could both move one message, and leave two in the folded folder. */
    const char *path = arena_printf(session->arena, "%s-retire", session->ledger_path);
    int lock = lock_file(path);
    if (lock < 0)
        return errno == EWOULDBLOCK || complain_errno("lock", path);
    struct summary summary = {session->arena};
    session->is_long = true;
    bool ok = retire_pending(&(struct applier){session, &summary}, false);
    close(lock);
    return ok && !summary.failed;
}
