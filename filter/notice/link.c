#include "notice/link.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "mail/scan.h"

enum { MAX_NAME = 100, MAX_HOST = 253, MAX_PATH = 255 }; /* the first is GitHub's */

static int is_name_byte(int c)
{
    return isalnum(c) || c == '-' || c == '_' || c == '.';
}

static bool is_name(struct span name)
{
    return name.len <= MAX_NAME && scan_is_all(name, is_name_byte);
}

const char *repo_normalise(struct arena *arena, struct span name)
{
    struct span owner = span_find(name, "/") ? span_take_until(&name, '/') : span_of("apache");
    /* A podling keeps its threads when it graduates and loses the prefix. */
    if (span_is_nocase(owner, "apache") && span_starts_nocase(name, "incubator-"))
        name = span_from(name, strlen("incubator-"));
    if (!is_name(owner) || !is_name(name))
        return NULL;
    return arena_printf(arena, "%s/%s", text_lower(arena, owner), text_lower(arena, name));
}

static int is_host_byte(int c)
{
    return isalnum(c) || c == '-' || c == '.';
}

bool host_is_valid(struct span name)
{
    return name.len <= MAX_HOST && scan_is_all(name, is_host_byte) &&
           isalnum((unsigned char)*name.data) &&
           (span_find(name, ".") || span_is_nocase(name, "localhost"));
}

static int is_path_byte(int c)
{
    return is_name_byte(c) || c == '/' || c == '+' || c == '~';
}

bool repo_parse_on(struct arena *arena, struct span host, struct span path, struct thread_key *key)
{
    if (span_is_nocase(host, DEFAULT_HOST)) {
        key->host = DEFAULT_HOST;
        return (key->repo = repo_normalise(arena, path)) != NULL;
    }
    if (!host_is_valid(host) || path.len > MAX_PATH || !scan_is_all(path, is_path_byte) ||
        span_starts(path, "/") || span_find(path, "//") || span_end(path)[-1] == '/')
        return false;
    key->host = text_lower(arena, host);
    key->repo = text_lower(arena, path);
    return true;
}

bool repo_parse(struct arena *arena, struct span name, struct thread_key *key)
{
    struct span path = name, host = span_take_until(&path, '/');
    *key = (struct thread_key){.series = ""};
    return path.len && host_is_valid(host) ? repo_parse_on(arena, host, path, key)
                                           : repo_parse_on(arena, span_of(DEFAULT_HOST), name, key);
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
    bool is_plain = strcmp(key->host, DEFAULT_HOST) == 0;
    return arena_printf(arena, "%s%s%s%c%" PRId64, is_plain ? "" : key->host, is_plain ? "" : "/",
                        key->repo, *key->series ? '!' : '#', key->number);
}

const char *repo_short_name(const char *repo)
{
    const char *slash = strrchr(repo, '/');
    return slash ? slash + 1 : repo;
}

static const struct {
    const char *anchor, *comment;
    bool in_conversation;
} kinds[] = {
    {"issuecomment-", "issuecomment-", .in_conversation = true},
    {"discussion_r", "discussion_r"},
    {"r", "discussion_r"}, /* the same comment, on the "Files changed" tab */
    {"discussioncomment-", "discussioncomment-"},
    {"pullrequestreview-", "pullrequestreview-"},
    {"note_", "note_", .in_conversation = true},
    {"message-", "message-", .in_conversation = true}, /* with more after the number; no anchor */
};

const char *post_series(const char *post)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i].in_conversation && span_starts(span_of(post), kinds[i].comment))
            return kinds[i].comment;
    return "";
}

int64_t post_position(const char *post)
{
    const char *series = post_series(post);
    struct span number = span_of(post + strlen(series));
    int64_t position;
    return *series && span_take_number(&number, &position) ? position : 0;
}

const char *link_comment(struct arena *arena, struct span anchor)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct span rest = anchor;
        int64_t id;
        if (span_take(&rest, kinds[i].anchor) && span_take_number(&rest, &id) && rest.len == 0)
            return arena_printf(arena, "%s%" PRId64, kinds[i].comment, id);
    }
    return "";
}

const char *link_to_post(struct arena *arena, const char *url, const char *post)
{
    return *url && *link_comment(arena, span_of(post)) ? arena_printf(arena, "%s#%s", url, post)
                                                       : url;
}

static const char *const github_segments[] = {
    [TYPE_PR] = "pull/", [TYPE_ISSUE] = "issues/", [TYPE_DISCUSSION] = "discussions/"};

const char *link_to_github(struct arena *arena, const struct thread_key *key, enum thread_type type)
{
    return arena_printf(arena, "https://" DEFAULT_HOST "/%s/%s%" PRId64, key->repo,
                        github_segments[type], key->number);
}

static bool take_type(struct span *path, enum thread_type *type)
{
    for (size_t i = 0; i < COUNT_OF(github_segments); i++) {
        if (span_take(path, github_segments[i])) {
            *type = (enum thread_type)i;
            return true;
        }
    }
    return false;
}

static bool take_last_number(struct span path, int64_t *number)
{
    return span_take_number(&path, number) &&
           (path.len == 0 || span_starts(path, "/") || span_starts(path, "?"));
}

bool link_parse(struct arena *arena, struct span url, struct link *link)
{
    url = span_trim(url);
    if (!span_take(&url, "https://" DEFAULT_HOST "/"))
        return false;
    struct span path = span_take_until(&url, '#');
    struct span owner = span_take_until(&path, '/');
    struct span name = span_take_until(&path, '/');
    *link = (struct link){{.series = ""}, .comment = link_comment(arena, url)};
    return repo_parse_on(arena, span_of(DEFAULT_HOST), span_between(owner.data, span_end(name)),
                         &link->key) &&
           take_type(&path, &link->type) && take_last_number(path, &link->key.number);
}

bool link_parse_reference(struct arena *arena, struct span text, struct link *link)
{
    text = span_trim(text);
    if (span_find(text, "://"))
        return link_parse(arena, text, link) || link_parse_forge(arena, text, link);
    bool is_numbered_apart = span_find(text, "!");
    *link = (struct link){.comment = ""};
    if (!repo_parse(arena, span_take_until(&text, is_numbered_apart ? '!' : '#'), &link->key) ||
        (is_numbered_apart && strcmp(link->key.host, DEFAULT_HOST) == 0))
        return false;
    link->key.series = is_numbered_apart ? "pr" : "";
    return span_take_number(&text, &link->key.number) && text.len == 0;
}
