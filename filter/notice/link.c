#include "gitbox/notice/link.h"

#include <ctype.h>
#include <inttypes.h>

#include "gitbox/base/text.h"
#include "gitbox/mail/scan.h"

enum { MAX_URL = 1000 };

static const struct {
    const char *anchor, *comment;
    bool in_conversation;
} kinds[] = {
    {.anchor = "issuecomment-", .comment = "issuecomment-", .in_conversation = true},
    {.anchor = "discussion_r", .comment = "discussion_r"},
    {.anchor = "r", .comment = "discussion_r"}, /* the same comment, on the "Files changed" tab */
    {.anchor = "discussioncomment-", .comment = "discussioncomment-"},
    {.anchor = "pullrequestreview-", .comment = "pullrequestreview-"},
    {.anchor = "note_", .comment = "note_", .in_conversation = true},
    /* This has more after the number, and is no anchor. */
    {.anchor = "message-", .comment = "message-", .in_conversation = true},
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
    [TYPE_PR] = "pull/", [TYPE_ISSUE] = "issues/", [TYPE_DISCUSSION] = "discussions/", NULL};

const char *link_to_github(struct arena *arena, const struct thread_key *key, enum thread_type type)
{
    return arena_printf(arena, "https://" DEFAULT_HOST "/%s/%s%" PRId64, key->repo,
                        github_segments[type], key->number);
}

/* Returns where the number ends, or NULL. */
static const char *read_number(struct span rest, struct link *link)
{
    return span_take_number(&rest, &link->key.number) &&
                   (rest.len == 0 || (*rest.data && strchr("/?#", *rest.data)))
               ? rest.data
               : NULL;
}

bool link_parse(struct arena *arena, struct span url, struct link *link)
{
    url = span_trim(url);
    if (!span_take(&url, "https://" DEFAULT_HOST "/"))
        return false;
    struct span path = span_take_until(&url, '#');
    struct span owner = span_take_until(&path, '/');
    struct span name = span_take_until(&path, '/');
    int type = scan_take_any(&path, github_segments);
    if (type < 0)
        return false;
    *link = (struct link){
        .key.series = "", .type = (enum thread_type)type, .comment = link_comment(arena, url)};
    struct span repo = span_between(owner.data, span_end(name));
    return repo_parse_on(arena, span_of(DEFAULT_HOST), repo, &link->key) && read_number(path, link);
}

/* What stands between the repository and the number, on a self-hosted forge. */
static const struct form {
    const char *infix;
    enum thread_type type;
    const char *series;
    enum { ALL_LEVELS, TWO_LEVELS, AFTER_C } repo; /* how much of the path before it names that */
} forms[] = {
    {.infix = "/+/", .type = TYPE_PR, .series = "", .repo = AFTER_C},
    {.infix = "/-/merge_requests/", .type = TYPE_PR, .series = "pr"},
    {.infix = "/-/issues/", .type = TYPE_ISSUE, .series = ""},
    {.infix = "/-/work_items/", .type = TYPE_ISSUE, .series = ""},
    {.infix = "/merge_requests/", .type = TYPE_PR, .series = "pr"},
    {.infix = "/pulls/", .type = TYPE_PR, .series = "", .repo = TWO_LEVELS},
    {.infix = "/issues/", .type = TYPE_ISSUE, .series = "", .repo = TWO_LEVELS},
    {.infix = "/pull/", .type = TYPE_PR, .series = "", .repo = TWO_LEVELS},
    {.infix = "/discussions/", .type = TYPE_DISCUSSION, .series = "", .repo = TWO_LEVELS},
};

static struct span repo_in(struct span path, const struct form *form)
{
    if (form->repo == AFTER_C)
        return scan_past(&path, "/c/") ? path : span_of("");
    span_take(&path, "/");
    for (size_t levels = span_count(path, '/') + 1; form->repo == TWO_LEVELS && levels > 2;
         levels--)
        span_take_until(&path, '/');
    return path;
}

/* A repository may be called "issues" too, so each place where an infix stands is tried. */
static const char *read_path(struct arena *arena, struct span host, struct span path,
                             struct link *link)
{
    for (const struct form *form = forms; form < forms + COUNT_OF(forms); form++) {
        const char *at, *end;
        for (struct span rest = path; (at = span_find(rest, form->infix));
             rest = span_between(at + 1, span_end(rest))) {
            end = read_number(span_between(at + strlen(form->infix), span_end(path)), link);
            link->type = form->type;
            link->key.series = form->series;
            if (end &&
                repo_parse_on(arena, host, repo_in(span_between(path.data, at), form), &link->key))
                return end;
        }
    }
    return NULL;
}

/* "/N", "/ROOT/N" or ".../c/N", as Gerrit had it before 2.15. */
static const char *read_bare_number(struct span path, struct link *link)
{
    if (!scan_past(&path, "/c/") && span_take(&path, "/") && path.len &&
        !isdigit((unsigned char)*path.data))
        span_take_until(&path, '/');
    link->type = TYPE_PR;
    link->key.repo = link->key.series = "";
    return read_number(path, link);
}

bool link_parse_forge(struct arena *arena, struct span url, struct link *link)
{
    struct span rest = url = span_trim(url);
    if (url.len > MAX_URL || !text_is_line(url) || span_find(url, " ") ||
        (!span_take(&rest, "https://") && !span_take(&rest, "http://")) || !span_find(rest, "/"))
        return false;
    struct span path = span_between(span_find(rest, "/"), span_end(rest)), anchor = path;
    struct span port = span_between(rest.data, path.data), host = span_take_until(&port, ':');
    span_take_while(&port, isdigit);
    if (port.len || !host_is_valid(host) || span_is_nocase(host, DEFAULT_HOST))
        return false;
    *link = (struct link){.key.host = text_lower(arena, host)};
    const char *end = read_path(arena, host, path, link);
    if (!end && !(end = read_bare_number(path, link)))
        return false;
    span_take_until(&anchor, '#');
    link->comment = link_comment(arena, anchor);
    link->url = arena_string(arena, span_between(url.data, end));
    return true;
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
