/* Our headers: a plan in words for the host, and what they tell when the message is met again.
 * Results belong to the arena. */
#ifndef GITBOX_HEADERS_H
#define GITBOX_HEADERS_H

#include "gitbox/decide.h"

/* The lines to add to a message that arrives, each ending in "\n". */
const char *headers_of_plan(struct arena *arena, const struct plan *plan);

/* The line for a notice that passes unsorted, because the configuration has errors. */
const char *headers_of_errors(struct arena *arena, const struct names *errors);

/* A line for the `log` file. `folder` is NULL if the host chooses. */
const char *headers_log_line(struct arena *arena, const struct plan *plan, const char *folder);

/* What a stored message's headers say was asked for when it arrived. All false without them. */
struct headers {
    bool are_its_own, are_a_twins;
    bool wished_folded; /* it was sent to the folded folder, though it was no repeat */
    struct labels labels;
};

struct headers headers_read(struct arena *arena, const struct config *config,
                            const struct mail *mail, uint64_t id);

/* The filing of a copy that turns up at `found`: one that the ledger lacks, that the host has
 * stored, or that is no longer where it was. */
struct filing filing_on_finding(struct arena *arena, const struct folding *folding,
                                const struct copy *copy, const struct found *found,
                                const struct headers *headers);

#endif
