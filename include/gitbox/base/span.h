/* Borrowed bytes. Mail may hold NULs, so it is always a pointer and a length. Nothing here
 * allocates; a result points into its argument. */
#ifndef GITBOX_SPAN_H
#define GITBOX_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct span {
    const char *data;
    size_t len;
};

static inline struct span span_of(const char *string);
static inline struct span span_between(const char *start, const char *end);
static inline const char *span_end(struct span s);

/* The first `count` bytes, and all but those. A count past the end is the end. */
static inline struct span span_head(struct span s, size_t count);
static inline struct span span_from(struct span s, size_t count);

struct span span_trim(struct span s);
struct span span_trim_end(struct span s);
bool span_is_blank(struct span s);

static inline bool span_equal(struct span a, struct span b);
static inline bool span_is(struct span s, const char *string);
bool span_is_nocase(struct span s, const char *string);
static inline bool span_starts(struct span s, const char *prefix);
bool span_starts_nocase(struct span s, const char *prefix);
bool span_has_line(struct span s, const char *wanted);
size_t span_count(struct span s, char byte);

/* The first occurrence of `needle`, or NULL. */
const char *span_find(struct span s, const char *needle);

/* What follows the last `delimiter`; everything if there is none. */
struct span span_after_last(struct span s, char delimiter);
/* The last line that starts with `prefix`, or NULL. */
const char *span_find_last_line(struct span s, const char *prefix);

/* The last line of `s`, whether or not a newline ends it, without trailing white space. */
struct span span_last_line(struct span s);

/* The functions below consume what they recognise, and leave `*s` alone when they return false. */

static inline bool span_take(struct span *s, const char *prefix);
bool span_take_suffix(struct span *s, const char *suffix);

/* Up to 18 decimal digits; more are no number. */
bool span_take_number(struct span *s, int64_t *number);

/* The next line, without its "\n". False at the end. */
bool span_take_line(struct span *s, struct span *line);

/* The bytes before `delimiter`, which is consumed too; everything if there is none. */
struct span span_take_until(struct span *s, char delimiter);

/* The leading bytes that satisfy a predicate in the manner of isalpha(). */
static inline struct span span_take_while(struct span *s, int (*accepts)(int));

void span_skip_blank_lines(struct span *s);

/* Skips the byte order mark that Windows editors put before UTF-8. */
void span_skip_bom(struct span *s);

/* Inline, so that the length of a literal, or a predicate, is known at compile time. */

static inline struct span span_of(const char *string)
{
    return (struct span){.data = string, .len = strlen(string)};
}

static inline struct span span_between(const char *start, const char *end)
{
    return (struct span){.data = start, .len = (size_t)(end - start)};
}

static inline const char *span_end(struct span s)
{
    return s.len ? s.data + s.len : s.data;
}

static inline struct span span_head(struct span s, size_t count)
{
    return (struct span){.data = s.data, .len = count < s.len ? count : s.len};
}

static inline struct span span_from(struct span s, size_t count)
{
    struct span head = span_head(s, count);
    return (struct span){.data = span_end(head), .len = s.len - head.len};
}

static inline bool span_equal(struct span a, struct span b)
{
    return a.len == b.len && (a.len == 0 || memcmp(a.data, b.data, a.len) == 0);
}

static inline bool span_is(struct span s, const char *string)
{
    return span_equal(s, span_of(string));
}

static inline bool span_starts(struct span s, const char *prefix)
{
    return span_is(span_head(s, strlen(prefix)), prefix);
}

static inline bool span_take(struct span *s, const char *prefix)
{
    if (!span_starts(*s, prefix))
        return false;
    *s = span_from(*s, strlen(prefix));
    return true;
}

static inline struct span span_take_while(struct span *s, int (*accepts)(int))
{
    size_t len = 0;
    while (len < s->len && accepts((unsigned char)s->data[len]))
        len++;
    struct span taken = span_head(*s, len);
    *s = span_from(*s, len);
    return taken;
}

#endif
