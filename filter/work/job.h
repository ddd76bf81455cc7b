/* What admit() and reconcile() work with: a job, and the messages in its hand. Functions report
 * their own failure, and are called outside a transaction unless they say otherwise. */
#ifndef GITBOX_JOB_H
#define GITBOX_JOB_H

#include "gitbox/decide/finding.h"
#include "gitbox/ledger/due.h"
#include "gitbox/mail/fingerprint.h"
#include "gitbox/work/session.h"

/* One command's work on the mailbox. */
struct job {
    struct session *session;
    struct summary *summary;
    struct policy policy;
    enum taker taker;  /* of the copies and threads that it makes due */
    bool for_host;     /* the host stores what arrives, so the ledger may have to be believed */
    bool notices_only; /* it refuses to store other mail */
    bool is_archive;   /* its mail came long ago, by other relays than today's */
    bool is_run;       /* its steps can be undone together; it sets `summary->run` */
    bool is_sweep;     /* where it puts mail is not new to `sweep --new` */
    const char *restore_to; /* for delivered mail; NULL unless the job restores */

    /* As in struct sweep_options. */
    void (*on_step)(const struct step *, void *context);
    void (*on_trial)(const struct plan *, void *context);
    void *context;

    struct arena arena;
    struct table routes;              /* what an archive has taught, by repository */
    struct table notices, under_keep; /* see job_keep() */
    struct spool packed;
    bool cannot_keep;
};

enum occasion {
    OCCASION_ARRIVAL, /* it is to be stored; if it has been before, as a twin */
    OCCASION_AFRESH,  /* it is to be stored as if that had never been done */
    OCCASION_FOUND,   /* it is in the mailbox, and is only to be recorded */
    OCCASION_LEARN,   /* only what it tells of its thread is to be recorded */
    OCCASION_STORED,  /* it has been admitted, and is to be reconciled */
};

enum message_state {
    MESSAGE_WAITING,
    MESSAGE_STORED,
    MESSAGE_THERE_ALREADY,
    MESSAGE_REFUSED,
    MESSAGE_FAILED,
};

/* It borrows all that it points to. */
struct message {
    const struct notice *notice; /* NULL for ordinary mail */
    const char *why_ordinary;
    const enum match *answers; /* of rules_search() */
    struct found found;        /* as for plan_settle() */
    struct headers headers;
    struct route route;
    struct body_print body; /* where it is needed to tell a retry or a twin; otherwise 0 */
    uint64_t head;          /* likewise, a digest of its start */
    bool is_kept;           /* this job has seen that `keep` applies to it */
    void *owner;            /* the caller's */

    enum occasion occasion;
    struct new_message stored; /* of an arrival: the caller's `spool` and `arrival`, and more */
    bool is_discarded;         /* the reader had thrown it away, so it must never go to the inbox */

    enum message_state state; /* these are results */
    struct doubt doubt;
    enum relation relation; /* if it was found */
    bool is_folded, is_recorded;
    bool is_unfinished; /* it is placed by a delivery that has more to do */
    const char *log_line;
};

struct messages {
    struct message *items;
    size_t count;
};

/* job.c */

/* `fallback` is as for session_policy(). Call job_end() in the end. */
void job_begin(struct job *job, struct session *session, struct summary *summary,
               const char *fallback);
void job_end(struct job *job);

/* Reads a message that lies at `found`, or that arrives for NULL. It runs the patterns. */
struct message job_read(struct job *job, struct arena *arena, struct spool *spool,
                        const struct found *found);

/* Undated mail is as old as its file. Backups and syncs set any time, so that bounds no other. */
time_t job_clock_for(const struct job *job, const struct mail *mail, const struct found *found);

/* A message's notice, without its text, its answers and the flags in its headers, as bytes; and
 * back into an arena. */
void job_pack(const struct job *job, struct buf *bytes, const struct message *message);
void job_unpack(const struct job *job, struct arena *arena, struct span bytes,
                struct message *message);

/* Keeps the notice of a message that is where the ledger has its copy, so that the job need not
 * read that again. job_recall() then gives it back, without its text, or says false. */
void job_keep(struct job *job, const struct message *message);
bool job_has(const struct job *job, uint64_t id);
bool job_recall(struct job *job, struct arena *arena, uint64_t id, struct message *message);

/* admit.c. Judges and records each message, stores those that arrive, and sets their results. A job
 * for which a host waits does without the ledger if it must. */
bool admit(struct job *job, struct arena *arena, const struct messages *messages);

/* After which a retry of the delivery is a twin. */
void admit_finish(struct job *job, const struct message *message);

/* reconcile.c. Brings the message of each copy in line with the rules, as far as its reach goes,
 * and sets the results. They should be oldest first. */
bool reconcile(struct job *job, const struct dues *dues);

/* due.c. Each reconciles what the ledger has as due for this taker. */
bool due_reconcile_copies(struct job *job, enum taker taker);
bool due_reconcile_threads(struct job *job, enum taker taker);

/* marking.c. Under `refile`, makes each thread due whose mark has changed since the last time. */
void marking_note_changes(struct session *session);

/* undo.c */
bool undo_run(struct job *job, int64_t run);

/* import.c. Where IMPORT_COLLAPSE puts deleted mail, and notices that it has had already. No rule
 * can name it. */
#define IMPORT_LEFT_OUT "*"

#endif
