#include "gitbox/notice/key.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "gitbox/base/text.h"
#include "gitbox/mail/scan.h"

enum { MAX_NAME = 100, MAX_HOST = 253, MAX_PATH = 255 }; /* the first is GitHub's */

static bool is_name(struct span name)
{
    return name.len <= MAX_NAME && scan_is_all(name, scan_is_name_byte);
}

const char *repo_normalise(struct arena *arena, struct span name)
{
    struct span owner = span_find(name, "/") ? span_take_until(&name, '/') : span_of("apache");
    /* A podling keeps its threads when it graduates and loses the prefix. */
    while (span_is_nocase(owner, "apache") && span_starts_nocase(name, "incubator-"))
        name = span_from(name, strlen("incubator-"));
    if (!is_name(owner) || !is_name(name))
        return NULL;
    struct buf repo = {.arena = arena};
    buf_add(&repo, owner);
    buf_add_byte(&repo, '/');
    buf_add(&repo, name);
    return text_lower(arena, buf_span(&repo));
}

struct thread_key thread_key_incubating(struct arena *arena, const struct thread_key *key)
{
    struct thread_key named = {.host = key->host, .series = key->series, .number = key->number};
    named.repo = arena_printf(arena, "apache/incubator-%s", repo_short_name(key->repo));
    named.is_incubating = true;
    return named;
}

bool host_is_valid(struct span name)
{
    return name.len <= MAX_HOST && scan_is_all(name, scan_is_host_byte) &&
           isalnum((unsigned char)*name.data) &&
           (span_find(name, ".") || span_is_nocase(name, "localhost"));
}

static int is_path_byte(int c)
{
    return scan_is_name_byte(c) || c == '/' || c == '+' || c == '~';
}

bool repo_parse_on(struct arena *arena, struct span host, struct span path, struct thread_key *key)
{
    if (span_is_nocase(host, DEFAULT_HOST)) {
        key->host = DEFAULT_HOST;
        key->is_incubating =
            span_starts_nocase(path, "incubator-") || span_starts_nocase(path, "apache/incubator-");
        return (key->repo = repo_normalise(arena, path)) != NULL;
    }
    if (!host_is_valid(host) || path.len > MAX_PATH || !scan_is_all(path, is_path_byte) ||
        span_starts(path, "/") || span_find(path, "//") || span_end(path)[-1] == '/')
        return false;
    key->host = text_lower(arena, host);
    key->repo = text_lower(arena, path);
    return true;
}

/* GitHub allows an owner "localhost", so a host without a dot needs a second slash after it. */
static bool starts_with_host(struct span name)
{
    struct span first = span_take_until(&name, '/');
    return name.len && host_is_valid(first) && (span_find(first, ".") || span_find(name, "/"));
}

bool repo_parse(struct arena *arena, struct span name, struct thread_key *key)
{
    struct span host = starts_with_host(name) ? span_take_until(&name, '/') : span_of(DEFAULT_HOST);
    if (!span_find(host, "."))
        span_take(&name, "/");
    *key = (struct thread_key){.series = ""};
    return repo_parse_on(arena, host, name, key);
}

const char *repo_name(struct arena *arena, const struct thread_key *key)
{
    if (strcmp(key->host, DEFAULT_HOST) == 0 && !starts_with_host(span_of(key->repo)))
        return key->repo;
    bool looks_like_owner = !strchr(key->host, '.') && !strchr(key->repo, '/');
    return arena_printf(arena, "%s%s%s", key->host, looks_like_owner ? "//" : "/", key->repo);
}

int thread_key_compare(const struct thread_key *a, const struct thread_key *b)
{
    int order = strcmp(a->host, b->host);
    order = order ? order : strcmp(a->repo, b->repo);
    order = order ? order : strcmp(a->series, b->series);
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

const char *thread_name(struct arena *arena, const struct thread_key *key)
{
    return arena_printf(arena, "%s%c%" PRId64, repo_name(arena, key), *key->series ? '!' : '#',
                        key->number);
}

const char *repo_short_name(const char *repo)
{
    return span_after_last(span_of(repo), '/').data;
}
