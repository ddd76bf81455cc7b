/* @-mentions in Markdown. Where the syntax is doubtful a mention counts, since a mention can only
 * make mail more visible. */
#include "gitbox/notice.h"

#include <ctype.h>
#include <string.h>

enum { MAX_MENTION = 140, MAX_MENTIONS = 10000, MAX_CODE_SPAN = 1000 };

static int is_login_byte(int c)
{
    return isalnum(c) || c == '-' || c == '_';
}

static int is_backtick(int c)
{
    return c == '`';
}

static int is_tilde(int c)
{
    return c == '~';
}

/* Takes an inline code span, or just its opening backticks if nothing closes it. */
static void skip_code_span(struct span *line)
{
    size_t opened = span_take_while(line, is_backtick).len;
    struct span rest = span_head(*line, MAX_CODE_SPAN);
    /* A plain loop, since each of dozens of unclosed runs scans the same bytes. */
    for (size_t i = 0, run = 0; i <= rest.len; i++) {
        if (i < rest.len && rest.data[i] == '`') {
            run++;
        } else if (run == opened) {
            *line = span_from(*line, i);
            return;
        } else {
            run = 0;
        }
    }
}

static int is_address_byte(int c)
{
    return is_login_byte(c) || c == '.' || c == '+' || c == '@';
}

struct scan {
    struct arena *arena;
    struct names *mentions;
    int (*is_name_byte)(int); /* only GitHub's names never have a dot */
};

static void take_mention(const struct scan *scan, struct span *line)
{
    struct arena *arena = scan->arena;
    struct names *mentions = scan->mentions;
    struct span name = span_take_while(line, scan->is_name_byte);
    while (span_take_suffix(&name, "."))
        *line = span_between(span_end(name), span_end(*line));
    struct span team = *line;
    if (name.len && span_take(&team, "/") && span_take_while(&team, is_login_byte).len)
        *line = team;
    span_take(line, "[bot]");
    if (name.len && line->data - name.data <= MAX_MENTION && mentions->count < MAX_MENTIONS)
        names_add(arena, mentions, arena_string(arena, span_between(name.data, line->data)));
}

static int is_prose_byte(int c)
{
    return c != '@' && c != '`';
}

static void scan_line(const struct scan *scan, struct span line)
{
    for (char before = ' '; line.len;) {
        struct span prose = span_take_while(&line, is_prose_byte);
        if (prose.len) {
            before = span_end(prose)[-1];
        } else if (span_take(&line, "@")) {
            /* Not in an address or a URL. */
            if (!isalnum((unsigned char)before) && before != '/')
                take_mention(scan, &line);
            before = '@';
        } else {
            skip_code_span(&line);
            before = '`';
        }
    }
}

/* The run of backticks or tildes with which `line` opens or closes a code block, or nothing. */
static struct span fence_of(struct span line)
{
    struct span fence = span_take_while(&line, span_starts(line, "~") ? is_tilde : is_backtick);
    return fence.len >= 3 && !span_find(line, "`") ? fence : span_of("");
}

static bool is_list_item(struct span line)
{
    bool numbered = span_take_while(&line, isdigit).len > 0;
    return line.len >= 2 && line.data[0] && strchr(numbered ? ".)" : "-*+", line.data[0]) &&
           line.data[1] == ' ';
}

void mentions_scan(struct arena *arena, const char *host, struct span text, struct names *mentions)
{
    const struct scan scan = {arena, mentions,
                              strcmp(host, DEFAULT_HOST) == 0 ? is_login_byte : is_address_byte};
    struct span line, open_fence = span_of("");
    bool in_paragraph = false, in_list = false;
    for (const char *next = span_find(text, "@"); next && span_take_line(&text, &line);) {
        bool has_at = next < text.data;
        next = has_at ? span_find(text, "@") : next;
        struct span content = span_trim(line), fence = fence_of(content);
        bool indented = span_starts(line, "    ") || span_starts(line, "\t");
        if (open_fence.len) {
            if (fence.len == content.len &&
                span_equal(span_head(fence, open_fence.len), open_fence))
                open_fence.len = 0;
        } else if (fence.len || content.len == 0) {
            open_fence = fence;
            in_paragraph = false;
        } else if (!indented || in_paragraph || in_list) {
            in_list = is_list_item(content) || (in_list && content.data != line.data);
            in_paragraph = true;
            if (has_at && !span_starts(content, ">"))
                scan_line(&scan, content);
        }
    }
}
