/* A copy: one message that carries a notice, as the ledger remembers it. Strings are borrowed and
 * never NULL, but for `dir`. Each *_names table spells its enumeration and ends with NULL; the
 * ledger stores those spellings. */
#ifndef GITBOX_COPY_H
#define GITBOX_COPY_H

#include "notice/notice.h"

enum verdict { VERDICT_NEW, VERDICT_REVISED, VERDICT_DUPLICATE, VERDICT_STALE, VERDICT_REMOVED };
extern const char *const verdict_names[];

/* The row of the verdict table that decided. */
enum ground {
    GROUND_RESENT,
    GROUND_REMOVAL,
    GROUND_NO_ID,
    GROUND_UNKNOWN_COMMENT,
    GROUND_SAME_TEXT,
    GROUND_NO_TEXT,
    GROUND_OLDER,
    GROUND_HAS_EXTRAS,
    GROUND_CHANGED,
    GROUND_OTHER_SENDER,
    GROUND_NO_LEDGER,
};
extern const char *const ground_names[];

/* Why a copy need not be seen. The first five can be its standing among the other copies; any of
 * them can be the reason that it was folded. */
enum cause {
    CAUSE_NONE,
    CAUSE_REPEAT,     /* duplicate, stale or removed */
    CAUSE_SUPERSEDED, /* by an edit */
    CAUSE_OUTRANKED,  /* by a better sender's copy of the same words */
    CAUSE_OUTDATED,   /* by a later comment, under keep = "latest" */
    CAUSE_RULE,
    CAUSE_MUTED,
    CAUSE_FOUND_FOLDED, /* a sweep found it in the folded folder */
};
extern const char *const cause_names[];

struct copy {
    uint64_t id;
    enum source source;
    const char *post, *message_id;
    time_t date;
    time_t confirmed; /* the latest date of any mail that had this text */
    uint64_t text_digest, extras_digest, words_digest;
    size_t words_length;
    struct span public_text; /* recalled only where a verdict needs it */

    enum verdict verdict;
    enum ground ground;
    int revision; /* 0 unless it became its comment's current copy */
    const char *supersedes;
    enum cause standing;
    uint64_t cover; /* the copy that is shown in its place, or 0 */

    enum cause folded;
    const char *folder; /* as the host spells it, or "" if that is not known */
    const char *dir;    /* under the Maildir, or NULL if the host chose */
    const char *base;   /* "" if the host named the file */
    uint64_t letters;   /* the Maildir letters that we gave it */
    const char *tags, *rules;
    bool finished; /* it is on disk, and nothing is left for a retry to do */
};

struct copies {
    struct copy *items;
    size_t count;
};

bool verdict_is_repeat(enum verdict verdict);

/* Whether another copy came after this one was accepted, and took its place. */
bool copy_is_displaced(const struct copy *copy);

/* Sentences for people. */
const char *ground_explain(enum ground ground);
const char *cause_explain(enum cause cause);

/* The value of X-GitBox-Copy. */
const char *copy_name(struct arena *arena, uint64_t id);

#endif
