/* What the files that make a plan share. */
#ifndef GITBOX_PLAN_H
#define GITBOX_PLAN_H

#include "gitbox/decide.h"

/* plan.c */

struct situation plan_situation(const struct plan *plan, const enum match *answers);
void plan_set_cover(struct plan *plan, enum cause cause, uint64_t cover);

/* keep.c. Each uncovers an outdated copy if `keep` no longer holds it: the first for what the
 * ledger knows of the cover, and the second for what the rules and the mailbox say. */
void keep_check_cover(struct arena *arena, struct plan *plan, const struct cover *cover);
void keep_check_rules(struct arena *arena, struct plan *plan, const struct found *found,
                      const struct cover *cover);

/* reach.c. Cuts `plan->wanted` down to what may be done to the message where it lies. False if
 * that is nothing. */
bool reach_limit(struct arena *arena, struct plan *plan, const struct found *found);

bool reach_is_marking_folder(const struct policy *policy, const char *folder);

/* others.c. Whether another computer's sweep, of at least this reach, has left it in its inbox. */
bool others_have_left(struct arena *arena, const struct plan *plan, const struct found *found,
                      enum reach reach);

/* Mail that another computer would have filed or folded, and that is not, has been put back by the
 * reader. This takes the move out of a settled plan. */
void others_respect_reader(struct arena *arena, struct plan *plan, const struct found *found,
                           const struct cover *cover);

/* Mail that it has folded for no cause that is known here may be of a thread that has been unmuted
 * since. If so, this has it count as muted, so that it comes back. */
void others_presume_mute(struct arena *arena, struct plan *plan);

#endif
