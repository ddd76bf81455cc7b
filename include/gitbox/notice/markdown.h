/* Text as a forge shows it. The parser is slow on deeply nested input, so it gets only so much of
 * a text, and leaves the rest as it is. Results belong to the arena. */
#ifndef GITBOX_MARKDOWN_H
#define GITBOX_MARKDOWN_H

#include "gitbox/base/arena.h"

/* What the parser may be given, counted in lines and characters of markup. */
enum { MARKDOWN_ALLOWANCE = 6000 };

enum line_kind { LINE_PROSE, LINE_CODE, LINE_HIDDEN };

struct markdown_line {
    struct span text;
    enum line_kind kind;
};

struct markdown {
    struct span prose; /* the writer's own words, without markup; each piece of code is a "`" */
    struct span shown; /* the same, but with the code */
    struct span quote; /* the words of the quotations */
    ARRAY_OF(struct markdown_line) lines; /* those that were parsed */
    struct span rest;                     /* what was not, which is in none of the above */
};

/* Takes what it uses from `*allowance`, which the texts of one mail should share. */
struct markdown markdown_read(struct arena *arena, struct span text, size_t *allowance);

#endif
