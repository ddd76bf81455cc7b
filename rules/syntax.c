/* A pass over the configuration's tokens before libconfig sees them. libconfig misreads a few slips
 * in silence, and calls all others "syntax error". Where its versions differ, the text is put in a
 * form that all of them read alike. That has no comments and few blanks, which are slow to parse
 * for every mail. */
#include "schema.h"

#include <ctype.h>
#include <string.h>

#include "gitbox/base/text.h"

enum { MAX_NESTING = 32, MAX_DIGITS = 9 };

struct scan {
    struct span rest;
    int line;
    char previous; /* the last token: its punctuation, '"' for a string, or 'w' for a word */
    int previous_line;
    char open[MAX_NESTING + 1];
    int depth;
    char *out;   /* the end of `slips.portable` so far, which has room for the text twice */
    char *comma; /* the last one in there */
    struct slips slips;
};

static void note(struct slip *slip, int line, const char *what)
{
    if (!slip->line)
        *slip = (struct slip){.line = line, .what = what};
}

static void keep(struct scan *scan, struct span bytes)
{
    memcpy(scan->out, bytes.data, bytes.len);
    scan->out += bytes.len;
}

static bool in_list(const struct scan *scan)
{
    return scan->open[scan->depth] == '[' || scan->open[scan->depth] == '(';
}

static bool is_separator(char c)
{
    return c == '=' || c == ';' || c == ',' || c == '{' || c == '}';
}

static void keep_line_ends(struct scan *scan, size_t count)
{
    for (; count; count--, scan->line++)
        *scan->out++ = '\n';
}

static void skip_spaces_and_comments(struct scan *scan)
{
    struct span *rest = &scan->rest;
    while (rest->len) {
        if (isspace((unsigned char)*rest->data)) {
            keep_line_ends(scan, *rest->data == '\n');
            *rest = span_from(*rest, 1);
        } else if (span_starts(*rest, "#") || span_starts(*rest, "//")) {
            span_take_until(rest, '\n');
            keep_line_ends(scan, 1);
        } else if (span_take(rest, "/*")) {
            const char *end = span_find(*rest, "*/");
            if (!end)
                note(&scan->slips.hazard, scan->line, "this /* comment is never closed");
            struct span comment = end ? span_between(rest->data, end + 2) : *rest;
            keep_line_ends(scan, span_count(comment, '\n'));
            *rest = span_from(*rest, comment.len);
        } else {
            return;
        }
    }
}

/* The text ends in a NUL, which stops the search. */
static void scan_string(struct scan *scan)
{
    struct span *rest = &scan->rest;
    if (scan->previous == '"' && in_list(scan))
        note(&scan->slips.hazard, scan->line, "a comma is missing between two strings");
    for (size_t taken = 1;; taken = rest->len > 1 ? 2 : 1) { /* the quote, and then each escape */
        taken += strcspn(rest->data + taken, "\"\\\n");
        keep(scan, span_head(*rest, taken));
        *rest = span_from(*rest, taken);
        if (!span_starts(*rest, "\\"))
            break;
        if (span_starts_nocase(*rest, "\\x00"))
            note(&scan->slips.hazard, scan->line, "a string cannot hold \\x00");
        /* From 1.8 these are control characters, and a pattern's \b would be none. */
        if (rest->len > 1 && strchr("abv", rest->data[1]))
            *scan->out++ = '\\';
        scan->line += span_starts(*rest, "\\\n");
    }
    if (!span_take(rest, "\""))
        note(&scan->slips.hazard, scan->line, "this string has no closing quote on its line");
    *scan->out++ = '"';
}

static inline int is_word_byte(int c)
{
    return isalnum(c) || c == '_' || c == '-' || c == '+';
}

static void scan_word(struct scan *scan)
{
    static const char *const other_truths[] = {"yes", "no", "on", "off"};
    struct span word = span_take_while(&scan->rest, is_word_byte);
    struct span digits = word;
    keep(scan, word);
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
        *scan->comma = ' ';
    scan->depth -= scan->depth > 0;
}

static void scan_punctuation(struct scan *scan, char c)
{
    if (c == '{' || c == '}' || c == '[' || c == ']' || c == '(' || c == ')')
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
        scan->comma = scan->out;
    *scan->out++ = c;
    scan->rest = span_from(scan->rest, 1);
}

struct slips syntax_scan(struct arena *arena, struct span text)
{
    char *portable = arena_resize(arena, NULL, 2 * text.len + 1);
    struct scan scan = {.rest = text, .line = 1, .out = portable, .slips.portable = portable};
    const char *problem = text_file_problem(text);
    if (problem)
        note(&scan.slips.hazard, 1, problem);
    while (!scan.slips.hazard.line) {
        const char *after_previous = scan.rest.data;
        skip_spaces_and_comments(&scan);
        if (!scan.rest.len)
            break;
        char c = scan.rest.data[0];
        if (scan.rest.data > after_previous && !is_separator(scan.previous) && !is_separator(c))
            *scan.out++ = ' ';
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
    *scan.out = '\0';
    return scan.slips;
}
