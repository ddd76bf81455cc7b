/* What is to become of one notice, worked out without I/O, so that every command comes to the same
 * result. A plan is made in stages, between which the caller fetches what the next one needs:
 *
 *     plan_judge, or plan_resume   then follow `copy.cover`, and look for it if plan_needs_cover()
 *     plan_rules                   then, if plan_needs_conversation(), recall that for
 *     plan_keep                    then do as after the first, since the cover may have changed
 *     plan_settle
 *
 * Everything in a plan belongs to the arena that it was made in, or is borrowed from the caller.
 * Under decide/ are the parts of a plan, and the decisions that come before one: whether a notice
 * is believed (doubt.h), and what a message in the mailbox is to the ledger (finding.h). */
#ifndef GITBOX_DECIDE_H
#define GITBOX_DECIDE_H

#include "gitbox/decide/settle.h"
#include "gitbox/decide/verdict.h"
#include "gitbox/rules.h"
#include "gitbox/rules/marks.h"

/* Where a notice goes that nothing else files, for the commands that must choose. */
#define DEFAULT_FOLDER "GitBox/{repo}"

/* What is the same for all notices of a command. Folders are named as the store names them. */
struct policy {
    const struct config *config;
    const struct marks *marks;
    struct folding folding;
    const char *fallback; /* a folder template, or NULL */
    time_t now;
    const char *mute_folder, *done_folder; /* or NULL */
    struct names inboxes;                  /* that are watched, or named on the command line */
    struct names folders;                  /* all that there are, if they have been listed */
    bool refiles;                          /* the command acts on `changes_thread` */
    bool others_have_filed;                /* since the mailbox was last swept from this computer */
    const char *swept;                     /* by them, as their claim has it */
    bool had_other_ledger; /* an earlier one, or another computer's; set only for restoring */
    bool has_swept_before; /* from this computer */
    bool redoes;           /* what has been undone, as a full sweep does */
    bool rebuilds; /* the ledger has been emptied, so it cannot say which labels have been given */
};

/* Whether mail arrives in this folder, so that all may be done to it there. */
bool policy_is_inbox(struct arena *arena, const struct policy *policy, const char *folder);

/* How much may be done to mail that is stored already. The ledger stores these names. */
enum reach {
    REACH_COVER,   /* only folding it behind its cover */
    REACH_CHECK,   /* only bringing it back, if it was folded for a cover that was not there */
    REACH_LABELS,  /* all that the rules say, but shown mail stays in its folder */
    REACH_FOLDERS, /* that too */
    REACH_RESTORE, /* taking back all that we have done to it */
};
extern const char *const reach_names[];

/* Whether anything can come of a plan for this copy. */
bool reach_has_work_for(enum reach reach, const struct config *config, const struct copy *copy);

/* Whether the chain of covers goes on past this copy. */
bool keep_follows_cover(const struct config *config, const struct copy *copy);

struct plan {
    const struct policy *policy;
    const struct notice *notice;
    const char *thread_name;
    enum mark mark;
    struct recall recall; /* its thread includes the notice */
    struct judgement judgement;
    struct copy copy;    /* what the ledger is to remember */
    bool is_recordable;  /* it is no twin, and there is a ledger */
    bool changes_thread; /* it changes what the rules may say of its thread's earlier mail */
    bool is_stored;
    bool follows_others; /* only another computer can have swept it where it lies; the caller's */
    enum reach reach;

    struct outcome outcome;
    struct folder folder; /* where it is shown; its name is NULL if nothing names one */
    struct wanted wanted;
    bool cover_is_wished_away;
    bool cover_has_lapsed; /* it is a later comment, and `keep` no longer applies */

    struct steps steps;
};

/* For a message that is being admitted. `recall` is NULL if there is no ledger: the verdict is then
 * `new`. If `twin` is not 0, the notice is a second message of the copy `recall->seen`, and that
 * number is its own. */
struct plan plan_judge(struct arena *arena, const struct policy *policy,
                       const struct notice *notice, const struct recall *recall, uint64_t twin);

/* For one that has been found in the mailbox. What is new there, and thrown away, is never a cover.
 */
struct plan plan_judge_found(struct arena *arena, const struct policy *policy,
                             const struct notice *notice, const struct recall *recall,
                             const struct found *found);

/* For the stored copy `recall->seen`, or for the twin of it that lies at `twin`. The notice may
 * have lost its text. */
struct plan plan_resume(struct arena *arena, const struct policy *policy,
                        const struct notice *notice, const struct recall *recall,
                        const struct place *twin, enum reach reach);

/* Whether it matters where `cover->copy` is. */
bool plan_needs_cover(const struct plan *plan, const struct cover *cover);

/* `answers` are those of rules_search(). */
void plan_rules(struct arena *arena, struct plan *plan, const enum match *answers,
                const struct cover *cover);

/* `conversation` is the actor's uncovered comments in the thread's main conversation. */
bool plan_needs_conversation(const struct plan *plan);
void plan_keep(struct arena *arena, struct plan *plan, const struct copies *conversation);

/* `found` is as for settle(). An arrival has a folder there if it comes from another Maildir. */
void plan_settle(struct arena *arena, struct plan *plan, const struct found *found,
                 const struct cover *cover);

/* Whether the configuration can file this very notice there. As a pattern, "{repo}" would take in
 * Archive too. */
bool plan_can_file_into(struct arena *arena, const struct plan *plan, const char *folder);

/* Whether a message lies in a folder of the reader's own, which is neither an inbox nor ours. */
bool plan_is_in_readers_folder(struct arena *arena, const struct plan *plan,
                               const struct found *found);

/* Of a settled plan for a message that arrives: its one step, its folder, and its tags. */
const struct step *plan_step(const struct plan *plan);
struct folder plan_folder(struct arena *arena, const struct plan *plan);
struct names plan_tags(struct arena *arena, const struct plan *plan);

/* What `deliver` would do in a situation, were any cover in sight. For the configuration's tests.
 */
struct fate plan_foresee(struct arena *arena, const struct situation *situation);

#endif
