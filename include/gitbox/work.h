/* What the commands do. All of it comes down to two operations: *admitting* messages, which judges,
 * records and stores them, and *reconciling* copies, which asks the rules and changes stored mail.
 *
 * Functions report their own failure. Results belong to the session's arena. The long ones stop
 * soon after progress_interrupted(), go on past a message that they cannot handle after naming it,
 * and return false only if they had to give up. */
#ifndef GITBOX_WORK_H
#define GITBOX_WORK_H

#include "gitbox/decide.h"
#include "gitbox/ledger.h"
#include "gitbox/store.h"
#include "gitbox/store/sources.h"
#include "gitbox/work/summary.h"

/* What lasts for a whole command: the configuration, the ledger and the store. */
struct session;

/* It borrows all of these, and has neither an open ledger nor a store yet. `maildir` is NULL if the
 * mailbox is on a server. `broken` is the user's configuration, if its errors have left `config`
 * the defaults; otherwise NULL. */
struct session *session_open(struct arena *arena, const struct config *config,
                             const struct config *broken, const char *ledger_path,
                             const char *maildir);
void session_close(struct session *session);

/* Takes a store over, or NULL, and closes any that it had. */
void session_use_store(struct session *session, struct store *store);
const char *session_mailbox(const struct session *session);

/* Closes any ledger that is open first. The session works whatever it returns. */
bool session_open_ledger(struct session *session, enum ledger_mode mode);

/* Opens it for reading, unless it is open. False if it has failed, now or since. */
bool session_read_ledger(struct session *session);
bool session_has_threads(struct session *session);
bool session_prune(struct session *session, time_t before, int64_t *dropped);

/* Whether the ledger was last used with this mailbox; `if_unused` if it was with none. */
bool session_is_own_mailbox(struct session *session, bool if_unused);

/* The thread that the user means by a key, after aliases. Only its mail may tell which repository a
 * link to a self-hosted forge means; if none has, the `repo` is "". */
struct thread_key session_resolve(struct session *session, const struct link *link);

/* These do nothing, and succeed, unless the store is a server. */
bool session_is_on_server(const struct session *session);
bool session_connect(struct session *session);
void session_disconnect(struct session *session);
void session_set_timeout(struct session *session, int seconds);
struct trouble session_trouble(const struct session *session);

/* Changes nothing. NULL after a failure. */
const struct inspection *session_inspect(struct session *session);

/* Reads which threads are muted or done by a mail in a folder. Without a store it takes what was
 * last seen there. The ledger must be open. */
void marking_read(struct session *session);
bool marking_is_muted_by_folder(const struct session *session, const struct thread_key *key);

/* Under `refile`, brings the mail of each thread whose mark has changed in line with that. On an
 * account where another computer files, it says that this is left to a sweep. */
bool marking_refile(struct session *session);

/* `filter`. Writes the message to `fd`, with headers if it is a notice. False if it was not whole.
 */
bool receive_for_host(struct session *session, struct spool *spool, int fd);

/* `deliver`. True means that the message is on disk; false, that nothing of it is. If it is for
 * `notices_only`, it refuses other mail in silence. */
bool receive_for_store(struct session *session, struct spool *spool, bool notices_only);

/* `retire`. False if anything failed. */
bool due_for_host(struct session *session);

enum import_mode {
    IMPORT_STORE,    /* each message that is not in the mailbox yet */
    IMPORT_DRY_RUN,  /* the same, changing nothing; the ledger must be a scratch one */
    IMPORT_LEARN,    /* only what the messages tell of their threads */
    IMPORT_COLLAPSE, /* each message once for each time that it comes */
};

/* What it has stored is on disk when it returns. */
bool import_mail(struct session *session, struct sources *sources, enum import_mode mode,
                 struct summary *summary);

struct outlet {
    int fd; /* or -1 for nowhere */
    const char *name;
};

/* Collapsing is importing into an empty mailbox and ledger, which the first gives the session, and
 * then writing each message, in the order in which they came, to one of two mbox files. */
bool collapse_gather(struct session *session, struct sources *sources, struct summary *summary);
bool collapse_write(struct session *session, struct outlet shown, struct outlet rest,
                    struct summary *summary);

struct sweep_options {
    struct names folders; /* as the store names them; none means all */
    bool refile, only_new;
    bool rebuilds;       /* the ledger has been emptied */
    const char *restore; /* if set, it restores all mail instead; delivered mail to this folder */
    int64_t undo;        /* the run to reverse instead, or 0 */
    bool is_dry_run;     /* then the session's ledger must be a private one */

    /* If set, the first is called once it is known which computer files, and the second for each
     * change. They may read the session's ledger. */
    void (*on_claim)(void *context);
    void (*on_step)(const struct step *, void *context);
    void *context;

    /* If set, a dry run settles nothing. It tries the rules on every notice, wherever the reader
     * has put it, and calls this with each plan as plan_rules() leaves it. */
    void (*on_trial)(const struct plan *, void *context);
};

/* Unless it is a dry run, the caller must hold sweep_lock(), and call claim_release() in the end.
 * If another computer files mail, it only learns. */
bool sweep_run(struct session *session, const struct sweep_options *options,
               struct summary *summary);

/* Lets another computer file mail, unless a command that is still running shares the ledger. */
void claim_release(struct session *session);

/* The computer to which the last sweep or refiling had to leave the mail, or NULL. */
const char *claim_other_filer(const struct session *session);

/* Keeps other sweeps out, which would each finish the other's steps. Returns a descriptor whose
 * closing lets them in again, or -1. Unless `quietly`, it waits for a round of `watch` to end,
 * and reports that another is running. */
int sweep_lock(struct session *session, bool quietly);

/* Learns from whatever is new in the mailbox, and changes no mail. It opens the ledger; if that
 * cannot be written, what is learned holds for this session alone. False if it may have missed
 * some.
 */
bool sweep_catch_up(struct session *session);

/* When the mailbox was last looked at by either of those; 0 if that is not known. */
time_t sweep_last_look(struct session *session);

/* Sets `summary->spared`, going by some of each folder's mail, and changes nothing. */
void sweep_find_spared(struct session *session, struct summary *summary);
enum { SWEEP_SAMPLE = 2000 };

/* The names of the folders that can be swept. */
struct names sweep_folders(struct session *session, struct arena *arena);

/* The one of `folders` that the user means by a name, a directory or a path; or NULL. */
const char *sweep_find_folder(struct session *session, struct arena *arena,
                              const struct names *folders, const char *argument);

/* The run that an undo without a number means: the last that has anything left to reverse. 0 if
 * there is none. */
int64_t undo_last_run(struct session *session);

/* As journal_mailbox_of(). */
const char *undo_mailbox_of(struct session *session, int64_t run);

enum done_result {
    DONE_UNKNOWN, /* the ledger does not have the thread, or has failed */
    DONE_BUSY,    /* another computer is in the middle of a move */
    DONE_ENDED,
    DONE_IDLE, /* the thread does not wait for the user, nor did it */
    DONE_RENEWED,
};

/* Marks all the mail that a thread has so far as dealt with, or none of it: by `done_folder` if it
 * can, and otherwise in the ledger. The caller holds sweep_lock(), and then calls marking_refile().
 */
enum done_result done_mark(struct session *session, const struct thread_key *key, bool is_done);

/* How many mails a thread that was known before has gained from that serial on. */
int done_count_news(struct session *session, const struct thread_key *key, int64_t serial);

/* What a digest or `status` tells of. */
struct period {
    time_t since;
    int64_t serial; /* only mail that has arrived since that copy counts; 0 for all */
    time_t told;    /* an earlier digest has told of the doubted notices from before this */
};

/* The mail since the last digest that is not more than `reach` seconds older than that digest. */
struct period period_since_digest(struct session *session, time_t reach);

/* The period that starts now. Take it before reading what a digest is to tell. */
struct period period_from_now(struct session *session);

/* Puts a digest in the inbox, and then notes the period of the next one. */
bool period_store_digest(struct session *session, const char *mail, struct period next);

struct watch_options {
    const char *ledger;         /* instead of the configuration's; or NULL */
    const char *default_ledger; /* for a configuration that names none */

    /* Opens the account's store, or returns NULL if `present` is that. */
    struct store *(*open_store)(struct store *present, const struct imap_account *);

    /* For the log. `on_step` may read the session's ledger. */
    void (*on_event)(const char *text);
    void (*on_step)(const struct session *, const struct step *, int64_t run);
};

enum watch_end {
    WATCH_STOPPED,   /* by progress_interrupted() */
    WATCH_UNSWEPT,   /* no computer has swept the mailbox; this is not reported */
    WATCH_NO_LEDGER, /* it never started, as it could not tell */
};

/* Sweeps a server's new mail as it arrives. The session's ledger must be closed. Once started, it
 * reports each failure and tries again, and it closes the session's store at once. */
enum watch_end watch_run(struct session *session, const struct watch_options *options);

#endif
