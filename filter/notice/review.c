/* The body of a GitBox notice about comments on code. Since April 2020 it has one block for each:
 *
 *     ##########
 *     PATH:                  or "File path: PATH"
 *     ##########
 *     hunk
 *     Review Comment:        or "Review comment:"
 *        text
 *
 * Before that it had a single block, with the markers indented by one like a hunk's context.
 * A body in neither form counts as text, whole, so that a change to it is never missed. */
#include "sender.h"

#include <string.h>

enum { INDENT = 3, FIRST_LINE_EXTRA_INDENT = 4, MAX_PATH_LINES = 3 };
enum { LARGE_BODY = 4 << 20 };

static bool is_rule(struct span line)
{
    return span_is(span_trim_end(line), "##########");
}

/* Takes a path between two rules. Jira may have wrapped it. */
static bool take_heading(struct span *body, struct span *path)
{
    struct span rest = *body, line;
    if (!span_take_line(&rest, &line) || !is_rule(line))
        return false;
    const char *start = rest.data;
    for (int i = 0; i <= MAX_PATH_LINES && span_take_line(&rest, &line); i++) {
        if (i > 0 && is_rule(line)) {
            *path = span_trim(span_between(start, line.data));
            *body = rest;
            return true;
        }
    }
    return false;
}

/* Takes all up to the next heading. */
static struct span take_block(struct span *body)
{
    const char *start = body->data;
    struct span rest = *body, path;
    while (rest.len && !take_heading(&rest, &path)) {
        span_take_until(&rest, '\n');
        *body = rest;
    }
    return span_between(start, body->data);
}

static bool split_at_marker(struct span block, struct span *hunk, struct span *text)
{
    struct span line;
    for (*text = block; span_take_line(text, &line);) {
        if (span_is_nocase(span_trim_end(line), "Review comment:")) {
            *hunk = span_between(block.data, line.data);
            return true;
        }
    }
    return false;
}

/* A block without a marker is both hunk and text, unless `is_large` forbids two copies of it. */
static struct extra read_block(const struct reading *reading, struct span path, struct span block,
                               bool is_large)
{
    bool labelled = span_take(&path, "File path:");
    if (!labelled)
        span_take_suffix(&path, ":");
    path = span_trim(path);

    struct span hunk, text;
    if (!split_at_marker(block, &hunk, &text)) {
        text = source_traits[reading->notice->source].may_be_cut ? span_of("") : block;
        hunk = is_large && text.len ? span_of("") : block;
    } else if (labelled && span_starts(text, "       ")) {
        text = span_from(text, FIRST_LINE_EXTRA_INDENT);
    }
    /* The notice outlives the body, which may be Jira's unwrapped copy. */
    return (struct extra){.path = {.data = arena_string(reading->arena, path), .len = path.len},
                          .hunk = layout_text(reading->arena, hunk, 0),
                          .text = layout_text(reading->arena, text, INDENT)};
}

static bool read_blocks(const struct reading *reading, struct span body)
{
    struct notice *notice = reading->notice;
    bool is_large = body.len > LARGE_BODY;
    struct span path;
    size_t count = 0;
    for (; count < MAX_EXTRAS && take_heading(&body, &path); count++) {
        struct extra comment = read_block(reading, path, take_block(&body), is_large);
        layout_add_path(reading, comment.path);
        if (count) {
            *ARRAY_PUSH(reading->arena, &notice->extras) = comment;
        } else {
            notice->text = comment.text;
            notice->hunk = comment.hunk;
            notice->path = layout_text(reading->arena, comment.path, 0);
        }
    }
    /* The rest is one comment, so that a change to it is still seen. */
    if (count == MAX_EXTRAS && body.len)
        *ARRAY_PUSH(reading->arena, &notice->extras) =
            (struct extra){.path = span_of(""),
                           .hunk = span_of(""),
                           .text = layout_text(reading->arena, body, INDENT)};
    return count > 0;
}

static bool read_indented_block(const struct reading *reading, struct span body)
{
    const char *marker = span_find_last_line(body, " Review comment:");
    if (!marker || !span_is(span_trim_end(span_take_until(&body, '\n')), " ##########") ||
        !span_take(&body, " File path: "))
        return false;
    reading->notice->path = layout_text(reading->arena, span_take_until(&body, '\n'), 0);
    layout_add_path(reading, reading->notice->path);
    struct span text = span_between(marker + strlen(" Review comment:"), span_end(body));
    reading->notice->text = layout_text(reading->arena, text, INDENT);
    return true;
}

void review_read(const struct reading *reading, struct span body)
{
    span_skip_blank_lines(&body);
    if (!read_blocks(reading, body) && !read_indented_block(reading, body))
        reading->notice->text = layout_text(reading->arena, body, INDENT);
}
