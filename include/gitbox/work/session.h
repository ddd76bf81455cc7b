/* What lasts for a whole command: the configuration, the ledger and the store. Functions report
 * their own failure. */
#ifndef GITBOX_SESSION_H
#define GITBOX_SESSION_H

#include "gitbox/decide.h"
#include "gitbox/ledger.h"

struct session {
    struct arena *arena;
    const struct config *config;
    const char *ledger_path;
    const char *maildir;         /* NULL if the mailbox is on a server */
    struct ledger *ledger;       /* NULL until session_open_ledger() */
    struct marks marks;          /* read along with the ledger, as ordinary mail needs neither */
    struct store *store;         /* NULL for `filter`, which cannot see the mailbox */
    const struct config *broken; /* the user's, if its errors have left `config` the defaults */
    bool is_long;
    int64_t lock_deadline; /* private */
};

/* Each closes any store that the session had. */
void session_use_store(struct session *session, struct store *store);
void session_use_maildir(struct session *session, const char *root);
void session_use_doveadm(struct session *session);

/* For a configuration that takes the place of the first. */
void session_use_config(struct session *session, const struct config *config);

const char *session_mailbox(const struct session *session);

/* Closes any ledger that is open first. Returns ledger_ok(); the session works either way. */
bool session_open_ledger(struct session *session, enum ledger_mode mode);

/* The same for reading, with all facts dated. Until a migration is complete, that takes a copy. */
bool session_open_dated_ledger(struct session *session);

void session_close(struct session *session);

/* Readies both for a command that handles many messages. It finishes any migration. */
bool session_start_bulk(struct session *session);

/* Notes that the ledger belongs to this mailbox, with a warning if it was another's. */
bool session_claim_mailbox(struct session *session);

/* The ledger's write lock. A long command holds it in short turns, so that deliveries get theirs:
 * it calls session_share_lock() between messages, or unlocks when session_turn_is_over(). */
bool session_lock(struct session *session);
bool session_unlock(struct session *session);
bool session_turn_is_over(const struct session *session);
bool session_share_lock(struct session *session);

/* `fallback` is a folder template, or NULL. The result borrows from the session. */
struct policy session_policy(struct session *session, const char *fallback);

/* A folder under the name by which the store, or else the host, knows it. */
const char *session_folder(struct arena *arena, const struct session *session,
                           struct folder folder);

/* As notice_recognise(), under `sources`, `forges` and `trust`, and with a warning for a limit. */
struct recognition session_recognise(struct arena *arena, const struct session *session,
                                     struct spool *message, time_t now);

/* Appends a line to the `log` file, if one is set. A failure is only a warning. */
void session_log(const struct session *session, const char *line);

#endif
