/* Our headers: a plan in words for the host, and what they tell when the message is met again.
 * Results belong to the arena. */
#ifndef GITBOX_HEADERS_H
#define GITBOX_HEADERS_H

#include "gitbox/decide.h"
#include "gitbox/decide/doubt.h"

/* The lines to add to a message that arrives, each ending in "\n". */
const char *headers_of_plan(struct arena *arena, const struct plan *plan);

/* The line for a notice that passes unsorted, because the configuration has errors. */
const char *headers_of_errors(struct arena *arena, const struct names *errors);

/* The line for a notice that is doubted. */
const char *headers_of_doubt(struct arena *arena, const struct doubt *doubt);

/* A line for the `log` file. `folder` is NULL if the host chooses. */
const char *headers_log_line(struct arena *arena, const struct plan *plan, const char *folder);

/* What a stored message's headers say was asked for when it arrived. All false without them. */
struct headers {
    bool are_its_own, are_a_twins;
    bool wished_folded; /* it was sent to the folded folder, though it was no repeat */
    bool name_its_folder;
    struct labels labels;
    enum doubt_cause doubted;
};

/* `folder` is where the message lies, or "". */
struct headers headers_read(struct arena *arena, const struct config *config,
                            const struct mail *mail, uint64_t id, const char *folder);

#endif
