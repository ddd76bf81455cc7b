/* PCRE2 patterns and globs, with a bound on the work that a match may take. A pattern belongs to
 * the arena that it was compiled in. */
#ifndef GITBOX_PATTERN_H
#define GITBOX_PATTERN_H

#include "gitbox/rules.h"

struct pattern;

/* Ignores case unless the pattern says (?-i). On failure returns NULL and sets `*problem`. */
const struct pattern *pattern_compile(struct arena *arena, const char *source,
                                      const char **problem);

/* `*` stays within a level of a path and `**` crosses levels. Case counts. */
const struct pattern *pattern_compile_glob(struct arena *arena, const char *glob,
                                           const char **problem);

/* The processor time that some matches may take together. Set only `milliseconds`. */
struct allowance {
    int64_t milliseconds;
    int64_t started, used; /* in nanoseconds; little work never starts the clock */
    size_t unclocked_work;
};

/* Gives up once the allowance is spent. `subject` need not be valid UTF-8. */
enum match pattern_match(const struct pattern *pattern, struct span subject,
                         struct allowance *allowance);

/* "Or" and "and", where giving up leaves the answer open. */
enum match match_either(enum match a, enum match b);
enum match match_both(enum match a, enum match b);

#endif
