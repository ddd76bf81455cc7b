/* A message's flags and keywords. Results belong to the arena, and borrow their keywords. */
#ifndef GITBOX_LABELS_H
#define GITBOX_LABELS_H

#include "base/names.h"

/* The letters of a Maildir file name as a set: A to Z are flags, a to z the folder's keywords. */
#define LETTER(c) (UINT64_C(1) << ((c) - 'A'))
#define FLAG_FLAGGED LETTER('F')
#define FLAG_ANSWERED LETTER('R')
#define FLAG_SEEN LETTER('S')
#define FLAG_TRASHED LETTER('T')
#define ALL_FLAGS (LETTER('a') - 1)

/* Unlike letters, these mean the same in every folder. */
struct labels {
    uint64_t flags;
    struct names keywords;
};

struct labels labels_without(struct arena *arena, const struct labels *all,
                             const struct labels *some);
bool labels_include(struct arena *arena, const struct labels *all, const struct labels *some);

/* To and from IMAP's names, for the flags that we act on. */
struct names flags_imap_names(struct arena *arena, uint64_t flags);
struct names labels_imap_names(struct arena *arena, const struct labels *labels);
struct labels labels_from_imap(struct arena *arena, const struct names *names);

#endif
