#include "gitbox/base/span.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { MAX_DIGITS = 18 }; /* always fits in an int64_t */

struct span span_trim_end(struct span s)
{
    while (s.len && isspace((unsigned char)s.data[s.len - 1]))
        s.len--;
    return s;
}

struct span span_trim(struct span s)
{
    span_take_while(&s, isspace);
    return span_trim_end(s);
}

bool span_is_blank(struct span s)
{
    return span_trim_end(s).len == 0;
}

bool span_is_nocase(struct span s, const char *string)
{
    return s.len == strlen(string) && (s.len == 0 || strncasecmp(s.data, string, s.len) == 0);
}

bool span_starts_nocase(struct span s, const char *prefix)
{
    return span_is_nocase(span_head(s, strlen(prefix)), prefix);
}

bool span_has_line(struct span s, const char *wanted)
{
    struct span line;
    while (span_take_line(&s, &line))
        if (span_is(line, wanted))
            return true;
    return false;
}

size_t span_count(struct span s, char byte)
{
    size_t count = 0;
    for (size_t i = 0; i < s.len; i++)
        count += s.data[i] == byte;
    return count;
}

const char *span_find(struct span s, const char *needle)
{
    return s.len ? memmem(s.data, s.len, needle, strlen(needle)) : NULL;
}

const char *span_find_last_line(struct span s, const char *prefix)
{
    for (size_t i = s.len; i-- > 0;)
        if ((i == 0 || s.data[i - 1] == '\n') && span_starts(span_from(s, i), prefix))
            return s.data + i;
    return NULL;
}

struct span span_after_last(struct span s, char delimiter)
{
    size_t start = s.len;
    while (start && s.data[start - 1] != delimiter)
        start--;
    return span_from(s, start);
}

struct span span_last_line(struct span s)
{
    span_take_suffix(&s, "\n");
    return span_trim_end(span_after_last(s, '\n'));
}

bool span_take_suffix(struct span *s, const char *suffix)
{
    size_t len = strlen(suffix);
    if (len > s->len || !span_is(span_from(*s, s->len - len), suffix))
        return false;
    s->len -= len;
    return true;
}

bool span_take_number(struct span *s, int64_t *number)
{
    struct span rest = *s;
    struct span digits = span_take_while(&rest, isdigit);
    if (digits.len == 0 || digits.len > MAX_DIGITS)
        return false;
    *number = 0;
    for (size_t i = 0; i < digits.len; i++)
        *number = *number * 10 + (digits.data[i] - '0');
    *s = rest;
    return true;
}

bool span_take_line(struct span *s, struct span *line)
{
    if (s->len == 0)
        return false;
    *line = span_take_until(s, '\n');
    return true;
}

struct span span_take_until(struct span *s, char delimiter)
{
    const char *found = s->len ? memchr(s->data, delimiter, s->len) : NULL;
    struct span taken = found ? span_between(s->data, found) : *s;
    *s = span_from(*s, taken.len + 1);
    return taken;
}

void span_skip_blank_lines(struct span *s)
{
    struct span rest = *s, line;
    while (span_take_line(&rest, &line) && span_is_blank(line))
        *s = rest;
}

void span_skip_bom(struct span *s)
{
    span_take(s, "\xEF\xBB\xBF");
}
