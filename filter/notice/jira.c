/* Jira's mail about a GitBox notice that "ASF GitHub Bot" posted to a ticket, as a comment or as a
 * work log. The notice lies between Jira's preamble and its summary of the ticket. Jira may have
 * wrapped its lines, and GitBox may have cut it short. */
#include "sender.h"

#include <ctype.h>

enum { MAX_PREAMBLE_LINES = 12, MAX_LEAD_LINES = 4 };

static bool skip_to(struct span *text, const char *marker)
{
    struct span rest = *text;
    for (int i = 0; i < MAX_PREAMBLE_LINES; i++) {
        span_take_while(&rest, isspace);
        if (span_take(&rest, marker)) {
            *text = rest;
            return true;
        }
        /* Only Jira's own link and labelled fields come first; anything else is a person's text. */
        struct span line = span_take_until(&rest, '\n');
        if (!span_starts(line, "[") && !span_starts(line, "http") && !span_starts(line, "]") &&
            !span_find(line, ": "))
            return false;
    }
    return false;
}

static bool take_preamble(struct span *text)
{
    if (!skip_to(text, "ASF GitHub Bot "))
        return false;
    bool is_work_log = span_starts(*text, "logged work on ");
    if (!is_work_log && !span_starts(*text, "commented on "))
        return false;
    span_take_until(text, '\n');
    if (!span_starts(span_take_until(text, '\n'), "---"))
        return false;
    if (is_work_log && !skip_to(text, "Work Description:"))
        return false;
    span_take_while(text, isspace);
    return true;
}

/* Cuts off the signature, the quoted ticket and a work log's time tracking. */
static bool drop_summary(struct span *text)
{
    struct span body = layout_before_last(*text, "This message was sent by Atlassian J");
    if (body.len == text->len)
        return false;
    body = span_trim_end(body);
    span_take_suffix(&body, "--");
    body = span_trim_end(body);
    for (struct span line; span_starts(line = span_last_line(body), ">");)
        body = span_between(body.data, line.data);
    *text = layout_before_last(body, "Issue Time Tracking\n---");
    return true;
}

/* Puts the lead line and the "URL:" line back on one line each. */
static struct span unwrap_lead(struct arena *arena, struct span text)
{
    struct buf whole = {.arena = arena};
    buf_reserve(&whole, text.len + sizeof " \nURL: ");
    for (int i = 0; i < MAX_LEAD_LINES && !span_starts(text, "URL:"); i++) {
        buf_add(&whole, span_trim(span_take_until(&text, '\n')));
        buf_add_byte(&whole, ' ');
    }
    if (!span_take(&text, "URL:"))
        return span_of("");
    span_take_while(&text, isspace);
    buf_add_string(&whole, "\nURL: ");
    buf_add(&whole, text);
    return buf_span(&whole);
}

bool jira_begins(const struct reading *reading, struct span text)
{
    return take_preamble(&text) && gitbox_begins(reading, unwrap_lead(reading->arena, text));
}

bool jira_read(const struct reading *reading, struct span text)
{
    /* The Subject is the ticket's summary, not the thread's title, so the copy is read without. */
    struct reading copy = *reading;
    copy.subject = "";
    struct arena scratch = {0};
    bool is_notice = take_preamble(&text) && drop_summary(&text) &&
                     gitbox_read(&copy, unwrap_lead(&scratch, text));
    arena_free(&scratch);
    return is_notice;
}
