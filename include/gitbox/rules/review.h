/* How the review of a thread stands; docs/rules.md has the definitions. No I/O. A thread must have
 * been recalled with its timeline. Results belong to the arena, or are borrowed from the thread. */
#ifndef GITBOX_REVIEW_H
#define GITBOX_REVIEW_H

#include "gitbox/notice/timeline.h"
#include "gitbox/rules/config.h"

enum checks { CHECKS_UNKNOWN, CHECKS_PASSING, CHECKS_FAILING };
extern const char *const checks_names[];

struct review {
    struct names approved_by, blocked_by;
    ARRAY_OF(const struct act *) votes; /* the posts that have those */
    enum checks checks;
    const struct act *report;   /* the newest that says so; NULL if they are unknown */
    const char *first_reviewer; /* who is a person; or "" */
    bool is_draft, is_ready;
};

struct review review_of(struct arena *arena, const struct config *config,
                        const struct thread *thread);

/* The names of those who commented on the code, gave a review, signed off or objected, the author
 * excepted. This needs the thread's facts too. */
struct names review_reviewers(struct arena *arena, const struct thread *thread,
                              const struct review *review);

/* Whether the author has no earlier thread in a repository that has been known for long enough to
 * tell. The thread must have been read with NEEDS_HISTORY. */
bool review_is_by_newcomer(const struct thread *thread, int64_t number);

/* Gives what a notice has `told` the result that the setting `reports` finds, if any, in place of
 * its own. That needs the text, so a notice that has been packed gets none. */
void review_add_result(struct arena *arena, const struct config *config,
                       const struct notice *notice, struct thread *told);

/* What a notice's own words do to the review of its thread. */
struct stated_vote review_stated_vote(const struct config *config, const struct thread *thread,
                                      const struct notice *notice);

/* A post's sign-off or objection, if it has one. */
enum vote review_vote_of(const struct act *post);

/* By the dates of their latest wordings, so that a fresh edit is the newest. */
bool review_report_is_after(const struct act *report, const struct act *other);

#endif
