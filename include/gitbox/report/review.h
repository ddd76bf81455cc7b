/* The state of a review, as the reports give it. Results belong to the arena. */
#ifndef GITBOX_REPORT_REVIEW_H
#define GITBOX_REPORT_REVIEW_H

#include "gitbox/report/output.h"
#include "gitbox/rules/review.h"

/* It has printable names, and borrows nothing from its thread. */
struct review_facts {
    struct names approved_by, blocked_by;
    enum checks checks;
    bool is_draft, is_ready;
    time_t opened, finished; /* or 0 */
};

/* The thread must have its timeline. */
struct review_facts review_facts_of(struct arena *arena, const struct thread *thread,
                                    const struct review *review);

/* "ready +ann", "failing -bo +3" or "". It is "" for a finished thread. */
const char *review_in_brief(struct arena *arena, const struct review_facts *facts);

/* Adds its keys to an object, and returns that. */
json_t *review_add_json(json_t *object, const struct review_facts *facts);

#endif
