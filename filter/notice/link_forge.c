/* Links to the threads of self-hosted forges. */
#include "notice/link.h"

#include <ctype.h>

#include "base/text.h"
#include "mail/scan.h"

enum { MAX_URL = 1000 };

/* What stands between the repository and the number. */
static const struct form {
    const char *infix;
    enum thread_type type;
    const char *series;
    enum { ALL_LEVELS, TWO_LEVELS, AFTER_C } repo; /* how much of the path before it names that */
} forms[] = {
    {"/+/", TYPE_PR, "", AFTER_C},
    {"/-/merge_requests/", TYPE_PR, "pr"},
    {"/-/issues/", TYPE_ISSUE, ""},
    {"/-/work_items/", TYPE_ISSUE, ""},
    {"/merge_requests/", TYPE_PR, "pr"},
    {"/pulls/", TYPE_PR, "", TWO_LEVELS},
    {"/issues/", TYPE_ISSUE, "", TWO_LEVELS},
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

/* Returns where the number ends, or NULL. */
static const char *read_number(struct span rest, struct link *link)
{
    return span_take_number(&rest, &link->key.number) &&
                   (rest.len == 0 || strchr("/?#", rest.data[0]))
               ? rest.data
               : NULL;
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
    *link = (struct link){{text_lower(arena, host)}};
    const char *end = read_path(arena, host, path, link);
    if (!end && !(end = read_bare_number(path, link)))
        return false;
    span_take_until(&anchor, '#');
    link->comment = link_comment(arena, anchor);
    link->url = arena_string(arena, span_between(url.data, end));
    return true;
}
