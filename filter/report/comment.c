/* The text of one comment, as `show` prints it. */
#include <ctype.h>
#include <string.h>

#include "gitbox/mail/scan.h"
#include "gitbox/notice/markdown.h"
#include "gitbox/report/output.h"
#include "transcript.h"

/* A robot's comment is whole up to this many lines. So many begin one that has no verdict. */
enum { SHORT_REPORT = 4 };

struct lines {
    struct markdown_line *items;
    size_t count;
};

/* The end of the HTML comment at the start of `text`, or NULL if it is none. Within a paragraph it
 * must end there too. */
static const char *end_of_hidden(struct span text, bool starts_line)
{
    struct span after = text;
    if (!span_take(&after, "<!--") || !scan_past(&after, "-->"))
        return NULL;
    return starts_line || !span_find(span_between(text.data, after.data), "\n\n") ? after.data
                                                                                  : NULL;
}

/* A line of `text` without its HTML comments. `*hidden_to` carries one over to the next lines. */
static struct span without_hidden(struct arena *arena, struct span text, struct span line,
                                  const char **hidden_to)
{
    struct buf shown = {.arena = arena};
    bool is_code = false;
    for (const char *c = line.data; c < span_end(line); c++) {
        const char *end = c >= *hidden_to && !is_code
                              ? end_of_hidden(span_between(c, span_end(text)), !shown.len)
                              : NULL;
        *hidden_to = end ? end : *hidden_to;
        if (c < *hidden_to)
            continue;
        is_code ^= *c == '`' && (c + 1 == span_end(line) || c[1] != '`');
        buf_add_byte(&shown, *c);
    }
    return span_trim_end(buf_span(&shown));
}

/* What the forge shows, with no blank line at the ends or beside another. */
static struct lines visible_lines(struct arena *arena, struct span text)
{
    struct markdown parsed = markdown_read(arena, text, &(size_t){MARKDOWN_ALLOWANCE});
    const char *hidden_to = text.data;
    text.len -= parsed.rest.len;
    for (struct span line; span_take_line(&parsed.rest, &line);)
        *ARRAY_PUSH(arena, &parsed.lines) = (struct markdown_line){.text = line, .kind = LINE_CODE};
    struct lines lines = {0};
    ARRAY_EACH (line, &parsed.lines) {
        /* A link's definition that leads nowhere is Markdown's own kind of comment. */
        bool is_note = span_starts(line->text, "[//]: ") || span_starts(line->text, "[comment]: ");
        if (line->kind == LINE_HIDDEN || (line->kind == LINE_PROSE && is_note))
            continue;
        if (line->kind == LINE_PROSE)
            line->text = without_hidden(arena, text, line->text, &hidden_to);
        bool follows_text = lines.count && lines.items[lines.count - 1].text.len;
        if (line->text.len || line->kind == LINE_CODE || follows_text)
            *ARRAY_PUSH(arena, &lines) = *line;
    }
    lines.count -= lines.count && !lines.items[lines.count - 1].text.len;
    return lines;
}

bool comment_may_hide(struct span text)
{
    return span_find(text, "<!--") || span_find(text, "]: ");
}

struct span comment_shown(struct arena *arena, struct span text)
{
    struct lines lines = visible_lines(arena, text);
    struct buf shown = {.arena = arena};
    ARRAY_EACH (line, &lines) {
        buf_add_string(&shown, line > lines.items ? "\n" : "");
        buf_add(&shown, line->text);
    }
    return buf_span(&shown);
}

static int is_margin(int c)
{
    return c == ' ' || c == '>';
}

/* Indented, so that no text can pass for a heading. Code and tables keep their lines. */
static void print_line(struct arena *arena, const struct markdown_line *line, int indent)
{
    enum { MAX_MARGIN = 16 };
    struct span start = span_head(line->text, MAX_MARGIN);
    struct span words = span_from(line->text, span_take_while(&start, is_margin).len);
    const char *margin = arena_printf(arena, "%*s%.*s", line->text.len ? indent : 0, "",
                                      (int)(line->text.len - words.len), line->text.data);
    printf("%s", margin);
    if (line->kind == LINE_PROSE && output_is_terminal() && !span_starts(words, "|"))
        print_wrapped_at(arena_string(arena, words), margin);
    else
        printf("%.*s\n", (int)words.len, words.data);
}

void comment_print(struct arena *arena, struct span text, int indent)
{
    struct lines lines = visible_lines(arena, span_of(printable_block(arena, text)));
    ARRAY_EACH (line, &lines)
        print_line(arena, line, indent);
}

/* A table's row with an empty first cell goes on with the row above. */
static bool is_failing(struct arena *arena, struct span line, bool follows_failing)
{
    static const char *const signs[] = {
        ":x:", "\u274c", "\u2716", ":heavy_multiplication_x:", "| -1", "fail", "error"};
    struct span row = span_of(text_lower(arena, line));
    bool has_sign = false;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        has_sign |= span_find(row, signs[i]) != NULL;
    if (!span_take(&row, "|"))
        return has_sign;
    bool goes_on = span_take_while(&row, isblank).len && span_starts(row, "|");
    return goes_on ? follows_failing || has_sign : has_sign && !span_starts(row, "+");
}

void comment_print_report(struct arena *arena, struct span text, struct stated_vote stated,
                          int indent)
{
    struct lines lines = visible_lines(arena, span_of(printable_block(arena, text)));
    size_t head = stated.vote && lines.count > SHORT_REPORT ? 1 : SHORT_REPORT;
    int64_t left_out = 0;
    bool fails = false;
    ARRAY_EACH (line, &lines) {
        fails = stated.vote != VOTE_PASS && is_failing(arena, line->text, fails);
        if (line < lines.items + head || fails ||
            (stated.vote && span_starts(span_trim(line->text), stated.words)))
            print_line(arena, line, indent);
        else
            left_out += line->text.len > 0;
    }
    if (left_out)
        printf("%*s[%s left out; --all shows all]\n", indent, "", counted(arena, left_out, "line"));
}
