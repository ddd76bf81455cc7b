/* Applying the rules. No I/O; results belong to the arena. */
#ifndef GITBOX_RULES_H
#define GITBOX_RULES_H

#include "gitbox/notice/thread.h"
#include "gitbox/rules/config.h"

enum match { MATCH_NO, MATCH_YES, MATCH_GAVE_UP };

/* Runs every pattern that looks at a notice's own text, title or paths. That is the slow part of
 * the rules, and needs nothing but the notice, so it is done before any lock is taken. */
const enum match *rules_search(struct arena *arena, const struct config *config,
                               const struct notice *notice);

/* All that a rule may ask about. */
struct situation {
    const struct config *config;
    const struct notice *notice;
    const enum match *answers;   /* from rules_search() */
    const struct thread *thread; /* the notice in hand included */
    enum verdict verdict;
    bool stands_in; /* it is a repeat that must be shown, so it meets all rules */
    bool followed, muted;
    unsigned lacks; /* NEEDS_ bits for what could not be read */
    time_t now;
    struct allowance *allowance; /* these are private to rules/ */
    struct arena *arena;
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
    bool folder_lost;      /* it matched and names a folder, but so did an earlier rule */
};

struct folder {
    const char *name; /* NULL for no folder */
    const char *host; /* as the host spells it */
};

struct outcome {
    struct folder folder; /* by a rule, else by the `folder` setting */
    bool folder_by_rule;
    const char *folder_rule; /* its name, or NULL */
    struct names tags;
    struct names keywords; /* the tags without variables: a folder has room for only 26 */
    bool seen, flag, fold, keep_latest, stop;
    bool in_doubt; /* a rule could not be tried properly, so none from there on hid the mail */
    ARRAY_OF(struct trial) trials;
};

struct outcome rules_apply(struct arena *arena, const struct situation *situation);

/* The names of the rules that matched. */
struct names outcome_rules(struct arena *arena, const struct outcome *outcome);

/* A digest of all that the rules ask about a thread. While it stays the same, so does what they say
 * of the thread's mail. It needs no `answers`. */
uint64_t rules_digest_thread(struct arena *arena, const struct situation *situation);

/* Whether a template, which may be NULL, gives `folder` for this notice, or did while the author
 * was unknown. */
bool template_names_folder(struct arena *arena, const struct situation *situation,
                           const char *template, const char *folder);

/* The same for the folder of any rule. */
bool rules_name_folder(struct arena *arena, const struct situation *situation, const char *folder);

/* Fills in a folder template. */
struct folder rules_folder(struct arena *arena, const struct situation *situation,
                           const char *template);

/* Whether a thread or a notice concerns the user. A robot is not a person. */
bool rules_involved(const struct config *config, const struct thread *thread);
bool rules_mentions_me(const struct config *config, const struct notice *notice);
bool rules_person_mentions_me(const struct config *config, const struct notice *notice);
bool rules_asks_for_my_review(const struct config *config, const struct notice *notice);

size_t rules_count(const struct config *config);

/* A rule as it is written. */
struct rule_outline {
    const char *name;
    int line;
    bool has_conditions;
    const char *bracketed; /* a pattern of it that has a word in [ ], or NULL */
};
struct rule_outline rules_outline(struct arena *arena, const struct config *config, size_t index);

/* "FILE:LINE: warning: what" for each rule, folder or condition that can never apply. */
struct names rules_warnings(struct arena *arena, const struct config *config);

/* What becomes of a notice, in the terms of a test's `expect`. */
struct fate {
    const char *folder; /* or NULL */
    struct names tags;
    bool seen, flag, fold, keep_latest;
};

/* Runs the configuration's `tests`, asking `foresee` for the fate of each. Returns
 * "FILE:LINE: what" for each expectation not met. */
struct names rules_run_tests(struct arena *arena, const struct config *config,
                             struct fate (*foresee)(struct arena *, const struct situation *),
                             size_t *count);

#endif
