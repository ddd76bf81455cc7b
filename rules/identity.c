/* Who is who, by the configuration: the user and the robots. */
#include "schema.h"

#include <string.h>

static const char *const known_bots[] = {
    "*[bot]",
    "*-bot",
    "*-ci",
    "Copilot",
    "codecov-commenter",
    "codecov-io",
    "coveralls",
    "hadoop-yetus",
    "Apache-HBase",
    "tez-yetus",
    "AmplabJenkins",
    "SparkQA",
    "flinkbot",
    "blueorangutan",
    "doris-robot",
    "ursabot",
    "asfgit",
    "asfbot",
    "CLAassistant",
    "Jenkins",
    "Impala Public Jenkins",
    "Kudu Jenkins",
    "Tidy Bot",
    "Zuul",
    "gitea-actions",
    "forgejo-actions",
    "project_*_bot_*",
    "project_*_bot",
    "group_*_bot_*",
    "service_account_*",
    NULL,
};

static bool matches_any(const struct names *patterns, const char *name)
{
    bool has_address = strchr(name, '<');
    ARRAY_EACH (pattern, patterns)
        if (has_address ? person_matches(*pattern, name) : name_matches(*pattern, name))
            return true;
    return false;
}

bool config_is_bot(const struct config *config, const char *login)
{
    struct names known = names_of(known_bots);
    return matches_any(&config->bots, login) ||
           (matches_any(&known, login) && !matches_any(&config->people, login));
}

bool config_is_me(const struct config *config, const char *login)
{
    return matches_any(&config->me, login);
}
