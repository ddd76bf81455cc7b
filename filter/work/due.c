/* Reconciling what the ledger has as due. Each step is safe to repeat, and a failure leaves its
 * copy due, for a time. */
#include "job.h"

#include <errno.h>
#include <unistd.h>

#include "apply.h"
#include "gitbox/base/complain.h"
#include "gitbox/base/digest.h"
#include "gitbox/base/lock.h"

/* How long a copy that is not found may still be on its way into the mailbox. A delivery that the
 * host tries again later makes it due anew. */
enum { IN_FLIGHT_SECONDS = 600 };

/* What keeps failing is left to a sweep, rather than slow every delivery. */
enum { GIVE_UP_SECONDS = 24 * 3600 };

/* While a host waits, the rest is left to the next delivery, or of one thread to a sweep. */
enum { COPIES_AT_ONCE = 1000, MAILS_AT_ONCE = 2000, NO_LIMIT = -1 };

/* If the host never stored a copy, the one that it was to supersede is still shown. The newest now
 * stands for both. */
static struct dues find_predecessors(struct job *job, struct arena *arena, const struct dues *dues)
{
    struct ledger *ledger = job->session->ledger;
    struct table asked = {.arena = arena}, covers = {.arena = arena};
    struct dues more = {0};
    ARRAY_EACH (due, dues)
        table_set(&asked, due->copy, due);
    ARRAY_EACH (due, dues) {
        bool is_missed = due->reach == REACH_COVER && due->result != DUE_FOLDED;
        const struct copy *copy = is_missed ? ledger_copy(ledger, arena, due->copy) : NULL;
        if (!copy || !copy_is_displaced(copy) || table_get(&covers, copy->cover))
            continue;
        table_set(&covers, copy->cover, due);
        struct copies left = ledger_unretired(ledger, arena, copy);
        ARRAY_EACH (other, &left)
            if (!table_get(&asked, other->id)) {
                table_set(&asked, other->id, other);
                *ARRAY_PUSH(arena, &more) = (struct due){.copy = other->id, .reach = REACH_COVER};
            }
    }
    return more;
}

static bool stays_due(const struct due *due, time_t now)
{
    time_t age = now - due->since;
    if (age < 0)
        return false;
    if (due->result == DUE_NOT_FOUND)
        return due->taker == TAKER_RETIRE && age < IN_FLIGHT_SECONDS;
    return (due->result == DUE_FAILED || due->result == DUE_OPEN) && age < GIVE_UP_SECONDS;
}

/* Folding has taken the others off the list. */
static bool drop_settled(struct session *session, const struct dues *dues)
{
    bool is_locked = false;
    ARRAY_EACH (due, dues) {
        if (due->result == DUE_FOLDED || stays_due(due, time(NULL)))
            continue;
        is_locked = is_locked || session_lock(session);
        due_remove(session->ledger, due->copy);
    }
    return is_locked ? session_unlock(session) : ledger_ok(session->ledger);
}

bool due_reconcile_copies(struct job *job, enum taker taker)
{
    struct session *session = job->session;
    struct arena arena = {0};
    struct dues dues =
        due_list(session->ledger, &arena, taker, session->host_waits ? COPIES_AT_ONCE : NO_LIMIT);
    bool ok = !dues.count || (apply_recover(job, false) && reconcile(job, &dues));
    if (ok && dues.count) {
        struct dues predecessors = find_predecessors(job, &arena, &dues);
        ok = reconcile(job, &predecessors) && drop_settled(session, &dues);
    }
    arena_free(&arena);
    return ok && ledger_ok(session->ledger);
}

static void add_thread(struct job *job, struct arena *arena, const struct thread_key *key,
                       struct dues *dues)
{
    struct arena scratch = {0};
    struct copies copies = ledger_copies(job->session->ledger, &scratch, key);
    enum reach reach = job->session->store->cannot_move ? REACH_LABELS : REACH_FOLDERS;
    size_t first =
        job->session->host_waits && copies.count > MAILS_AT_ONCE ? copies.count - MAILS_AT_ONCE : 0;
    for (size_t i = first; i < copies.count; i++)
        if (reach_has_work_for(reach, job->policy.config, &copies.items[i]))
            *ARRAY_PUSH(arena, dues) = (struct due){.copy = copies.items[i].id, .reach = reach};
    arena_free(&scratch);
}

/* Takes threads from the front of `*left`, until there is enough to do. */
static bool reconcile_some_threads(struct job *job, struct due_threads *left)
{
    struct session *session = job->session;
    struct arena arena = {0};
    struct table listed = {.arena = &arena};
    struct dues dues = {0};
    size_t taken = 0;
    ledger_look(session->ledger);
    for (; taken < left->count && dues.count < MAILS_AT_ONCE; taken++) {
        /* Under an alias, two rows can be one thread. */
        const struct thread_key *key = &left->items[taken].key;
        uint64_t name = digest_of(span_of(config_thread_name(&arena, session->config, key)));
        if (!table_get(&listed, name))
            add_thread(job, &arena, key, &dues);
        table_set(&listed, name, job);
    }
    ledger_commit(session->ledger);
    bool ok = reconcile(job, &dues) && session_lock(session);
    /* What has failed is left to a sweep, rather than slow every delivery. */
    for (size_t i = 0; ok && i < taken; i++)
        due_remove_thread(session->ledger, &left->items[i]);
    *left = (struct due_threads){.items = left->items + taken, .count = left->count - taken};
    arena_free(&arena);
    return ok && session_unlock(session);
}

bool due_reconcile_threads(struct job *job, enum taker taker)
{
    struct arena arena = {0};
    struct due_threads left = due_list_threads(job->session->ledger, &arena, taker);
    enum taker own = job->taker;
    job->taker = TAKER_NOBODY; /* all that a copy can displace is of its thread */
    bool ok = !left.count || apply_recover(job, false);
    while (ok && left.count) {
        ok = reconcile_some_threads(job, &left);
        left.count = job->session->host_waits ? 0 : left.count;
    }
    job->taker = own;
    arena_free(&arena);
    return ok;
}

bool due_for_host(struct session *session)
{
    if (!due_list(session->ledger, session->arena, TAKER_RETIRE, 1).count)
        return ledger_ok(session->ledger);
    /* Two at once could both move one message, and leave two in the folded folder. */
    const char *path = arena_printf(session->arena, "%s-retire", session->ledger_path);
    int lock = lock_file(path);
    if (lock < 0)
        return errno == EWOULDBLOCK || complain_errno("lock", path);
    struct summary summary = {.arena = session->arena};
    struct job job;
    job_begin(&job, session, &summary, "INBOX");
    job.taker = TAKER_RETIRE;
    bool ok = due_reconcile_copies(&job, TAKER_RETIRE);
    job_end(&job);
    close(lock);
    return ok && !summary.failed;
}
