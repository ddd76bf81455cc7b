/* The conditions and patterns that the reader asks with on the command line. No I/O; results belong
 * to the arena. */
#ifndef GITBOX_QUERY_H
#define GITBOX_QUERY_H

#include "gitbox/rules.h"

/* How much must be read to answer. Each includes those before it. */
enum where_depth { WHERE_THREAD, WHERE_MAILS, WHERE_TEXTS };

struct where {
    struct config config; /* with one rule, and with its own `errors` and `needs` */
    enum where_depth depth;
};

/* Reads a rule's `when`, with or without its braces. `origin` begins each error. */
const struct where *where_parse(struct arena *arena, const struct config *config,
                                const char *origin, const char *text);

/* `situation` needs no `config` or `answers`. */
enum match where_holds(const struct where *where, struct situation situation);

/* A pattern as in a rule, but for much text, and `^` and `$` fit each line. On failure it is NULL,
 * and `*problem` is set. */
const struct pattern *pattern_compile_search(struct arena *arena, const char *source,
                                             const char **problem);

/* For such a pattern. Sets `*offset` to where the first match starts, if there is one. */
enum match pattern_search(const struct pattern *pattern, struct span subject, size_t *offset);

#endif
