/* The names of repositories, by the setting `aliases`. */
#include "schema.h"

#include <string.h>

#include "gitbox/base/digest.h"

/* The configuration's table leads here from each of these names. */
struct repo_names {
    const char *canonical;
    struct names all;
};

static uint64_t key_of(const char *host, const char *repo)
{
    return digest_add(digest_of(span_of(host)), span_of(repo));
}

static struct repo_names *find_names(const struct config *config, const struct thread_key *key)
{
    return config->aliases.count ? table_get(&config->aliases, key_of(key->host, key->repo)) : NULL;
}

static void add_name(struct config *config, struct repo_names *names, const char *host,
                     const char *repo)
{
    names_add(config->aliases.arena, &names->all, repo);
    table_set(&config->aliases, key_of(host, repo), names);
}

static struct repo_names *find_or_add_names(struct config *config, const struct thread_key *key)
{
    struct repo_names *names = find_names(config, key);
    if (!names) {
        names = arena_alloc(config->aliases.arena, sizeof *names);
        names->canonical = key->repo;
        add_name(config, names, key->host, key->repo);
    }
    return names;
}

void aliases_add(struct loader *loader, const struct thread_key *from, const struct thread_key *to)
{
    struct config *config = loader->config;
    config->aliases.arena = loader->arena;
    struct repo_names *old = find_or_add_names(config, from), *new = find_or_add_names(config, to);
    /* The fewer names move, or a long chain of aliases would take quadratic time. */
    struct repo_names *more = old->all.count >= new->all.count ? old : new;
    const struct repo_names *fewer = more == old ? new : old;
    ARRAY_EACH (repo, &fewer->all)
        add_name(config, more, to->host, *repo);
    more->canonical = new->canonical;
}

const char *config_canonical_repo(const struct config *config, const struct thread_key *key)
{
    const struct repo_names *names = find_names(config, key);
    return names ? names->canonical : key->repo;
}

struct thread_key config_resolve(struct arena *arena, const struct config *config,
                                 const struct thread_key *key)
{
    const struct repo_names *names = find_names(config, key);
    struct thread_key resolved = {.host = key->host,
                                  .repo = names ? names->canonical : key->repo,
                                  .series = key->series,
                                  .number = key->number};
    for (size_t i = 0; names && i < names->all.count; i++)
        if (strcmp(names->all.items[i], names->canonical) != 0)
            names_add(arena, &resolved.aliases, names->all.items[i]);
    return resolved;
}

const char *config_thread_name(struct arena *arena, const struct config *config,
                               const struct thread_key *key)
{
    struct thread_key resolved = *key;
    resolved.repo = config_canonical_repo(config, key);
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
    const struct repo_names *names = find_names(config, key);
    for (size_t i = 0; names && i < names->all.count; i++)
        if (repo_fits(pattern, key->host, names->all.items[i]))
            return true;
    return repo_fits(pattern, key->host, key->repo);
}

bool config_repo_is_meant(struct arena *arena, const struct config *config, const char *typed,
                          const struct thread_key *key)
{
    struct thread_key named;
    return config_repo_fits(config, typed, key) ||
           (repo_parse(arena, span_of(typed), &named) && strcmp(named.host, key->host) == 0 &&
            strcmp(config_canonical_repo(config, &named), config_canonical_repo(config, key)) == 0);
}
