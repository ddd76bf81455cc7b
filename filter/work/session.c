#include "gitbox/work/session.h"

#include <fcntl.h>
#include <string.h>

#include "claim.h"
#include "gitbox/base/complain.h"
#include "gitbox/base/file.h"
#include "gitbox/base/timeout.h"
#include "gitbox/ledger/notes.h"
#include "gitbox/ledger/queries.h"

/* With the syncs that follow, this keeps a delivery's wait well under a second. */
enum { TURN_MILLISECONDS = 200 };

struct session *session_open(struct arena *arena, const struct config *config,
                             const struct config *broken, const char *ledger_path,
                             const char *maildir)
{
    struct session *session = arena_alloc(arena, sizeof *session);
    *session = (struct session){.arena = arena,
                                .config = config,
                                .broken = broken,
                                .ledger_path = ledger_path,
                                .maildir = maildir};
    return session;
}

void session_close(struct session *session)
{
    ledger_close(session->ledger);
    session->ledger = NULL;
    session_use_store(session, NULL);
}

void session_use_store(struct session *session, struct store *store)
{
    if (session->store)
        session->store->ops->close(session->store);
    session->store = store;
    session_use_config(session, session->config);
}

void session_use_config(struct session *session, const struct config *config)
{
    session->config = config;
    if (session->store)
        session->store->trash = config->trash;
}

const char *session_mailbox(const struct session *session)
{
    return session->store->name;
}

bool session_open_ledger(struct session *session, enum ledger_mode mode)
{
    if (!session->has_file_marks) {
        session->file_marks = marks_load(session->arena, session->config);
        session->has_file_marks = true;
        ARRAY_EACH (error, &session->file_marks.errors)
            complain("%s", *error);
    }
    if (!session->ledger)
        session->marks = session->file_marks;
    ledger_close(session->ledger);
    mode = mode == LEDGER_WRITE && session->host_waits ? LEDGER_DELIVER : mode;
    session->ledger = ledger_open(session->ledger_path, mode, session->config);
    ledger_use_marks(session->ledger, &session->marks);
    return ledger_ok(session->ledger);
}

bool session_read_ledger(struct session *session)
{
    return session->ledger ? ledger_ok(session->ledger) : session_open_ledger(session, LEDGER_READ);
}

bool session_is_own_mailbox(struct session *session, bool if_unused)
{
    const char *last = notes_get(session->ledger, session->arena, NOTE_MAILBOX);
    return *last ? strcmp(last, session_mailbox(session)) == 0 : if_unused;
}

bool session_has_threads(struct session *session)
{
    return query_has_threads(session->ledger);
}

bool session_prune(struct session *session, time_t before, int64_t *dropped)
{
    return session_open_ledger(session, LEDGER_WRITE) &&
           ledger_prune(session->ledger, before, dropped);
}

struct thread_key session_resolve(struct session *session, const struct link *link)
{
    struct thread_key key = link->key;
    if (link->url && session_read_ledger(session))
        ledger_complete_key(session->ledger, session->arena, &key);
    if (key.is_incubating && session_read_ledger(session))
        key = ledger_resolve_key(session->ledger, session->arena, &key);
    return config_resolve(session->arena, session->config, &key);
}

bool session_is_on_server(const struct session *session)
{
    return session->store && session->store->ops->connect;
}

bool session_connect(struct session *session)
{
    return !session_is_on_server(session) || session->store->ops->connect(session->store);
}

void session_disconnect(struct session *session)
{
    if (session_is_on_server(session))
        session->store->ops->disconnect(session->store);
}

void session_set_timeout(struct session *session, int seconds)
{
    if (session->store)
        session->store->timeout = seconds;
}

struct trouble session_trouble(const struct session *session)
{
    return session_is_on_server(session) ? session->store->ops->trouble(session->store)
                                         : (struct trouble){0};
}

const struct inspection *session_inspect(struct session *session)
{
    struct arena *arena = session->arena;
    struct names folders = sweep_folders(session, arena);
    session_read_ledger(session);
    struct inspection *inspection = folders.count && claim_read(session)
                                        ? session->store->ops->inspect(session->store, arena)
                                        : NULL;
    if (inspection)
        inspection->claim = session->claimant.seen;
    ARRAY_EACH (watched, &session->config->watched)
        if (inspection && !sweep_find_folder(session, arena, &folders, *watched))
            names_add(arena, &inspection->missing, *watched);
    return inspection;
}

bool session_note_mailbox(struct session *session)
{
    struct arena arena = {0};
    const char *last = notes_get(session->ledger, &arena, NOTE_MAILBOX),
               *mailbox = session_mailbox(session);
    if (strcmp(last, mailbox) != 0) {
        if (*last && ledger_is_shared(session->ledger))
            complain("this ledger was last used with %s; unless that has become %s, give each its "
                     "own ledger with --ledger, or start afresh with `sweep --rebuild`",
                     last, mailbox);
        session_lock(session);
        notes_set(session->ledger, NOTE_MAILBOX, mailbox);
        session_unlock(session);
    }
    arena_free(&arena);
    return ledger_ok(session->ledger);
}

bool session_lock(struct session *session)
{
    if (!session->host_waits)
        timeout_renew();
    bool ok = ledger_begin(session->ledger);
    session->lock_deadline = monotonic_milliseconds() + TURN_MILLISECONDS;
    return ok;
}

bool session_turn_is_over(const struct session *session)
{
    return !session->host_waits && (monotonic_milliseconds() >= session->lock_deadline ||
                                    ledger_should_commit(session->ledger));
}

bool session_unlock(struct session *session)
{
    bool was_long = session_turn_is_over(session) && ledger_is_shared(session->ledger);
    bool ok = ledger_commit(session->ledger);
    if (was_long)
        timeout_yield();
    return ok;
}

bool session_share_lock(struct session *session)
{
    return !session_turn_is_over(session) ? ledger_ok(session->ledger)
                                          : session_unlock(session) && session_lock(session);
}

const char *session_folder(struct arena *arena, const struct session *session, const char *name)
{
    const struct spelling *spelling = &session->config->spelling;
    if (!name)
        return NULL;
    return session->store ? session->store->ops->canonical(session->store, arena, name)
                          : folder_of_host(arena, spelling, folder_host(arena, spelling, name));
}

struct policy session_policy(struct session *session, const char *fallback)
{
    struct arena *arena = session->arena;
    const struct config *config = session->config;
    const struct store *store = session->store;
    struct policy policy = {.config = config,
                            .marks = &session->marks,
                            .fallback = fallback,
                            .now = time(NULL),
                            .others_have_filed = session->claimant.others_have_filed,
                            .swept = arena_copy(arena, session->claimant.seen.swept),
                            .mute_folder = session_folder(arena, session, config->mute_folder),
                            .done_folder = session_folder(arena, session, config->done_folder),
                            .folding.folder = session_folder(arena, session, config->folded)};
    if (store && store->cannot_move)
        policy.folding.folder = NULL;
    /* A host makes keywords of the tags in our headers, if it can. */
    policy.folding.keyword = config->keywords || !store || store->always_keywords;
    ARRAY_EACH (watched, &config->watched)
        names_add(arena, &policy.inboxes, session_folder(arena, session, *watched));
    return policy;
}

struct recognition session_recognise(struct arena *arena, const struct session *session,
                                     struct spool *message, time_t now)
{
    struct recognition result = notice_recognise(arena, message, session->config->sources, now);
    if (result.past_limit)
        complain("a message is treated as ordinary mail: %s", result.why_not);
    if (!result.notice)
        return result;
    const char *host = result.notice->key.host;
    if (source_traits[result.notice->source].is_self_hosted &&
        !names_has(&session->config->forges, host))
        return (struct recognition){
            .why_not = arena_printf(arena, "its host, %s, is not listed in `forges`", host)};
    struct mail mail = mail_split(buf_span(&message->head));
    if (!config_trusts(arena, session->config, &mail))
        return (struct recognition){.why_not = "it does not meet `trust`"};
    return result;
}

void session_log(const struct session *session, const char *line)
{
    const char *path = session->config->log;
    if (!path)
        return;
    struct arena arena = {0};
    /* One write to the end keeps the lines of parallel deliveries apart. */
    int fd = file_make_directories(path_parent(&arena, path))
                 ? open(path, O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0600)
                 : -1;
    if (fd < 0 || !file_close(fd, file_write(fd, span_of(line))))
        complain_errno("write the log", path);
    arena_free(&arena);
}
