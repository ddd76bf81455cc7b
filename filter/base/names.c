#include "gitbox/base/names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

enum { MAX_COMPARED = 32 }; /* longer than any name that could be suggested */

void names_add(struct arena *arena, struct names *names, const char *name)
{
    *ARRAY_PUSH(arena, names) = name;
}

void names_add_once(struct arena *arena, struct names *names, const char *name)
{
    if (!names_has(names, name))
        names_add(arena, names, name);
}

void names_add_all(struct arena *arena, struct names *names, const struct names *more)
{
    ARRAY_EACH (name, more)
        names_add_once(arena, names, *name);
}

bool names_has(const struct names *names, const char *name)
{
    ARRAY_EACH (item, names)
        if (strcasecmp(*item, name) == 0)
            return true;
    return false;
}

static int by_bytes(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void names_sort(struct names *names)
{
    if (names->count)
        qsort(names->items, names->count, sizeof *names->items, by_bytes);
}

char *names_join(struct arena *arena, const struct names *names, const char *separator)
{
    struct buf joined = {.arena = arena};
    for (size_t i = 0; i < names->count; i++) {
        buf_add_string(&joined, i ? separator : "");
        buf_add_string(&joined, names->items[i]);
    }
    return buf_string(&joined);
}

struct names names_split(struct arena *arena, const char *text, char separator)
{
    struct names names = {0};
    for (struct span rest = span_of(text); rest.len;) {
        struct span piece = span_trim(span_take_until(&rest, separator));
        if (piece.len)
            names_add(arena, &names, arena_string(arena, piece));
    }
    return names;
}

struct names names_of(const char *const *table)
{
    struct names names = {.items = (const char **)table, .count = 0};
    while (table[names.count])
        names.count++;
    return names;
}

int name_index(const char *const *table, const char *name)
{
    for (int i = 0; table[i]; i++)
        if (strcasecmp(table[i], name) == 0)
            return i;
    return -1;
}

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions and deletions only: a swap of two letters then costs no more than one wrong letter. */
static size_t edit_distance(struct span a, struct span b)
{
    size_t row[MAX_COMPARED + 1];
    for (size_t j = 0; j <= b.len; j++)
        row[j] = j;
    for (size_t i = 1; i <= a.len; i++) {
        size_t diagonal = row[0];
        row[0] = i;
        for (size_t j = 1; j <= b.len; j++) {
            size_t above = row[j];
            bool same = same_letter(a.data[i - 1], b.data[j - 1]);
            row[j] = same ? diagonal : MIN(above, row[j - 1]) + 1;
            diagonal = above;
        }
    }
    return row[b.len];
}

const char *name_nearest(const struct names *candidates, const char *name)
{
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    ARRAY_EACH (candidate, candidates) {
        size_t distance = edit_distance(span_head(span_of(name), MAX_COMPARED),
                                        span_head(span_of(*candidate), MAX_COMPARED));
        if (distance < least) {
            least = distance;
            nearest = *candidate;
        }
    }
    return nearest;
}

const char *name_near(const struct names *candidates, const char *name)
{
    const char *nearest = name_nearest(candidates, name);
    struct span a = span_head(span_of(name), MAX_COMPARED);
    struct span b = span_head(span_of(nearest ? nearest : ""), MAX_COMPARED);
    return edit_distance(a, b) * 3 < a.len + b.len ? nearest : NULL;
}

bool name_matches(const char *pattern, const char *name)
{
    const char *after_star = NULL, *retry = NULL;
    while (*name) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = name;
        } else if (same_letter(*pattern, *name)) {
            pattern++;
            name++;
        } else if (after_star) {
            pattern = after_star;
            name = ++retry;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}
