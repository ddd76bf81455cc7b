/* Which mail a digest tells of. */
#include "gitbox/work/session.h"

#include <inttypes.h>

#include "gitbox/ledger/notes.h"

static int64_t read_number(struct session *session, const char *name, int64_t otherwise)
{
    struct span note = span_of(notes_get(session->ledger, session->arena, name));
    span_take_number(&note, &otherwise);
    return otherwise;
}

static void write_number(struct session *session, const char *name, int64_t number)
{
    notes_set(session->ledger, name, arena_printf(session->arena, "%" PRId64, number));
}

struct period period_since_digest(struct session *session, time_t reach)
{
    time_t now = time(NULL), date = (time_t)read_number(session, "digest_date", now);
    return (struct period){.since = (date < now ? date : now) - reach,
                           .told = (time_t)read_number(session, "digest_date", -1) + 1,
                           .serial = read_number(session, "digest_serial", 0)};
}

struct period period_from_now(struct session *session)
{
    return (struct period){.since = time(NULL), .serial = ledger_next_serial(session->ledger)};
}

bool period_store_digest(struct session *session, const char *mail, struct period next)
{
    struct store *store = session->store;
    struct spool spool = spool_new(session->arena);
    struct new_message message = {.spool = &spool, .headers = "", .folder = "INBOX", .stamp = ""};
    bool is_stored = store && spool_append(&spool, span_of(mail)) &&
                     store->ops->put(store, session->arena, &message) && store->ops->sync(store);
    spool_close(&spool);
    if (!is_stored)
        return false;
    session_lock(session);
    write_number(session, "digest_date", next.since);
    write_number(session, "digest_serial", next.serial);
    return session_unlock(session);
}
