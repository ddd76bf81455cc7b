#include "gitbox/base/text.h"

#include <ctype.h>
#include <unistr.h>
#include <uniwidth.h>

enum { REPLACEMENT = 0xFFFD, MAX_DURATION_COUNT = 1000000000 };

static struct span take_character(struct span *text, ucs4_t *character)
{
    size_t len = (size_t)u8_mbtouc(character, (const uint8_t *)text->data, text->len);
    struct span taken = span_head(*text, len);
    *text = span_from(*text, len);
    return taken;
}

/* Controls, and the bidirectional overrides that can make a line read as something else. */
static bool is_unsafe(ucs4_t c)
{
    return c < ' ' || (c >= 0x7F && c <= 0x9F) || (c >= 0x2028 && c <= 0x202E) ||
           (c >= 0x2066 && c <= 0x2069) || c == REPLACEMENT;
}

static int is_plain_ascii(int c)
{
    return c >= ' ' && c < 0x7F;
}

static char *printable(struct arena *arena, struct span bytes, bool keep_layout)
{
    struct buf clean = {.arena = arena};
    buf_reserve(&clean, bytes.len);
    buf_add(&clean, span_take_while(&bytes, is_plain_ascii));
    while (bytes.len) {
        ucs4_t c;
        struct span encoded = take_character(&bytes, &c);
        bool is_layout = c == '\n' || c == '\t';
        if (!is_unsafe(c) || (is_layout && keep_layout))
            buf_add(&clean, encoded);
        else
            buf_add_string(&clean, is_layout || c == '\r' ? " " : "\xEF\xBF\xBD");
    }
    return buf_string(&clean);
}

char *text_line(struct arena *arena, struct span bytes)
{
    return printable(arena, bytes, false);
}

char *text_block(struct arena *arena, struct span bytes)
{
    return printable(arena, bytes, true);
}

bool text_is_line(struct span bytes)
{
    span_take_while(&bytes, is_plain_ascii);
    while (bytes.len) {
        ucs4_t c;
        take_character(&bytes, &c);
        if (is_unsafe(c))
            return false;
    }
    return true;
}

const char *text_file_problem(struct span content)
{
    if (content.len && memchr(content.data, '\0', content.len))
        return "it holds NUL bytes; if it is UTF-16, save it as UTF-8";
    if (span_find(span_trim(span_take_until(&content, '\n')), "\r"))
        return "its lines end in CR alone; save it with LF or CRLF";
    return NULL;
}

char *text_token(struct arena *arena, struct span bytes)
{
    char *token = arena_string(arena, bytes);
    for (size_t i = 0; i < bytes.len; i++)
        if (!isgraph((unsigned char)token[i]))
            token[i] = '_';
    return token;
}

char *text_lower(struct arena *arena, struct span bytes)
{
    char *lower = arena_string(arena, bytes);
    for (size_t i = 0; i < bytes.len; i++)
        lower[i] = (char)tolower((unsigned char)lower[i]);
    return lower;
}

static size_t columns_of(struct span text)
{
    return (size_t)u8_width((const uint8_t *)text.data, text.len, "UTF-8");
}

char *text_fit(struct arena *arena, const char *line, size_t columns)
{
    struct span rest = span_of(line);
    const char *ellipsis = columns_of(rest) > columns && columns > 3 ? "..." : "";
    struct buf fitted = {.arena = arena};
    size_t used = span_of(ellipsis).len;
    while (rest.len) {
        ucs4_t c;
        struct span character = take_character(&rest, &c);
        if (used + columns_of(character) > columns)
            break;
        used += columns_of(character);
        buf_add(&fitted, character);
    }
    return arena_printf(arena, "%s%s%*s", buf_string(&fitted), ellipsis, (int)(columns - used), "");
}

static char *format_time(struct arena *arena, const char *format, const struct tm *parts)
{
    char text[64];
    return arena_string(
        arena,
        (struct span){.data = text, .len = parts ? strftime(text, sizeof text, format, parts) : 0});
}

char *text_time(struct arena *arena, const char *format, time_t when)
{
    return format_time(arena, format, gmtime_r(&when, &(struct tm){0}));
}

char *text_local_time(struct arena *arena, const char *format, time_t when)
{
    return format_time(arena, format, localtime_r(&when, &(struct tm){0}));
}

bool text_date(const char *text, time_t *when)
{
    struct tm parts = {.tm_isdst = -1};
    const char *rest = strptime(text, "%Y-%m-%d", &parts);
    if (rest && (*rest == 'T' || *rest == ' '))
        rest = strptime(rest + 1, "%H:%M", &parts);
    if (rest && *rest == ':')
        rest = strptime(rest, ":%S", &parts);
    bool has_zone = rest && *rest;
    if (has_zone)
        rest = strptime(rest, "%z", &parts);
    if (!rest || *rest || parts.tm_year < 70)
        return false;
    struct tm given = parts;
    *when = has_zone ? timegm(&parts) - given.tm_gmtoff : mktime(&parts);
    return parts.tm_mday == given.tm_mday; /* 30 February would become a day in March */
}

bool text_duration(const char *text, time_t *seconds)
{
    static const struct {
        const char *suffix;
        time_t seconds;
    } units[] = {{.suffix = "s", .seconds = 1},
                 {.suffix = "m", .seconds = 60},
                 {.suffix = "h", .seconds = 3600},
                 {.suffix = "d", .seconds = 86400},
                 {.suffix = "w", .seconds = 604800}};

    struct span rest = span_trim(span_of(text));
    int64_t count;
    if (!span_take_number(&rest, &count) || count > MAX_DURATION_COUNT)
        return false;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (span_is(span_trim(rest), units[i].suffix)) {
            *seconds = (time_t)count * units[i].seconds;
            return true;
        }
    }
    return false;
}
