/* All that changes mail which is in the mailbox already. A step is written to the journal and
 * synced, then taken outside the ledger's lock, and then the copy's new place is recorded.
 * Functions report their own failure. */
#ifndef GITBOX_APPLY_H
#define GITBOX_APPLY_H

#include "job.h"

/* So many steps are worth taking together, and few enough to hold in memory. */
enum { APPLY_BATCH = 2000 };

/* Call it in the transaction in which the step was worked out. If it changes a message, it appends
 * a copy of the step, in the arena. If it changes only the filing, that is done at once. */
void apply_plan(struct job *job, struct arena *arena, struct steps *steps, const struct step *step);

/* Sets the result of each change: a step fails, or finds its message gone, by itself. False means
 * that work cannot go on: the ledger has failed, or changes may not last. Call it outside a
 * transaction. */
bool apply_steps(struct job *job, struct arena *arena, const struct steps *steps);

/* recover.c. Finds out what became of the steps of processes that died, and finishes any that is
 * half taken. One that was never begun is dropped, since its reason may not hold any more. Only the
 * holder of the sweeps' lock may ask for `runs_too`. */
bool apply_recover(struct job *job, bool runs_too);

#endif
