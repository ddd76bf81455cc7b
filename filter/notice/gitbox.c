/* GitBox's pull-request and issue notices since 2017:
 *
 *     USER VERB #N: [TITLE]
 *     URL: LINK
 *
 *        text, indented by three
 *
 *     footer
 *
 * What people write is always indented, so a marker counts only in column 0. */
#include "sender.h"

enum { INDENT = 3 };

/* The first that fits wins, so the comments on code come before "commented on". */
static const struct phrase phrases[] = {
    {.words = "opened a new ", .event = EVENT_OPENED, .state = STATE_OPEN},
    {.words = "closed ", .event = EVENT_CLOSED, .state = STATE_CLOSED},
    {.words = "merged ", .event = EVENT_MERGED, .state = STATE_MERGED},
    {.words = "commented on a change in ", .event = EVENT_REVIEW},
    {.words = "commented on code in ", .event = EVENT_REVIEW},
    {.words = "commented on ", .event = EVENT_COMMENT},
    {.words = "edited a comment on ", .event = EVENT_COMMENT, .is_edit = true},
    {.words = "removed a comment on ", .event = EVENT_COMMENT, .is_removal = true},
    {0},
};

/* Leaves the title, if the line has one, in `lead->rest`. */
static bool take_lead(struct span *text, struct lead *lead)
{
    int64_t number;
    if (!lead_take(text, "", phrases, lead))
        return false;
    struct span *rest = &lead->rest;
    if (!span_take(rest, "pull request") && !span_take(rest, "PR") && !span_take(rest, "issue"))
        return false;
    span_take(rest, ",");
    return span_take(rest, " #") && span_take_number(rest, &number) && span_take(rest, ":");
}

static bool take_link(struct arena *arena, struct span *text, struct link *link)
{
    struct span line = span_take_until(text, '\n');
    return span_take(&line, "URL: ") && link_parse(arena, line, link);
}

/* A hunk can imitate the footer's first line, so the search is for its second, from the end. */
static struct span without_footer(struct span text)
{
    struct span body =
        layout_before_last(text, "This is an automated message from the Apache Git Service.");
    if (body.len == text.len)
        return layout_without_list_trailer(text);
    struct span opener = span_last_line(body);
    return span_starts(opener, "--") ? span_between(body.data, opener.data) : body;
}

bool gitbox_begins(const struct reading *reading, struct span text)
{
    struct lead lead;
    struct link link;
    return take_lead(&text, &lead) && take_link(reading->arena, &text, &link);
}

bool gitbox_read(const struct reading *reading, struct span text)
{
    struct notice *notice = reading->notice;
    struct lead lead;
    struct link link;
    if (!take_lead(&text, &lead) || !take_link(reading->arena, &text, &link))
        return false;
    lead_apply(reading, &lead, &link);
    notice->title =
        lead.rest.len ? title_from_text(reading, lead.rest) : title_from_subject(reading, &link);

    struct span body = without_footer(text);
    if (notice->event == EVENT_REVIEW) {
        review_read(reading, body);
        return true;
    }
    /* Until 2019 the closing of a fork's pull request came with its whole diff. */
    if (!notice_is_writing(notice))
        body = scan_before(body, "\nThis is a PR merged from a forked repository.");
    notice->text = layout_text(reading->arena, body, INDENT);
    if (notice->event == EVENT_OPENED && span_is(notice->text, "(no comment)"))
        notice->text.len = 0;
    return true;
}
