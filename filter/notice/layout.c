/* The pieces of layout that several senders have in common. */
#include "notice/sender.h"

#include <string.h>

#include "base/text.h"

enum { MAX_LOGIN = 100, MAX_PATH = 4096 };

bool lead_take(struct span *text, const char *prefix, const struct phrase *phrases,
               struct lead *lead)
{
    struct span rest = *text;
    span_skip_bom(&rest);
    span_skip_blank_lines(&rest);
    struct span line = span_trim_end(span_take_until(&rest, '\n'));
    if (!span_starts_nocase(line, prefix))
        return false;
    line = span_from(line, strlen(prefix));
    lead->actor = span_take_until(&line, ' ');
    if (lead->actor.len == 0 || lead->actor.len > MAX_LOGIN || span_starts(lead->actor, ">"))
        return false;
    for (lead->phrase = phrases; lead->phrase->words; lead->phrase++) {
        if (span_take(&line, lead->phrase->words)) {
            lead->rest = line;
            *text = rest;
            return true;
        }
    }
    return false;
}

void lead_apply(const struct reading *reading, const struct lead *lead, const struct link *link)
{
    struct notice *notice = reading->notice;
    notice->key = link->key;
    notice->type = link->type;
    notice->actor = text_token(reading->arena, lead->actor);
    notice->event = lead->phrase->event;
    notice->state = lead->phrase->state;
    notice->is_removal = lead->phrase->is_removal;

    bool opens = notice->event == EVENT_OPENED;
    notice->comment = notice_is_writing(notice) && !opens ? link->comment : "";
    notice->post = opens ? POST_OPENING : notice->comment;
    notice->revisable = *notice->comment != '\0';
}

struct span layout_text(struct arena *arena, struct span lines, size_t indent)
{
    struct buf text = {arena};
    struct span line;
    span_skip_blank_lines(&lines);
    buf_reserve(&text, lines.len + 1);
    while (span_take_line(&lines, &line)) {
        for (size_t i = 0; i < indent && span_take(&line, " "); i++)
            ;
        buf_add(&text, span_trim_end(line));
        buf_add_byte(&text, '\n');
    }
    return span_trim_end(buf_span(&text));
}

struct span layout_before_last(struct span text, const char *marker)
{
    const char *found = span_find_last_line(text, marker);
    return found ? span_between(text.data, found) : text;
}

struct span layout_without_list_trailer(struct span text)
{
    return layout_before_last(
        text, "---------------------------------------------------------------------\n"
              "To unsubscribe, e-mail: ");
}

void layout_add_path(const struct reading *reading, struct span path)
{
    path = span_head(span_trim(path), MAX_PATH);
    if (path.len)
        names_add(reading->arena, &reading->notice->paths, text_line(reading->arena, path));
}
