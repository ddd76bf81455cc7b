/* The names of repositories, by the setting `aliases`. */
#include "schema.h"

#include <string.h>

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
    /* A podling's thread keeps this where another has its number. */
    if (span_starts(span_of(repo), "apache/incubator-") &&
        name_matches(repo_short_name(pattern), repo + strlen("apache/incubator-")))
        return !span_find(rest, "/") || span_starts_nocase(rest, "apache/");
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

bool config_repo_is_meant(struct arena *arena, const struct config *config, const char *typed,
                          const struct thread_key *key)
{
    struct thread_key named;
    return config_repo_fits(config, typed, key) ||
           (repo_parse(arena, span_of(typed), &named) && strcmp(named.host, key->host) == 0 &&
            strcmp(config_canonical_repo(config, &named), config_canonical_repo(config, key)) == 0);
}
