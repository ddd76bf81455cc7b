/* The mirror bot that came before GitBox, until 2019. Everything after the lead line is indented
 * by four, and conversation comments mostly have no id. */
#include "sender.h"

#include <ctype.h>

enum { INDENT = 4 };

static const struct phrase phrases[] = {
    {.words = "opened a pull request:", .event = EVENT_OPENED, .state = STATE_OPEN},
    {.words = "reopened a pull request:", .event = EVENT_OPENED, .state = STATE_OPEN},
    {.words = "closed the pull request at:", .event = EVENT_CLOSED, .state = STATE_CLOSED},
    {.words = "commented on the issue:", .event = EVENT_COMMENT},
    {.words = "commented on the pull request:", .event = EVENT_COMMENT},
    {.words = "commented on a diff in the pull request:", .event = EVENT_REVIEW},
    {0},
};

static bool take_opening(struct arena *arena, struct span *text, struct lead *lead,
                         struct link *link)
{
    if (!lead_take(text, "GitHub user ", phrases, lead))
        return false;
    span_skip_blank_lines(text);
    return link_parse(arena, span_take_until(text, '\n'), link);
}

static struct span without_footer(struct span text)
{
    struct span body = scan_before(text, "\n---\n");
    return body.len < text.len ? body : layout_without_list_trailer(text);
}

static void read_description(const struct reading *reading, struct span *body)
{
    *body = layout_before_last(*body, "You can merge this pull request into a Git repository");
    span_skip_blank_lines(body);
    reading->notice->title = title_from_text(reading, span_take_until(body, '\n'));
}

static void read_diff(const struct reading *reading, struct span *body)
{
    struct span rest = *body;
    span_take_while(&rest, isspace);
    /* The first end marker, not the last: a comment can quote one, and a hunk hardly. */
    if (!span_take(&rest, "--- Diff: ") || !scan_past(body, "\n    --- End diff --"))
        return;
    struct span path = span_trim_end(span_take_until(&rest, '\n'));
    span_take_suffix(&path, " ---");
    reading->notice->path = layout_text(reading->arena, path, 0);
    layout_add_path(reading, path);
}

bool mirror_begins(const struct reading *reading, struct span text)
{
    struct lead lead;
    struct link link;
    return take_opening(reading->arena, &text, &lead, &link);
}

bool mirror_read(const struct reading *reading, struct span text)
{
    struct lead lead;
    struct link link;
    if (!take_opening(reading->arena, &text, &lead, &link))
        return false;
    lead_apply(reading, &lead, &link);
    reading->notice->title = title_from_subject(reading, &link);

    struct span body = without_footer(text);
    if (lead.phrase->event == EVENT_OPENED)
        read_description(reading, &body);
    if (lead.phrase->event == EVENT_REVIEW)
        read_diff(reading, &body);
    reading->notice->text = layout_text(reading->arena, body, INDENT);
    return true;
}
