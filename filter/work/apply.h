/* The one loop that changes mail which is in the mailbox already. A step is written to the journal
 * and synced, then taken outside the ledger's lock, and then the copy's new place is recorded. */
#ifndef GITBOX_APPLY_H
#define GITBOX_APPLY_H

#include "finder.h"
#include "gitbox/ledger/journal.h"
#include "gitbox/work/summary.h"

/* So many steps are worth taking together, and few enough for one turn at the ledger's lock. */
enum { APPLY_BATCH = 5000 };

/* A step on its way through the loop. */
struct task {
    struct journal_entry entry; /* its `seq` is 0 until it is in the journal */
    struct change order;        /* has the result */
    bool is_due;                /* private */
};

struct tasks {
    struct task **items;
    size_t count;
};

struct applier {
    struct session *session;
    struct summary *summary;
    bool is_run;   /* its steps can be undone together; it sets `summary->run` */
    bool is_sweep; /* where it puts mail is not new to `sweep --new` */

    /* If set, called for each change that has been made. It may read the ledger. */
    void (*on_step)(const struct step *, void *context);
    void *context;
};

/* Appends a task that is a copy of `step`, in the arena. */
struct task *tasks_add(struct arena *arena, struct tasks *tasks, const struct step *step);

/* The same for each of `steps` that is not idle, telling the finder. Returns the last, or NULL. */
struct task *tasks_add_all(struct arena *arena, struct tasks *tasks, const struct steps *steps,
                           struct finder *finder);

/* A task fails, or finds its message gone, by itself. False means that work cannot go on: the
 * ledger has failed, or changes may not last. Call it outside a transaction. */
bool apply_tasks(struct applier *applier, struct arena *arena, const struct tasks *tasks);

/* Finds out what became of the steps of processes that died, and finishes any that is half taken.
 * One that was never begun is dropped, since its reason may not hold any more. Only the holder of
 * the sweeps' lock may ask for `runs_too`. */
bool apply_recover(struct applier *applier, bool runs_too);

#endif
