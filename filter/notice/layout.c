/* The pieces of layout that several senders have in common. */
#include "sender.h"

#include <ctype.h>
#include <string.h>

#include "gitbox/base/text.h"

enum { MAX_PATH = 4096 };

const struct phrase *phrase_take(struct span *text, const struct phrase *phrases)
{
    while (phrases->words && !span_take(text, phrases->words))
        phrases++;
    return phrases;
}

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
    lead->phrase = phrase_take(&line, phrases);
    lead->rest = line;
    if (lead->phrase->words)
        *text = rest;
    return lead->phrase->words;
}

void lead_apply(const struct reading *reading, const struct lead *lead, const struct link *link)
{
    struct notice *notice = reading->notice;
    notice->key = link->key;
    notice->url = link->url ? link->url : "";
    notice->type = link->type;
    notice->actor = text_token(reading->arena, lead->actor);
    notice->event = lead->phrase->event;
    notice->state = lead->phrase->state;
    notice->is_removal = lead->phrase->is_removal;
    notice->is_edit = lead->phrase->is_edit;

    bool opens = notice->event == EVENT_OPENED;
    notice->comment = notice_is_writing(notice) && !opens ? link->comment : "";
    notice->post = opens ? POST_OPENING : notice->comment;
    notice->revisable = *notice->comment != '\0';
}

struct span layout_text(struct arena *arena, struct span lines, size_t indent)
{
    span_skip_blank_lines(&lines);
    char *text = arena_resize(arena, NULL, lines.len + 2), *end = text;
    while (lines.len) {
        struct span line = span_trim_end(span_take_until(&lines, '\n'));
        size_t spaces = 0;
        while (spaces < indent && spaces < line.len && line.data[spaces] == ' ')
            spaces++;
        memcpy(end, line.data + spaces, line.len - spaces);
        end += line.len - spaces;
        *end++ = '\n';
    }
    *end = '\0';
    return span_trim_end(span_between(text, end));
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

void layout_add_comment(const struct reading *reading, struct span path, struct span hunk,
                        struct span text)
{
    struct arena *arena = reading->arena;
    layout_add_path(reading, path);
    *ARRAY_PUSH(arena, &reading->notice->extras) =
        (struct extra){.path = layout_text(arena, path, 0),
                       .hunk = layout_text(arena, hunk, 0),
                       .text = layout_text(arena, text, 0)};
}

void layout_end_review(const struct reading *reading, struct span rest)
{
    struct notice *notice = reading->notice;
    if (rest.len)
        layout_add_comment(reading, span_of(""), span_of(""), rest);
    ARRAY_EACH (extra, &notice->extras)
        if (notice->event == EVENT_COMMENT && (extra->path.len || extra->hunk.len))
            notice->event = EVENT_REVIEW;
    if (notice->extras.count && !notice->text.len &&
        (notice->event == EVENT_COMMENT || notice->event == EVENT_REVIEW)) {
        notice->text = notice->extras.items[0].text;
        notice->path = notice->extras.items[0].path;
        notice->hunk = notice->extras.items[0].hunk;
        memmove(notice->extras.items, notice->extras.items + 1,
                --notice->extras.count * sizeof *notice->extras.items);
    }
}

static int is_link_byte(int c)
{
    return isgraph(c) && c != '>' && c != ')';
}

/* It keeps no memory, as a text can be a million links. A site's root may come before `repo`. */
static bool is_link_to(struct span url, const struct thread_key *thread)
{
    struct arena scratch = {0};
    struct link link;
    bool fits = link_parse_forge(&scratch, url, &link) &&
                strcmp(repo_short_name(link.key.repo), repo_short_name(thread->repo)) == 0;
    link.key.repo = thread->repo;
    fits = fits && thread_key_compare(&link.key, thread) == 0;
    arena_free(&scratch);
    return fits;
}

struct link layout_take_footer(struct arena *arena, struct span *text, const struct link *thread)
{
    struct span line, found = span_of("");
    const char *rule = NULL, *at;
    for (struct span rest = *text; span_take_line(&rest, &line);) {
        if (span_is(span_trim_end(line), "--") || span_is(span_trim_end(line), "---"))
            rule = line.data;
        while (rule && (at = span_find(line, "http"))) {
            line = span_between(at, span_end(line));
            struct span url = span_take_while(&line, is_link_byte);
            if (is_link_to(url, &thread->key)) {
                *text = span_between(text->data, rule);
                found = url;
            }
        }
    }
    struct link link;
    return link_parse_forge(arena, found, &link) ? link : *thread;
}

struct span layout_login(const struct reading *reading, const char *field)
{
    struct span login = mail_field(reading->mail, field);
    return login.len <= MAX_LOGIN ? login : span_of("");
}

struct span layout_sender_name(const struct reading *reading)
{
    const char *angle = strrchr(reading->from, '<');
    struct buf name = {.arena = reading->arena};
    for (const char *c = reading->from; angle && c < angle; c++)
        if (*c != '"')
            buf_add_byte(&name, *(c += *c == '\\'));
    return span_trim(buf_span(&name));
}
