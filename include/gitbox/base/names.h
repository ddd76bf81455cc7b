/* Lists of names. A list borrows its strings. Names compare without ASCII case. */
#ifndef GITBOX_NAMES_H
#define GITBOX_NAMES_H

#include "gitbox/base/arena.h"

struct names {
    const char **items;
    size_t count;
};

void names_add(struct arena *arena, struct names *names, const char *name);
void names_add_once(struct arena *arena, struct names *names, const char *name);
void names_add_all(struct arena *arena, struct names *names, const struct names *more);
bool names_has(const struct names *names, const char *name);
void names_sort(struct names *names); /* by their bytes */
char *names_join(struct arena *arena, const struct names *names, const char *separator);

/* The trimmed, non-empty pieces of `text`. */
struct names names_split(struct arena *arena, const char *text, char separator);

/* A view of a NULL-terminated table, such as the spellings of an enumeration. */
struct names names_of(const char *const *table);

/* The position of `name` in a NULL-terminated table, or -1. */
int name_index(const char *const *table, const char *name);

/* The candidate with the smallest edit distance to `name`. There must be one. */
const char *name_nearest(const struct names *candidates, const char *name);

/* The same, but NULL unless it is near enough for `name` to be a slip of the fingers. */
const char *name_near(const struct names *candidates, const char *name);

/* Whether `name` fits `pattern`, in which only `*` is special. */
bool name_matches(const char *pattern, const char *name);

#endif
