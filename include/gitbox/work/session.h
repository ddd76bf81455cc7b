/* A session from the inside, for work/ and report/. Failure and ownership are as in work.h. */
#ifndef GITBOX_SESSION_H
#define GITBOX_SESSION_H

#include "gitbox/decide/doubt.h"
#include "gitbox/work.h"

/* This ledger's part in the claim on a server, which work/claim.c keeps. */
struct claimant {
    struct claim seen;
    bool others_have_filed; /* and no sweep of ours has seen all of that yet */
    bool only_learns;       /* the claim was not to be had at the last try */
    bool is_refused;        /* by the server, for now, and not for another computer's sake */
    bool is_lasting;        /* `watch` sets it */

    uint32_t held_beat; /* of another's claim; with 0, the wait for it to lapse starts again */
    int64_t held_since, renewed;
    char name[64];
    bool has_joined;
    int users; /* a file that those who have joined keep locked */
};

struct session {
    struct arena *arena;
    const struct config *config, *broken;
    const char *ledger_path;
    const char *maildir;
    struct ledger *ledger; /* NULL until session_open_ledger() */
    struct store *store;   /* NULL if the mailbox cannot be seen */

    struct claimant claimant;

    struct marks file_marks; /* read along with the ledger, as ordinary mail needs neither */
    struct marks marks;      /* the same, with what marking_read() has found */
    bool has_file_marks;
    bool is_behind;   /* there is listed mail that the ledger has yet to learn */
    bool lacks_marks; /* a folder of those could not be read */

    bool host_waits;       /* so all waiting for locks counts together, and work is bounded */
    int64_t lock_deadline; /* private */
};

/* For a configuration that takes the place of the first. */
void session_use_config(struct session *session, const struct config *config);

/* Notes that the ledger belongs to this mailbox, with a warning if it was another's. */
bool session_note_mailbox(struct session *session);

/* The ledger's write lock. A long command holds it in short turns, so that deliveries get theirs:
 * it calls session_share_lock() between messages, or unlocks when session_turn_is_over(). */
bool session_lock(struct session *session);
bool session_unlock(struct session *session);
bool session_turn_is_over(const struct session *session);
bool session_share_lock(struct session *session);

/* `fallback` is a folder template, or NULL. The result borrows from the session. */
struct policy session_policy(struct session *session, const char *fallback);

/* A folder under the name by which the store, or else the host, knows it; NULL for NULL. */
const char *session_folder(struct arena *arena, const struct session *session, const char *name);

/* As notice_recognise(), under `sources`, `forges` and `trust`, and with a warning for a limit. */
struct recognition session_recognise(struct arena *arena, const struct session *session,
                                     struct spool *message, time_t now);

/* Appends a line to the `log` file, if one is set. A failure is only a warning. */
void session_log(const struct session *session, const char *line);

/* Goes to the messages of many copies at once, and calls `lookups->take` for each that may be a
 * copy's, with that copy as the lookup's `owner`. Only the notice's id tells for certain. With
 * `for_unread`, a copy that may be unread is looked for in all folders. `lookups` has no items.
 * Call it outside the ledger's lock. */
bool finder_read_copies(struct session *session, const struct copies *copies,
                        struct lookups *lookups);

/* What `deliver` would do with a message, or for one that is stored already, would do now if it
 * were not. */
struct forecast {
    const char *why_ordinary; /* NULL for a notice that is believed; only then is the rest set */
    enum doubt_cause doubt;
    const char *forwarder; /* the domain that would end that doubt; or "" */

    struct plan plan;
    const struct copy *cover; /* that stands for it now, if it has been delivered before; or NULL */
    struct copies retired;
    uint64_t inherited; /* the flags that it gets from those */
};

/* Changes nothing. It opens the ledger for reading, if the message is a notice. */
const struct forecast *forecast_make(struct session *session, struct spool *spool);

/* After ledger_read_texts(): gives the copies whose text or paths the ledger has shed, or never
 * had, those of their mail, if that is found. They belong to the session. Call it outside the lock.
 */
void texts_recover(struct session *session, struct copies *copies);

#endif
