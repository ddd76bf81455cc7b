/* Searching in text, for the parsers of mail and of notices. As in span.h, nothing allocates. */
#ifndef GITBOX_SCAN_H
#define GITBOX_SCAN_H

#include <ctype.h>

#include "gitbox/base/span.h"

/* What comes before the first `marker`; everything if there is none. */
struct span scan_before(struct span text, const char *marker);

/* Consumes all up to the end of the first `marker`. False, and consumes nothing, if there is none.
 */
bool scan_past(struct span *text, const char *marker);

/* The same, for a search that all text must go through. It looks for `rare`, a byte of the marker
 * that is rare in text, which is several times quicker than to look for a short string. */
bool scan_past_by(struct span *text, const char *marker, char rare);

/* Whether `word` is in a NULL-terminated table, which has no "", without regard to case. */
bool scan_is_any(struct span word, const char *const *words);

/* Whether `text` starts with an entry of such a table, without regard to case. */
bool scan_starts_any(struct span text, const char *const *prefixes);

/* Takes the first entry of such a table that `*text` starts with, in that case. Returns its
 * position, or -1. */
int scan_take_any(struct span *text, const char *const *prefixes);

/* For a structured field. Takes white space and one comment, of which `*inside` is the text. */
bool scan_comment(struct span *field, struct span *inside);

/* Takes white space, comments, and then a ";" or a word, with any quoted strings in it. The result
 * is empty only at the end. */
struct span scan_word(struct span *field);

/* Whether `text` is not empty, and has only bytes that satisfy a predicate such as isalpha(). */
static inline bool scan_is_all(struct span text, int (*accepts)(int))
{
    return span_take_while(&text, accepts).len && !text.len;
}

/* Predicates for that. A word is a login, a charset or base64url; a name may have dots too. */
static inline int scan_is_word_byte(int c)
{
    return isalnum(c) || c == '-' || c == '_';
}

static inline int scan_is_host_byte(int c)
{
    return isalnum(c) || c == '-' || c == '.';
}

static inline int scan_is_name_byte(int c)
{
    return scan_is_word_byte(c) || c == '.';
}

#endif
