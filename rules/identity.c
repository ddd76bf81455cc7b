/* Who is who, by the configuration: the user, robots, renamed repositories, trusted mail. */
#include "rules/schema.h"

#include <inttypes.h>
#include <string.h>

enum { TRUST_MILLISECONDS = 100 };

static const char *const known_bots[] = {
    "*[bot]",       "Copilot",   "codecov-commenter", "codecov-io", "coveralls", "hadoop-yetus",
    "Apache-HBase", "tez-yetus", "AmplabJenkins",     "SparkQA",    "flinkbot",  "hudi-bot",
    "doris-robot",  "tvm-bot",   "ursabot",           "asf-ci",     "asfbot",    "CLAassistant",
    NULL,
};

static bool matches_any(const struct names *patterns, const char *name)
{
    ARRAY_EACH (pattern, patterns)
        if (name_matches(*pattern, name))
            return true;
    return false;
}

bool config_is_bot(const struct config *config, const char *login)
{
    struct names known = names_of(known_bots);
    return matches_any(&known, login) || matches_any(&config->bots, login);
}

bool config_is_me(const struct config *config, const char *login)
{
    return matches_any(&config->me, login);
}

const char *config_canonical_repo(const struct config *config, const char *repo)
{
    /* Loading refuses circles, so this ends. */
    ARRAY_EACH (alias, &config->aliases)
        if (strcmp(alias->from, repo) == 0)
            return config_canonical_repo(config, alias->to);
    return repo;
}

const char *config_thread_name(struct arena *arena, const struct config *config, const char *repo,
                               int64_t number)
{
    return arena_printf(arena, "%s#%" PRId64, config_canonical_repo(config, repo), number);
}

bool config_is_folded(struct arena *arena, const struct config *config, const char *folder)
{
    enum layout layout = config->spelling.layout;
    return config->folded && strcmp(folder_plain_dir(arena, layout, config->folded),
                                    folder_plain_dir(arena, layout, folder)) == 0;
}

struct names config_repo_spellings(struct arena *arena, const struct config *config,
                                   const char *repo)
{
    struct names spellings = {0};
    const char *canonical = config_canonical_repo(config, repo);
    names_add(arena, &spellings, canonical);
    ARRAY_EACH (alias, &config->aliases)
        if (strcmp(config_canonical_repo(config, alias->from), canonical) == 0)
            names_add(arena, &spellings, alias->from);
    return spellings;
}

/* Only the topmost field counts: that one is the reader's own server's, and the rest anyone's. */
static bool header_matches(struct arena *arena, const struct entry *entry, const struct mail *mail,
                           struct allowance *allowance)
{
    struct span field = span_of(mail_field_text(arena, mail, entry->name));
    ARRAY_EACH (value, &entry->values)
        if (field.len && pattern_match(value->pattern, field, allowance) == MATCH_YES)
            return true;
    return false;
}

bool config_trusts(struct arena *arena, const struct config *config, const struct mail *mail)
{
    struct allowance allowance = {TRUST_MILLISECONDS};
    ARRAY_EACH (alternative, &config->trust->values) {
        bool all = true;
        ARRAY_EACH (entry, &alternative->group)
            all = all && header_matches(arena, entry, mail, &allowance);
        if (all)
            return true;
    }
    return config->trust->values.count == 0;
}
