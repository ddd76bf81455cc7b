/* Whether a thread or a notice concerns the user. Conditions, muting and `keep` all ask. */
#include "gitbox/rules.h"

static bool includes_me(const struct config *config, const struct names *people)
{
    ARRAY_EACH (person, people)
        if (config_is_me(config, *person))
            return true;
    return false;
}

static bool involves_me(const struct fact *fact, void *context)
{
    const struct config *config = *(const struct config **)context;
    if (!*fact->value)
        return fact->kind == FACT_REVIEW_REQUEST || fact->kind == FACT_SHARED_REQUEST ||
               fact->kind == FACT_ASSIGNMENT || fact->kind == FACT_ASSIGNEE;
    if (fact->kind == FACT_REVIEW_REQUEST && person_is_team(fact->value))
        return true;
    return fact->kind != FACT_PATH && fact->kind < FACT_APPROVAL &&
           config_is_me(config, fact->value) && !(*fact->by && config_is_bot(config, fact->by));
}

bool rules_involved(const struct config *config, const struct thread *thread)
{
    return thread_has_fact(thread, config, involves_me, &config);
}

bool rules_mentions_me(const struct config *config, const struct notice *notice)
{
    return includes_me(config, &notice->mentions);
}

bool rules_person_mentions_me(const struct config *config, const struct notice *notice)
{
    return rules_mentions_me(config, notice) && !config_is_bot(config, notice->actor);
}

bool rules_asks_for_my_review(const struct config *config, const struct notice *notice)
{
    return includes_me(config, &notice->asked) || notice_requests_review(notice);
}
