/* What a long command has done. It counts only what has succeeded. */
#ifndef GITBOX_SUMMARY_H
#define GITBOX_SUMMARY_H

#include "gitbox/base/names.h"
#include "gitbox/base/table.h"
#include "gitbox/ledger/queries.h"

struct folder_counts {
    struct tally **items;
    size_t count;
    struct table by_name; /* private */
};

/* Start with its arena, which owns the rest. */
struct summary {
    struct arena *arena;
    size_t read, notices, doubted, folded, unfolded;
    size_t changes;   /* to messages that were there already */
    size_t labelled;  /* of those, the ones that moved nothing */
    size_t skipped;   /* import: there already. Undo: not where the sweep put it */
    size_t discarded; /* import: of those read, the ones that were deleted, trash or spam */
    size_t written;   /* collapse: to its main output */
    size_t failed;
    int64_t run;             /* sweep: the journal's number, or 0 */
    struct names objections; /* of the store, to moves that were therefore not made */

    struct folder_counts filed, taken; /* the messages that have come into, and left, each folder */
    struct folder_counts spared;       /* the notices in each folder of the reader's own */
};

void summary_count(struct summary *summary, struct folder_counts *counts, const char *folder,
                   int64_t count);

#endif
