/* A pass over the configuration's tokens before libconfig sees them. libconfig misreads a few slips
 * in silence, and calls all others "syntax error". Where its versions differ, the text is put in a
 * form that all of them read alike. */
#include "rules/schema.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

enum { MAX_NESTING = 32, MAX_DIGITS = 9 };

struct scan {
    struct span rest;
    int line;
    char previous; /* the last token: its punctuation, '"' for a string, or 'w' for a word */
    int previous_line;
    char open[MAX_NESTING + 1];
    int depth;
    const char *comma;  /* the last one */
    const char *copied; /* how far the text is in `portable` */
    struct buf portable;
    struct slips slips;
};

static void note(struct slip *slip, int line, const char *what)
{
    if (!slip->line)
        *slip = (struct slip){line, what};
}

static void advance(struct scan *scan, size_t count)
{
    scan->line += (int)span_count(span_head(scan->rest, count), '\n');
    scan->rest = span_from(scan->rest, count);
}

static void replace_byte(struct scan *scan, const char *at, const char *with)
{
    buf_add(&scan->portable, span_between(scan->copied, at));
    buf_add_string(&scan->portable, with);
    scan->copied = at + 1;
}

static bool in_list(const struct scan *scan)
{
    return scan->open[scan->depth] == '[' || scan->open[scan->depth] == '(';
}

static bool skip_space_or_comment(struct scan *scan)
{
    struct span rest = scan->rest;
    if (span_take(&scan->rest, " "))
        return true;
    if (span_starts(rest, "#") || span_starts(rest, "//")) {
        span_take_until(&rest, '\n');
    } else if (span_take(&rest, "/*")) {
        const char *end = span_find(rest, "*/");
        if (!end)
            note(&scan->slips.hazard, scan->line, "this /* comment is never closed");
        rest = span_between(end ? end + 2 : span_end(rest), span_end(rest));
    } else if (!span_take_while(&rest, isspace).len) {
        return false;
    }
    advance(scan, scan->rest.len - rest.len);
    return true;
}

static void scan_string(struct scan *scan)
{
    const struct span text = scan->rest;
    if (scan->previous == '"' && in_list(scan))
        note(&scan->slips.hazard, scan->line, "a comma is missing between two strings");
    size_t end = 1;
    while (end < text.len && text.data[end] != '"' && text.data[end] != '\n') {
        if (text.data[end] == '\\' && span_starts_nocase(span_from(text, end), "\\x00"))
            note(&scan->slips.hazard, scan->line, "a string cannot hold \\x00");
        /* From 1.8 these are control characters, and a pattern's \b would be none. */
        if (text.data[end] == '\\' && end + 1 < text.len && strchr("abv", text.data[end + 1]))
            replace_byte(scan, text.data + end, "\\\\");
        end += text.data[end] == '\\' ? 2 : 1;
    }
    if (!span_starts(span_from(text, end), "\""))
        note(&scan->slips.hazard, scan->line, "this string has no closing quote on its line");
    advance(scan, end + 1);
}

static int is_word_byte(int c)
{
    return isalnum(c) || c == '_' || c == '-' || c == '+';
}

static void scan_word(struct scan *scan)
{
    static const char *const other_truths[] = {"yes", "no", "on", "off"};
    struct span word = span_take_while(&scan->rest, is_word_byte);
    struct span digits = word;
    if (scan->previous != '=' && scan->previous != ':' && !in_list(scan))
        return;
    struct span after = scan->rest;
    span_take_while(&after, isblank);
    if (span_starts(after, "=") && !in_list(scan)) /* so it is the next setting's name */
        note(&scan->slips.hint, scan->previous_line, "a value is missing");
    if (!span_take(&digits, "-"))
        span_take(&digits, "+");
    bool has_zero = digits.len > 1 && digits.data[0] == '0';
    if (span_take_while(&digits, isdigit).len) {
        if (word.len > MAX_DIGITS)
            note(&scan->slips.hazard, scan->line, "this number is too large");
        else if (has_zero)
            note(&scan->slips.hazard, scan->line, "write this number without a leading zero");
        else if (digits.len)
            note(&scan->slips.hint, scan->line, "a duration is a string, as in \"14d\"");
        return;
    }
    for (size_t i = 0; i < COUNT_OF(other_truths); i++)
        if (span_is_nocase(word, other_truths[i]))
            note(&scan->slips.hint, scan->line, "write true or false");
    if (!span_is_nocase(word, "true") && !span_is_nocase(word, "false"))
        note(&scan->slips.hint, scan->line, "a string needs \"double quotes\"");
}

static void scan_bracket(struct scan *scan, char c)
{
    if (strchr("[({", c)) {
        if (c == '{' && scan->open[scan->depth] == '[')
            note(&scan->slips.hint, scan->line, "a list of groups takes ( ), not [ ]");
        if (c == '{' && scan->previous == '}' && in_list(scan))
            note(&scan->slips.hint, scan->previous_line, "a comma is missing between two groups");
        if (scan->depth == MAX_NESTING)
            note(&scan->slips.hazard, scan->line, "brackets are nested too deeply");
        else
            scan->open[++scan->depth] = c;
        return;
    }
    if (c != '}' && scan->previous == ',') /* which 1.5 refuses */
        replace_byte(scan, scan->comma, " ");
    scan->depth -= scan->depth > 0;
}

static void scan_punctuation(struct scan *scan, char c)
{
    if (strchr("[({})]", c))
        scan_bracket(scan, c);
    else if (span_starts(scan->rest, "@include"))
        note(&scan->slips.hazard, scan->line, "@include is not supported");
    else if (c == '\'' || span_starts(scan->rest, "\xE2\x80"))
        note(&scan->slips.hint, scan->line, "a string needs plain \"double quotes\"");
    else if (span_starts(scan->rest, "\xC2\xA0"))
        note(&scan->slips.hint, scan->line, "there is a no-break space; type a plain one");
    else if (c & 0x80)
        note(&scan->slips.hint, scan->line, "outside quotes and comments, only ASCII is allowed");
    else if (c == ',' && in_list(scan) && strchr(",[(", scan->previous))
        note(&scan->slips.hazard, scan->line, "there is a comma too many");
    else if (c == ';' && scan->previous == '=')
        note(&scan->slips.hint, scan->line, "a value is missing");
    else if (c == ';' && in_list(scan))
        note(&scan->slips.hint, scan->line, "the items of a list are separated by commas");
    if (c == ',')
        scan->comma = scan->rest.data;
    advance(scan, 1);
}

struct slips syntax_scan(struct arena *arena, struct span text)
{
    struct scan scan = {.rest = text, .line = 1, .copied = text.data, .portable = {arena}};
    const char *problem = text_file_problem(text);
    if (problem)
        note(&scan.slips.hazard, 1, problem);
    while (scan.rest.len && !scan.slips.hazard.line) {
        if (skip_space_or_comment(&scan))
            continue;
        char c = scan.rest.data[0];
        if (c == '"') {
            scan_string(&scan);
        } else if (is_word_byte((unsigned char)c)) {
            scan_word(&scan);
            c = 'w';
        } else {
            scan_punctuation(&scan, c);
        }
        scan.previous = c;
        scan.previous_line = scan.line;
    }
    if (scan.depth)
        note(&scan.slips.hint, scan.previous_line, "a bracket is still open at the end");
    /* 1.5 cannot end on a comment without a newline. */
    replace_byte(&scan, span_end(text), "\n");
    scan.slips.portable = buf_string(&scan.portable);
    return scan.slips;
}
