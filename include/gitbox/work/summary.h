/* What a long command has done. It counts only what has succeeded. */
#ifndef GITBOX_SUMMARY_H
#define GITBOX_SUMMARY_H

#include "gitbox/base/names.h"
#include "gitbox/base/table.h"

struct folder_count {
    const char *name;
    int64_t count;
};

/* Start with `{arena}`. */
struct summary {
    struct arena *arena;
    size_t read, notices, folded, unfolded;
    size_t changes;   /* to messages that were there already */
    size_t labelled;  /* of those, the ones that moved nothing */
    size_t skipped;   /* import: there already. Undo: not where the sweep put it */
    size_t discarded; /* import: of those read, the ones that were deleted, trash or spam */
    size_t written;   /* collapse: to its main output */
    size_t failed;
    int64_t run;             /* sweep: the journal's number, or 0 */
    struct names objections; /* of the store, to moves that were therefore not made */

    ARRAY_OF(struct folder_count *) filed; /* how many messages have come into each folder */
    struct table filed_by_name;
};

void summary_file(struct summary *summary, const char *folder, int64_t count);

#endif
