/* Tries the rules in order, and adds up the actions of those that match. */
#include "rules/schema.h"

const char *const trial_names[] = {"matched", "failed",  "excepted", "skipped",
                                   "gave_up", "stopped", NULL};

static enum match test_condition(const struct situation *situation, const struct entry *condition)
{
    enum match match = MATCH_NO;
    ARRAY_EACH (value, &condition->values)
        if (match == MATCH_NO)
            match = condition->key->holds(situation, value);
    return match;
}

/* Unless all hold, `*culprit` names the first that does not. */
static enum match test_group(const struct situation *situation, const struct group *group,
                             const char **culprit)
{
    ARRAY_EACH (condition, group) {
        enum match match = test_condition(situation, condition);
        if (match != MATCH_YES) {
            *culprit = condition->name;
            return match;
        }
    }
    return MATCH_YES;
}

static struct trial try_when(struct arena *arena, const struct situation *situation,
                             const struct entry *when)
{
    bool is_repeat = verdict_is_repeat(situation->verdict);
    struct names culprits = {0};
    ARRAY_EACH (alternative, &when->values) {
        const char *culprit = "";
        if (is_repeat && !group_entry(&alternative->group, "verdict")->values.count)
            continue;
        enum match match = test_group(situation, &alternative->group, &culprit);
        if (match != MATCH_NO)
            return (struct trial){NULL, match == MATCH_YES ? TRIAL_MATCHED : TRIAL_GAVE_UP,
                                  culprit};
        names_add_once(arena, &culprits, culprit);
    }
    if (culprits.count)
        return (struct trial){NULL, TRIAL_FAILED, names_join(arena, &culprits, ", ")};
    return (struct trial){NULL, is_repeat ? TRIAL_SKIPPED : TRIAL_MATCHED, ""};
}

static struct trial try_rule(struct arena *arena, const struct situation *situation,
                             const struct group *rule)
{
    struct trial trial = try_when(arena, situation, group_entry(rule, "when"));
    if (trial.result != TRIAL_MATCHED)
        return trial;
    ARRAY_EACH (exception, &group_entry(rule, "unless")->values) {
        const char *culprit = "";
        enum match match = test_group(situation, &exception->group, &culprit);
        if (match == MATCH_YES)
            return (struct trial){NULL, TRIAL_EXCEPTED, ""};
        if (match == MATCH_GAVE_UP)
            return (struct trial){NULL, TRIAL_GAVE_UP, culprit};
    }
    return trial;
}

static void act(const struct acting *acting, const struct group *rule)
{
    ARRAY_EACH (entry, rule)
        if (entry->key->apply)
            ARRAY_EACH (value, &entry->values)
                entry->key->apply(acting, value);
}

struct outcome rules_apply(struct arena *arena, const struct situation *situation)
{
    struct outcome outcome = {0};
    ARRAY_EACH (rule, &situation->config->rules->values) {
        struct trial trial = outcome.stop ? (struct trial){NULL, TRIAL_STOPPED, ""}
                                          : try_rule(arena, situation, &rule->group);
        trial.rule = value_title(arena, rule);
        *ARRAY_PUSH(arena, &outcome.trials) = trial;
        if (trial.result == TRIAL_MATCHED)
            act(&(struct acting){arena, situation, &outcome}, &rule->group);
    }
    if (!outcome.folder_by_rule && situation->config->folder)
        outcome.folder = rules_folder(arena, situation, situation->config->folder);
    return outcome;
}

bool outcome_folds(const struct outcome *outcome, enum verdict verdict)
{
    return outcome->fold || (verdict_is_repeat(verdict) && !outcome->folder_by_rule);
}

struct names outcome_rules(struct arena *arena, const struct outcome *outcome)
{
    struct names matched = {0};
    ARRAY_EACH (trial, &outcome->trials)
        if (trial->result == TRIAL_MATCHED)
            names_add(arena, &matched, trial->rule);
    return matched;
}

size_t rules_count(const struct config *config)
{
    return config->rules->values.count;
}
