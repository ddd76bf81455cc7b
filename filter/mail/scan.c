#include "gitbox/mail/scan.h"

#include <ctype.h>

struct span scan_before(struct span text, const char *marker)
{
    const char *found = span_find(text, marker);
    return found ? span_between(text.data, found) : text;
}

bool scan_past(struct span *text, const char *marker)
{
    const char *found = span_find(*text, marker);
    if (found)
        *text = span_between(found + strlen(marker), span_end(*text));
    return found;
}

bool scan_past_by(struct span *text, const char *marker, char rare)
{
    size_t len = strlen(marker), offset = (size_t)(strchr(marker, rare) - marker);
    if (text->len < len)
        return false;
    const char *last = span_end(*text) - len; /* where it can start */
    for (const char *at = text->data; at <= last; at++) {
        const char *found = memchr(at + offset, rare, (size_t)(last - at) + 1);
        if (!found)
            break;
        at = found - offset;
        if (*at == *marker && memcmp(at, marker, len) == 0) {
            *text = span_between(at + len, span_end(*text));
            return true;
        }
    }
    return false;
}

/* Nearly every comparison is settled by this. It also holds for some pairs that are no letters. */
static bool may_start(struct span text, const char *prefix)
{
    return text.len && (*text.data | 0x20) == (*prefix | 0x20);
}

bool scan_is_any(struct span word, const char *const *words)
{
    while (*words && !(may_start(word, *words) && span_is_nocase(word, *words)))
        words++;
    return *words;
}

bool scan_starts_any(struct span text, const char *const *prefixes)
{
    while (*prefixes && !(may_start(text, *prefixes) && span_starts_nocase(text, *prefixes)))
        prefixes++;
    return *prefixes;
}

int scan_take_any(struct span *text, const char *const *prefixes)
{
    for (int i = 0; prefixes[i]; i++)
        if (span_take(text, prefixes[i]))
            return i;
    return -1;
}

bool scan_comment(struct span *field, struct span *inside)
{
    span_take_while(field, isspace);
    if (!span_take(field, "("))
        return false;
    size_t len = 0;
    for (size_t depth = 1; len < field->len; len += field->data[len] == '\\' ? 2 : 1) {
        depth += field->data[len] == '(';
        if (field->data[len] == ')' && --depth == 0)
            break;
    }
    *inside = span_head(*field, len);
    *field = span_from(*field, len + 1);
    return true;
}

struct span scan_word(struct span *field)
{
    struct span comment;
    while (scan_comment(field, &comment))
        continue;
    size_t len = 0;
    for (bool is_quoted = false; len < field->len; len++) {
        int c = (unsigned char)field->data[len];
        if (!is_quoted && (c == ';' || c == '(' || isspace(c)))
            break;
        is_quoted ^= c == '"';
        len += is_quoted && c == '\\';
    }
    struct span word = span_head(*field, len ? len : 1);
    *field = span_from(*field, word.len);
    return word;
}
