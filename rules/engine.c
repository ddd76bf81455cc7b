/* Tries the rules in order, and adds up the actions of those that match. */
#include "schema.h"

#include "gitbox/base/digest.h"
#include "gitbox/rules/review.h"

/* With the time for `trust`, these make a second for all patterns on one mail. The second is for
 * those that look at what the ledger knows: its paths, and its title for a notice without one. */
enum { SEARCH_MILLISECONDS = 800, THREAD_MILLISECONDS = 100 };

const char *const trial_names[] = {"matched", "failed",  "excepted", "skipped",
                                   "gave_up", "stopped", NULL};

const enum match *rules_search(struct arena *arena, const struct config *config,
                               const struct notice *notice)
{
    ARRAY_OF(enum match) answers = {0};
    int64_t left = SEARCH_MILLISECONDS;
    ARRAY_EACH (use, &config->patterns) {
        /* Only half, so that one pattern that runs away leaves time for the others. */
        struct allowance allowance = {.milliseconds = left / 2};
        *ARRAY_PUSH(arena, &answers) = use->key->search(notice, use->pattern, &allowance);
        left -= allowance.used / 1000000;
    }
    return answers.items;
}

static enum match test_condition(const struct acting *acting, const struct entry *condition)
{
    enum match match = MATCH_NO;
    ARRAY_EACH (value, &condition->values)
        if (match != MATCH_YES)
            match = match_either(match, condition->key->holds(acting->situation, value));
    acting->outcome->in_doubt |= (condition->key->needs & acting->situation->lacks) != 0;
    return match;
}

/* Unless all hold, `*deciding` names the condition that decides. */
static enum match test_group(const struct acting *acting, const struct group *group,
                             const char **deciding)
{
    enum match all = MATCH_YES;
    ARRAY_EACH (condition, group) {
        enum match match =
            all == MATCH_NO ? all : match_both(all, test_condition(acting, condition));
        *deciding = match != all ? condition->name : *deciding;
        all = match;
    }
    return all;
}

static struct trial try_when(const struct acting *acting, const struct entry *when)
{
    const struct situation *situation = acting->situation;
    bool is_exempt = verdict_is_repeat(situation->verdict) && !situation->stands_in;
    struct names failed = {0};
    const char *undecided = NULL;
    ARRAY_EACH (alternative, &when->values) {
        const char *deciding = "";
        if (is_exempt && !group_entry(&alternative->group, "verdict")->values.count)
            continue;
        enum match match = test_group(acting, &alternative->group, &deciding);
        if (match == MATCH_YES)
            return (struct trial){.result = TRIAL_MATCHED, .condition = ""};
        undecided = match == MATCH_GAVE_UP ? deciding : undecided;
        names_add_once(acting->arena, &failed, deciding);
    }
    if (undecided)
        return (struct trial){.result = TRIAL_GAVE_UP, .condition = undecided};
    if (failed.count)
        return (struct trial){.result = TRIAL_FAILED,
                              .condition = names_join(acting->arena, &failed, ", ")};
    return (struct trial){.result = is_exempt ? TRIAL_SKIPPED : TRIAL_MATCHED, .condition = ""};
}

static struct trial try_rule(const struct acting *acting, const struct group *rule)
{
    struct trial trial = try_when(acting, group_entry(rule, "when"));
    if (trial.result != TRIAL_MATCHED)
        return trial;
    ARRAY_EACH (exception, &group_entry(rule, "unless")->values) {
        const char *deciding = "";
        enum match match = test_group(acting, &exception->group, &deciding);
        if (match == MATCH_YES)
            return (struct trial){.result = TRIAL_EXCEPTED, .condition = ""};
        if (match == MATCH_GAVE_UP)
            trial = (struct trial){.result = TRIAL_GAVE_UP, .condition = deciding};
    }
    return trial;
}

static void act(const struct acting *acting, const struct group *rule)
{
    ARRAY_EACH (entry, rule)
        if (entry->key->apply && !(entry->key->hides && acting->outcome->in_doubt))
            ARRAY_EACH (value, &entry->values)
                entry->key->apply(acting, value);
}

struct outcome rules_apply(struct arena *arena, const struct situation *situation)
{
    struct outcome outcome = {0};
    struct allowance allowance = {.milliseconds = THREAD_MILLISECONDS};
    struct situation metered = *situation;
    struct arena scratch = {0};
    metered.allowance = &allowance;
    metered.arena = &scratch;
    const struct acting acting = {.arena = arena, .situation = &metered, .outcome = &outcome};
    ARRAY_EACH (rule, &situation->config->rules->values) {
        struct trial trial = outcome.stop ? (struct trial){.result = TRIAL_STOPPED, .condition = ""}
                                          : try_rule(&acting, &rule->group);
        trial.rule = value_title(arena, rule);
        *ARRAY_PUSH(arena, &outcome.trials) = trial;
        /* The rule that was skipped might have kept this mail from the later ones. */
        outcome.in_doubt |= trial.result == TRIAL_GAVE_UP;
        if (trial.result == TRIAL_MATCHED)
            act(&acting, &rule->group);
    }
    if (!outcome.folder_by_rule && situation->config->folder)
        outcome_name_folder(&acting, situation->config->folder);
    arena_free(&scratch);
    return outcome;
}

/* Those that are about the thread alone count only together: nothing comes of `idle` and `state`
 * until both hold. */
static void add_answers(struct buf *answers, const struct acting *acting,
                        const struct entry *groups)
{
    ARRAY_EACH (alternative, &groups->values) {
        enum match all = MATCH_YES;
        ARRAY_EACH (condition, &alternative->group) {
            if (condition->key->is_mixed)
                buf_add_byte(answers, (char)test_condition(acting, condition));
            else if (condition->key->needs && all != MATCH_NO)
                all = match_both(all, test_condition(acting, condition));
        }
        buf_add_byte(answers, (char)all);
    }
}

uint64_t rules_digest_thread(struct arena *arena, const struct situation *situation)
{
    const struct thread *thread = situation->thread;
    struct arena scratch = {0};
    struct situation probe = *situation;
    probe.allowance = &(struct allowance){.milliseconds = THREAD_MILLISECONDS};
    probe.arena = &scratch;
    probe.notice = &(struct notice){.key = situation->notice->key,
                                    .event = EVENT_OPENED,
                                    .actor = thread->author,
                                    .comment = "",
                                    .post = POST_OPENING,
                                    .reason = ""};
    const struct acting acting = {
        .arena = arena, .situation = &probe, .outcome = &(struct outcome){0}};
    struct buf answers = {.arena = arena};
    /* The author can be in a folder's name, and the title stands in for a notice's own. */
    buf_add_string(&answers, thread->author);
    buf_add_byte(&answers, *thread->title ? 'T' : '-');
    /* A robot's comments are `addressed` only until its thread is finished. */
    bool has_robot_finished =
        state_is_finished(thread->state) && config_is_bot(situation->config, thread->author);
    buf_add_byte(&answers, has_robot_finished ? 'F' : '-');
    if (situation->config->names_reviewer)
        buf_add_string(&answers, review_of(&scratch, situation->config, thread).first_reviewer);
    ARRAY_EACH (rule, &situation->config->rules->values) {
        add_answers(&answers, &acting, group_entry(&rule->group, "when"));
        add_answers(&answers, &acting, group_entry(&rule->group, "unless"));
    }
    arena_free(&scratch);
    return digest_of(buf_span(&answers));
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
