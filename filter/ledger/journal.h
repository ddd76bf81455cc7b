/* What the ledger keeps for sweeps: the files they have seen, and a journal of their moves. Failure
 * and ownership are as in ledger.h. */
#ifndef GITBOX_JOURNAL_H
#define GITBOX_JOURNAL_H

#include "ledger/ledger.h"
#include "store/maildir/maildir.h"

/* A move is written down before it is made, so that a later sweep can finish or undo it. */
enum move_status { MOVE_PLANNED, MOVE_DONE, MOVE_UNDONE, MOVE_DROPPED };

struct move {
    int64_t seq, run;
    int64_t date;  /* in nanoseconds */
    uint64_t copy; /* 0 if the ledger has no copy for this file */
    struct mailfile from;
    struct change change; /* it only adds labels */
    enum cause was_folded;
    uint64_t was_letters;
};

struct moves {
    struct move *items;
    size_t count;
};

/* Sets `move->seq`. */
void journal_add(struct ledger *ledger, struct move *move);
void journal_mark(struct ledger *ledger, const struct move *move, enum move_status status);

/* The moves of a run, or of all runs for 0, that have this status; oldest first. */
struct moves journal_moves(struct ledger *ledger, struct arena *arena, enum move_status status,
                           int64_t run);

/* The highest number of any run, and of a run with moves to undo; 0 if there is none. */
int64_t journal_last_run(struct ledger *ledger);
int64_t journal_last_undoable_run(struct ledger *ledger);

/* `file` is a digest of the file's folder and base. */
bool journal_has_seen(struct ledger *ledger, uint64_t file);
void journal_see(struct ledger *ledger, uint64_t file);

#endif
