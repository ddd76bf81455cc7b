/* The journal. A step is written down before it is taken, so that a later run can tell what became
 * of it, and take it back. Failure and ownership are as in ledger.h. */
#ifndef GITBOX_JOURNAL_H
#define GITBOX_JOURNAL_H

#include "gitbox/decide/restore.h"
#include "gitbox/ledger.h"

enum step_status {
    STEP_PLANNED,
    STEP_DONE,
    STEP_UNDONE,
    STEP_DROPPED, /* it was never taken */
    STEP_MISSED,  /* its message was not there to be restored; that may be tried again */
};

/* The copy that a step is about; NULL if it is about a twin, or there is none. */
const struct copy *journal_copy_of(struct ledger *ledger, struct arena *arena,
                                   const struct step *step);

/* Sets `step->seq`. */
void journal_add(struct ledger *ledger, struct step *step);

/* Also notes the key of `step->after` and its undo data, and marks any step that it reverses. */
void journal_mark(struct ledger *ledger, const struct step *step, enum step_status status);

enum { ANY_RUN = -1 };

/* Up to `limit` of the steps that have this status and come before `seq`, latest first. */
struct steps journal_list(struct ledger *ledger, struct arena *arena, int64_t run,
                          enum step_status status, int64_t seq, int limit);

/* Returns the new run's number. */
int64_t journal_start_run(struct ledger *ledger, const char *mailbox);

/* NULL if there is no such run, and "" if its mailbox, a Maildir, is not known. */
const char *journal_mailbox_of(struct ledger *ledger, struct arena *arena, int64_t run);

/* The highest run below `run` that has a step of this status, or 0. */
int64_t journal_run_before(struct ledger *ledger, int64_t run, enum step_status status);

/* Keeps what a step that has been taken tells of its message's original state. `twin` is where the
 * message lies, if it is not the copy's own. */
void originals_note(struct ledger *ledger, const struct step *step);
struct original originals_find(struct ledger *ledger, struct arena *arena, uint64_t copy,
                               const struct place *twin);

#endif
