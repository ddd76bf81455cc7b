/* GitHub Discussions, through GitBox. The text is not indented and comes before the link, so it can
 * imitate any marker: only the last link line counts. */
#include "sender.h"

static const char link_label[] = "GitHub link: ";

enum { CREATED, EDITED, DELETED, REOPENED };

static const struct phrase phrases[] = {
    [CREATED] = {.words = "created a discussion:", .event = EVENT_OPENED, .state = STATE_OPEN},
    [EDITED] = {.words = "edited a discussion:", .event = EVENT_OPENED, .is_edit = true},
    [DELETED] = {.words = "deleted a discussion:", .event = EVENT_CLOSED, .state = STATE_CLOSED},
    [REOPENED] = {.words = "reopened a discussion:", .event = EVENT_OPENED, .state = STATE_OPEN},
    {.words = "closed a discussion:", .event = EVENT_CLOSED, .state = STATE_CLOSED},
    {.words = "added a comment to the discussion:", .event = EVENT_COMMENT},
    {.words = "edited a comment on the discussion:", .event = EVENT_COMMENT, .is_edit = true},
    {.words = "deleted a comment on the discussion:", .event = EVENT_COMMENT, .is_removal = true},
    /* Said of any comment on a closed discussion. */
    {.words = "closed the discussion with a comment:",
     .event = EVENT_COMMENT,
     .state = STATE_CLOSED},
    {0},
};

bool discussion_begins(const struct reading *reading, struct span text)
{
    (void)reading;
    struct lead lead;
    return lead_take(&text, "GitHub user ", phrases, &lead);
}

bool discussion_read(const struct reading *reading, struct span text)
{
    struct lead lead;
    if (!lead_take(&text, "GitHub user ", phrases, &lead))
        return false;
    struct span body = layout_before_last(text, link_label);
    struct span tail = span_from(text, body.len);
    struct link link;
    if (!span_take(&tail, link_label) ||
        !link_parse(reading->arena, span_take_until(&tail, '\n'), &link) ||
        link.type != TYPE_DISCUSSION)
        return false;

    struct notice *notice = reading->notice;
    lead_apply(reading, &lead, &link);
    notice->title = title_from_text(reading, lead.rest);
    notice->text = layout_text(reading->arena, body, 0);
    /* A reopening repeats the opening post too, but is news in itself. */
    if (lead.phrase == &phrases[REOPENED])
        notice->post = "";
    if (lead.phrase == &phrases[CREATED] || lead.phrase == &phrases[EDITED])
        notice->revisable = true;
    return true;
}
