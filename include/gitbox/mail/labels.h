/* A message's flags and keywords. Results belong to the arena and, but for a copy, borrow their
 * keywords. */
#ifndef GITBOX_LABELS_H
#define GITBOX_LABELS_H

#include "gitbox/base/names.h"

/* A flag is the bit of its Maildir letter. The ledger stores these. */
#define LETTER(c) (UINT64_C(1) << ((c) - 'A'))
#define FLAG_FLAGGED LETTER('F')
#define FLAG_ANSWERED LETTER('R')
#define FLAG_SEEN LETTER('S')
#define FLAG_TRASHED LETTER('T')
#define ALL_FLAGS (LETTER('a') - 1)

struct labels {
    uint64_t flags;
    struct names keywords;
};

struct labels labels_copy(struct arena *arena, const struct labels *labels);
struct labels labels_with(struct arena *arena, const struct labels *some,
                          const struct labels *more);
struct labels labels_common(struct arena *arena, const struct labels *some,
                            const struct labels *others);
struct labels labels_without(struct arena *arena, const struct labels *all,
                             const struct labels *some);
bool labels_include(const struct labels *all, const struct labels *some);
bool labels_equal(const struct labels *a, const struct labels *b);
bool labels_are_empty(const struct labels *labels);

/* To and from IMAP's names, for the flags that we act on. A text has spaces between them. */
struct names labels_imap_names(struct arena *arena, const struct labels *labels);
const char *labels_text(struct arena *arena, const struct labels *labels);
struct labels labels_from_text(struct arena *arena, const char *text);

#endif
