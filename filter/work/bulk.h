/* The commands that handle a whole mailbox. They work in short transactions, so that deliveries get
 * their turn; stop at the next message when progress_interrupted(); and go on past a message that
 * they cannot handle, after naming it. They report their own failure. */
#ifndef GITBOX_BULK_H
#define GITBOX_BULK_H

#include "mail/mbox.h"
#include "work/pipeline.h"

/* Starts zeroed. Its strings belong to the session's arena. */
struct summary {
    size_t read, notices, folded;
    size_t skipped; /* import: there already. Undo: moved since, and left alone */
    size_t moves;   /* sweep: files moved or renamed */
    size_t failed;
    struct names filed;         /* a folder's name for each message put there */
    int64_t run;                /* sweep: the journal's number */
    const char *unsynchronised; /* sweep: a folder that mail must not be moved to, or NULL */
};

/* One transaction of a long command. */
struct batch {
    struct ledger *ledger;
    int64_t deadline;
};

bool batch_begin(struct batch *batch);
bool batch_is_due(const struct batch *batch);

/* Commits, and lets any delivery that waits have the lock. */
bool batch_commit(struct batch *batch);

/* Stores the messages of each file that are not in the Maildir yet, or with `learn` only reads what
 * they tell of their threads. What it has stored is on disk when it returns. False if it had to
 * give up. */
bool import_files(struct session *session, struct mbox *(*next_file)(void *), void *context,
                  bool learn, struct summary *summary);

/* One step of a sweep, as it is planned. */
struct sweep_step {
    const char *action; /* "fold", "refile" or "label" */
    const char *why;
    const char *thread;
    const char *path;
    const char *to; /* a folder's name */
    const struct labels *labels;
};

struct sweep_options {
    struct names dirs; /* none means all but Trash, Junk, Sent and Drafts */
    bool refile, only_new;
    bool rehearse; /* move nothing: the session's ledger is a scratch one */
    void (*on_step)(const struct sweep_step *, void *context); /* may be NULL */
    void *context;
};

/* False if it had to give up. */
bool sweep_run(struct session *session, const struct sweep_options *options,
               struct summary *summary);

/* Reverses the run `summary->run`. Of the options it heeds `rehearse` and `on_step`. */
bool sweep_undo(struct session *session, const struct sweep_options *options,
                struct summary *summary);

#endif
