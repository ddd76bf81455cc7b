#include "gitbox/work/attention.h"

#include <inttypes.h>

#include "gitbox/ledger/queries.h"
#include "gitbox/rules/turn.h"
#include "refile.h"

static const char digest_note[] = "digest";

bool attention_is_blank(struct session *session)
{
    return !query_has_threads(session->ledger);
}

bool attention_moves_mail(const struct session *session)
{
    return session->config->refile && (session->config->needs & NEEDS_TIMELINE);
}

enum done_result attention_done(struct session *session, const struct thread_key *key, bool is_done)
{
    struct arena *arena = session->arena;
    session_lock(session);
    struct thread thread = ledger_thread(session->ledger, arena, key, NEEDS_TIMELINE);
    bool waited = turn_of(arena, session->config, &thread).act;
    thread.done = is_done ? ledger_next_serial(session->ledger) : 0;
    bool waits = turn_of(arena, session->config, &thread).act;
    ledger_set_done(session->ledger, key, thread.done);
    if (waits != waited && attention_moves_mail(session))
        unsettled_add(session->ledger, key);
    if (!session_unlock(session) || !thread.timeline->acts.count)
        return DONE_UNKNOWN;
    return waits ? DONE_RENEWED : waited ? DONE_ENDED : DONE_IDLE;
}

bool attention_refile(struct session *session)
{
    struct summary summary = {session->arena};
    return refile_threads(&(struct applier){session, &summary, .is_sweep = true}) &&
           !summary.failed && !summary.objections.count;
}

struct period attention_digest_period(struct session *session, time_t reach)
{
    struct span note = span_of(ledger_note(session->ledger, session->arena, digest_note));
    int64_t date, serial;
    time_t now = time(NULL);
    if (!span_take_number(&note, &date) || !span_take(&note, " ") ||
        !span_take_number(&note, &serial))
        return (struct period){now - reach};
    return (struct period){(date < now ? (time_t)date : now) - reach, serial};
}

struct period attention_next_period(struct session *session)
{
    return (struct period){time(NULL), ledger_next_serial(session->ledger)};
}

bool attention_store_digest(struct session *session, const char *mail, struct period next)
{
    struct store *store = session->store;
    struct spool message = spool_new(session->arena);
    struct new_message parcel = {&message, "", "INBOX", .stamp = ""};
    bool is_stored = spool_append(&message, span_of(mail)) &&
                     store->ops->put(store, session->arena, &parcel) && store->ops->sync(store);
    spool_close(&message);
    if (!is_stored)
        return false;
    session_lock(session);
    ledger_set_note(
        session->ledger, digest_note,
        arena_printf(session->arena, "%" PRId64 " %" PRId64, (int64_t)next.since, next.serial));
    return session_unlock(session);
}
