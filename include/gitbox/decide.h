/* What is to become of one notice, worked out without I/O, so that every command comes to the same
 * result. A plan is made in stages, between which the caller fetches what the next one needs:
 *
 *     plan_judge    then find the cover that `copy.cover` leads to
 *     plan_rules    then, if plan_needs_conversation(), recall that for
 *     plan_keep     then find the cover again, as it may have changed
 *     plan_settle
 *
 * Everything in a plan belongs to the arena that it was made in, or is borrowed from the caller. */
#ifndef GITBOX_PLAN_H
#define GITBOX_PLAN_H

#include "gitbox/decide/settle.h"
#include "gitbox/decide/verdict.h"
#include "gitbox/rules.h"
#include "gitbox/rules/marks.h"

/* Where a notice goes that nothing else files, for the commands that must choose. */
#define DEFAULT_FOLDER "GitBox/{repo}"

/* What is the same for all notices of a command. */
struct policy {
    const struct config *config;
    const struct marks *marks;
    struct folding folding;
    const char *fallback; /* a folder template, or NULL */
    time_t now;
    bool refiles;     /* the command acts on `unsettles` */
    bool is_unbidden; /* it refiles by itself, and so spares the folders that are not the rules' */
};

struct plan {
    const struct policy *policy;
    const struct notice *notice;
    const char *thread_name;
    enum mark mark;
    struct recall recall; /* its thread includes the notice */
    struct judgement judgement;
    struct copy copy;   /* what the ledger is to remember */
    bool is_recordable; /* it is no twin, and there is a ledger */
    bool unsettles;     /* it changes what the rules may say of its thread's earlier mail */

    struct outcome outcome;
    struct folder folder; /* where it is shown; its name is NULL if nothing names one */
    struct wanted wanted;
    bool cover_is_wished_away;
    bool cover_has_lapsed; /* it is a later comment, and `keep` no longer applies */

    struct steps steps;
};

/* `recall` is NULL if there is no ledger: the verdict is then `new`. If `twin` is not 0, the notice
 * is a second message of the copy `recall->seen`, and that number is its own. */
struct plan plan_judge(struct arena *arena, const struct policy *policy,
                       const struct notice *notice, const struct recall *recall, uint64_t twin);

/* `answers` are those of rules_search(). `cover_keeps` says that the copy which has outdated this
 * one, if any has, is still under `keep`. */
void plan_rules(struct arena *arena, struct plan *plan, const enum match *answers,
                const struct cover *cover, bool cover_keeps);

bool plan_needs_conversation(const struct plan *plan);
void plan_keep(struct arena *arena, struct plan *plan, const struct copies *conversation);

/* `found` is as for settle(). */
void plan_settle(struct arena *arena, struct plan *plan, const struct found *found,
                 const struct cover *cover);

/* Of a settled plan for a message that arrives: its one step, its folder, and its tags. */
const struct step *plan_step(const struct plan *plan);
struct folder plan_folder(struct arena *arena, const struct plan *plan);
struct names plan_tags(struct arena *arena, const struct plan *plan);

/* What `deliver` would do in a situation, were any cover in sight. For the configuration's tests.
 */
struct fate plan_foresee(struct arena *arena, const struct situation *situation);

#endif
