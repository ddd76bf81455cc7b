#include "notice/notice.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/text.h"

enum { MAX_NAME = 100 }; /* GitHub's limit for a repository */

static int is_name_byte(int c)
{
    return isalnum(c) || c == '-' || c == '_' || c == '.';
}

static bool is_name(struct span name)
{
    return name.len && name.len <= MAX_NAME && span_take_while(&name, is_name_byte).len &&
           name.len == 0;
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

const char *repo_short_name(const char *repo)
{
    const char *slash = strchr(repo, '/');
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

static const char *comment_of(struct arena *arena, struct span anchor)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct span rest = anchor;
        int64_t id;
        if (span_take(&rest, kinds[i].anchor) && span_take_number(&rest, &id) && rest.len == 0)
            return arena_printf(arena, "%s%" PRId64, kinds[i].comment, id);
    }
    return "";
}

static bool take_type(struct span *path, enum thread_type *type)
{
    static const char *const segments[] = {
        [TYPE_PR] = "pull/", [TYPE_ISSUE] = "issues/", [TYPE_DISCUSSION] = "discussions/"};
    for (size_t i = 0; i < COUNT_OF(segments); i++) {
        if (span_take(path, segments[i])) {
            *type = (enum thread_type)i;
            return true;
        }
    }
    return false;
}

bool link_parse(struct arena *arena, struct span url, struct link *link)
{
    url = span_trim(url);
    if (!span_take(&url, "https://github.com/"))
        return false;
    struct span path = span_take_until(&url, '#');
    struct span owner = span_take_until(&path, '/');
    struct span name = span_take_until(&path, '/');
    link->repo = repo_normalise(arena, span_between(owner.data, span_end(name)));
    link->comment = comment_of(arena, url);
    return link->repo && take_type(&path, &link->type) && span_take_number(&path, &link->number) &&
           (path.len == 0 || span_starts(path, "/") || span_starts(path, "?"));
}

bool link_parse_reference(struct arena *arena, struct span text, struct link *link)
{
    text = span_trim(text);
    if (span_find(text, "://"))
        return link_parse(arena, text, link);
    *link = (struct link){repo_normalise(arena, span_take_until(&text, '#')), .comment = ""};
    return link->repo && span_take_number(&text, &link->number) && text.len == 0;
}
