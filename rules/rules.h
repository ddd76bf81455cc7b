/* Applying the rules. No I/O; results belong to the arena. */
#ifndef GITBOX_RULES_H
#define GITBOX_RULES_H

#include "decide/copy.h"
#include "notice/thread.h"
#include "rules/config.h"

/* All that a rule may ask about. */
struct situation {
    const struct config *config;
    const struct notice *notice;
    const struct thread *thread; /* the notice in hand included */
    enum verdict verdict;
    bool followed;
    time_t now;
};

enum trial_result {
    TRIAL_MATCHED,
    TRIAL_FAILED,   /* `condition` did not hold */
    TRIAL_EXCEPTED, /* `unless` held */
    TRIAL_SKIPPED,  /* the mail is a repeat, and the rule does not name `verdict` */
    TRIAL_GAVE_UP,  /* the pattern in `condition` hit the match limit; the rule does not apply */
    TRIAL_STOPPED,  /* an earlier rule said stop */
};
extern const char *const trial_names[];

struct trial {
    const char *rule;
    enum trial_result result;
    const char *condition; /* or "" */
};

struct outcome {
    struct folder folder; /* by a rule, else by the `folder` setting; its name may be NULL */
    bool folder_by_rule;
    struct names tags;
    struct names keywords; /* the tags without variables: a folder has room for only 26 */
    bool seen, flag, fold, keep_latest, stop;
    ARRAY_OF(struct trial) trials;
};

struct outcome rules_apply(struct arena *arena, const struct situation *situation);

/* Whether the outcome sends mail with this verdict to the folded folder. */
bool outcome_folds(const struct outcome *outcome, enum verdict verdict);

/* The names of the rules that matched. */
struct names outcome_rules(struct arena *arena, const struct outcome *outcome);

/* Fills in a folder template. */
struct folder rules_folder(struct arena *arena, const struct situation *situation,
                           const char *template);

/* The `involved` and `mentions = "@me"` of a person, which commands use outside rules too. */
bool rules_involved(const struct config *config, const struct thread *thread);
bool rules_person_mentions_me(const struct config *config, const struct notice *notice);

size_t rules_count(const struct config *config);

/* "FILE:LINE: what" for each rule that can never apply. */
struct names rules_unreachable(struct arena *arena, const struct config *config);

/* Runs the configuration's `tests`. Returns "FILE:LINE: what" for each expectation not met. */
struct names rules_run_tests(struct arena *arena, const struct config *config, size_t *count);

#endif
