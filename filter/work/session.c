#include "gitbox/work/session.h"

#include <fcntl.h>
#include <string.h>

#include "gitbox/base/complain.h"
#include "gitbox/base/file.h"
#include "gitbox/base/progress.h"
#include "gitbox/base/timeout.h"
#include "gitbox/ledger/backlog.h"
#include "gitbox/ledger/journal.h"
#include "gitbox/store.h"

/* With the syncs that follow, this keeps a delivery's wait well under a second. */
enum { TURN_MILLISECONDS = 200 };

enum { SLOW_SLICES = 30 }; /* of a migration: about half a second */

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

void session_use_maildir(struct session *session, const char *root)
{
    session_use_store(session, maildir_open(root, session->config->spelling.layout));
}

void session_use_doveadm(struct session *session)
{
    session_use_store(session, doveadm_open(&session->config->doveadm, &session->config->spelling));
}

const char *session_mailbox(const struct session *session)
{
    return session->store->name;
}

static void work_off_backlog(struct session *session)
{
    backlog_work_off(session->ledger, maildir_key_of, maildir_flags_of);
}

bool session_open_ledger(struct session *session, enum ledger_mode mode)
{
    if (!session->ledger) {
        session->marks = marks_load(session->arena, session->config);
        ARRAY_EACH (error, &session->marks.errors)
            complain("%s", *error);
    }
    ledger_close(session->ledger);
    session->ledger = ledger_open(session->ledger_path, mode, session->config);
    /* Each writer does a little, so that a migration ends even if there is never a sweep. */
    if (mode == LEDGER_WRITE && backlog_remains(session->ledger) && ledger_begin(session->ledger)) {
        work_off_backlog(session);
        ledger_commit(session->ledger);
    }
    return ledger_ok(session->ledger);
}

bool session_open_dated_ledger(struct session *session)
{
    if (session_open_ledger(session, LEDGER_READ) && backlog_remains(session->ledger) &&
        session_open_ledger(session, LEDGER_SCRATCH) && ledger_begin(session->ledger)) {
        for (int slices = 1; backlog_remains(session->ledger); slices++) {
            if (slices == SLOW_SLICES)
                complain("this is slow until `gitbox-filter sweep` has upgraded the ledger");
            work_off_backlog(session);
        }
        ledger_commit(session->ledger);
    }
    return ledger_ok(session->ledger);
}

void session_close(struct session *session)
{
    ledger_close(session->ledger);
    session->ledger = NULL;
    session_use_store(session, NULL);
}

bool session_start_bulk(struct session *session)
{
    session->is_long = true;
    session_lock(session);
    for (uint64_t slices = 0; backlog_remains(session->ledger) && !progress_interrupted();) {
        work_off_backlog(session);
        session_share_lock(session);
        progress_show("Upgrading", ++slices, 0);
    }
    if (!progress_interrupted() && session_unlock(session) && session_lock(session))
        ledger_index(session->ledger);
    return session_unlock(session) && !progress_interrupted();
}

bool session_claim_mailbox(struct session *session)
{
    struct arena arena = {0};
    session_lock(session);
    const char *last = ledger_mailbox(session->ledger, &arena), *mailbox = session_mailbox(session);
    if (strcmp(last, mailbox) != 0) {
        if (*last && ledger_is_shared(session->ledger))
            complain("this ledger was last used with %s; unless that has become %s, give each its "
                     "own ledger with --ledger, or start afresh with `sweep --rebuild`",
                     last, mailbox);
        ledger_set_mailbox(session->ledger, mailbox, true);
    }
    arena_free(&arena);
    return session_unlock(session);
}

static bool is_in_bulk(const struct session *session)
{
    return session->store && session->is_long;
}

bool session_lock(struct session *session)
{
    if (is_in_bulk(session))
        timeout_renew();
    bool ok = ledger_begin(session->ledger);
    session->lock_deadline = monotonic_milliseconds() + TURN_MILLISECONDS;
    return ok;
}

bool session_turn_is_over(const struct session *session)
{
    return is_in_bulk(session) && monotonic_milliseconds() >= session->lock_deadline;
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

const char *session_folder(struct arena *arena, const struct session *session, struct folder folder)
{
    return session->store ? session->store->ops->canonical(session->store, arena, folder.name)
                          : folder_of_host(arena, &session->config->spelling, folder.host);
}

static const char *special_folder(struct session *session, const char *name)
{
    struct arena *arena = session->arena;
    if (!name)
        return NULL;
    return session_folder(
        arena, session,
        (struct folder){name, folder_host(arena, &session->config->spelling, name)});
}

struct policy session_policy(struct session *session, const char *fallback)
{
    const struct config *config = session->config;
    const struct store *store = session->store;
    struct policy policy = {config, &session->marks, .fallback = fallback, time(NULL)};
    if (!(store && store->cannot_move))
        policy.folding.folder = special_folder(session, config->folded);
    policy.folding.mute_folder = special_folder(session, config->mute_folder);
    /* A host makes keywords of the tags in our headers, if it can. */
    policy.folding.keyword = config->keywords || !store || store->always_keywords;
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
