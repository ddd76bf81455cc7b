/* Who is who, by the configuration: the user, robots, renamed repositories, trusted mail. */
#include "rules/schema.h"

#include <string.h>

enum { TRUST_MILLISECONDS = 100 };

static const char *const known_bots[] = {
    "*[bot]",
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
    "hudi-bot",
    "doris-robot",
    "tvm-bot",
    "ursabot",
    "asf-ci",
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
    "group_*_bot_*",
    NULL,
};

static bool matches_any(const struct names *patterns, const char *name)
{
    ARRAY_EACH (pattern, patterns)
        if (person_matches(*pattern, name))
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

static const char *follow_aliases(const struct config *config, const char *host, const char *repo)
{
    /* Loading refuses circles, so this ends. */
    ARRAY_EACH (alias, &config->aliases)
        if (strcmp(alias->from, repo) == 0 && strcmp(alias->host, host) == 0)
            return follow_aliases(config, host, alias->to);
    return repo;
}

const char *config_canonical_repo(const struct config *config, const struct thread_key *key)
{
    return follow_aliases(config, key->host, key->repo);
}

static bool leads_to(const struct config *config, const struct alias *alias, const char *host,
                     const char *repo)
{
    return strcmp(alias->host, host) == 0 &&
           strcmp(follow_aliases(config, host, alias->to), repo) == 0;
}

struct thread_key config_resolve(struct arena *arena, const struct config *config,
                                 const struct thread_key *key)
{
    struct thread_key resolved = {key->host, config_canonical_repo(config, key), key->series,
                                  key->number};
    ARRAY_EACH (alias, &config->aliases)
        if (leads_to(config, alias, key->host, resolved.repo))
            names_add(arena, &resolved.aliases, alias->from);
    return resolved;
}

const char *config_thread_name(struct arena *arena, const struct config *config,
                               const struct thread_key *key)
{
    struct thread_key resolved = config_resolve(arena, config, key);
    return thread_name(arena, &resolved);
}

static bool repo_fits(const char *pattern, const char *host, const char *repo)
{
    struct span rest = span_of(pattern);
    if (!span_find(rest, "/"))
        return name_matches(pattern, repo_short_name(repo));
    return name_matches(pattern, repo) ||
           (span_is_nocase(span_take_until(&rest, '/'), host) && name_matches(rest.data, repo));
}

/* Any of its names will do, so that adding an alias breaks no rule. */
bool config_repo_fits(const struct config *config, const char *pattern,
                      const struct thread_key *key)
{
    const char *repo = config_canonical_repo(config, key);
    ARRAY_EACH (alias, &config->aliases)
        if (repo_fits(pattern, key->host, alias->from) && leads_to(config, alias, key->host, repo))
            return true;
    return repo_fits(pattern, key->host, repo);
}

bool config_same_folder(struct arena *arena, const struct config *config, const char *a,
                        const char *b)
{
    enum layout layout = config->spelling.layout;
    return strcmp(folder_plain_dir(arena, layout, a), folder_plain_dir(arena, layout, b)) == 0;
}

bool config_is_folded(struct arena *arena, const struct config *config, const char *folder)
{
    return config->folded && config_same_folder(arena, config, config->folded, folder);
}

bool config_repo_is_meant(struct arena *arena, const struct config *config, const char *typed,
                          const struct thread_key *key)
{
    struct thread_key named;
    return config_repo_fits(config, typed, key) ||
           (repo_parse(arena, span_of(typed), &named) && strcmp(named.host, key->host) == 0 &&
            strcmp(config_canonical_repo(config, &named), config_canonical_repo(config, key)) == 0);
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
