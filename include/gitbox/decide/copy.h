/* A copy: one message that carries a notice, as the ledger remembers it. Strings are borrowed and
 * never NULL. Each *_names table spells its enumeration and ends with NULL; the ledger stores those
 * spellings. */
#ifndef GITBOX_COPY_H
#define GITBOX_COPY_H

#include "gitbox/mail/place.h"
#include "gitbox/notice.h"

/* The ground for a verdict: the row of the contract's table that gave it. */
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
    GROUND_UNREADABLE,
    GROUND_DISCARDED,
};
extern const char *const ground_names[];

/* Why a copy need not be seen. */
enum cause {
    CAUSE_NONE,

    /* It has a cover. */
    CAUSE_REPEAT,     /* duplicate, stale or removed */
    CAUSE_SUPERSEDED, /* by an edit */
    CAUSE_OUTRANKED,  /* by a better sender's copy of the same words, or a review with them */
    CAUSE_OUTDATED,   /* by a later comment, under keep = "latest" */

    /* The user wishes it. */
    CAUSE_RULE,
    CAUSE_MUTED,

    CAUSE_FOUND_FOLDED, /* nobody knows */
};
extern const char *const cause_names[];

/* Who put a copy where it is. */
enum placed_by {
    PLACED_BY_NOBODY,   /* it is not stored */
    PLACED_BY_HOST,     /* after `filter`: the place has no key, and perhaps no folder */
    PLACED_BY_DELIVERY, /* we did, in a delivery that may yet be tried again */
    PLACED_BY_US,
    PLACED_BY_READER,  /* who has moved it from where we knew it, so it stays there */
    PLACED_BY_UNKNOWN, /* we first found it there */
};
extern const char *const placed_by_names[];

/* Where a copy is, and what has been done to it. Only ledger_file() writes one down. */
struct filing {
    enum placed_by placed_by;
    struct place place;
    const char *origin; /* the folder that it had before it was folded or moved; or "" */
    enum cause folded;
    bool was_read;       /* before it was folded */
    struct labels given; /* each is given once, so that what the reader removes stays removed */
    bool by_rule;        /* a rule chose the folder in which it is, or was last, shown */
    bool is_undone;      /* the user has taken a step back, which only a full sweep takes again */
};

/* When a text was sent, by two witnesses of which either may be wrong. */
struct dating {
    time_t date;    /* no later than our clocks say that it arrived */
    time_t claimed; /* by the mail itself; or 0 */
};

struct copy {
    uint64_t id;
    int64_t serial; /* rises in the order of arrival */
    enum source source;
    struct thread_key key; /* as in its mail */
    const char *actor, *post, *message_id;
    time_t date;
    struct dating confirmed; /* the latest of any mail that had this text */
    uint64_t text_digest, extras_digest, words_digest;
    size_t words_length;
    struct span public_text, paths; /* recalled only where they are needed */

    enum verdict verdict;
    enum ground ground;
    int revision; /* 0 unless it became its comment's current copy */
    const char *supersedes;
    enum cause
        standing;   /* why `cover` can stand for it; none for a repeat that stands in for that */
    uint64_t cover; /* or 0; it may have a cover of its own */
    const char *tags, *rules;

    struct filing filing;
    enum event event;
    bool is_edit;
    struct report_kind kind;
};

struct copies {
    struct copy *items;
    size_t count;
};

/* That of a copy which is not stored. */
struct filing filing_none(void);
struct filing filing_copy(struct arena *arena, const struct filing *filing);
bool filing_equal(const struct filing *a, const struct filing *b);

/* Whether this cause is the user's, and so can end: `fold`, `mute` or `keep`. */
bool cause_is_wish(enum cause cause);

/* Whether another copy came after this one was accepted, and took its place. */
bool copy_is_displaced(const struct copy *copy);

/* Whether it is a repeat that is shown because its cover was not found. */
bool copy_stands_in(const struct copy *copy);

/* Whether its cover is why it is folded, be that under `keep`. */
bool copy_lies_under_cover(const struct copy *copy);

/* Whether it is folded behind another copy, which no rule and no wish can change. */
bool copy_stays_folded(const struct copy *copy);

/* Whether the rules have nothing more to say about it. */
bool copy_is_settled(const struct copy *copy);

/* Whether one of `others` is shown, and has this copy's Message-ID. */
bool copy_shares_name(const struct copy *copy, const struct copies *others);

/* Sentences for people. */
const char *ground_explain(enum ground ground);
const char *cause_explain(enum cause cause);

/* The value of X-GitBox-Copy. */
const char *copy_name(struct arena *arena, uint64_t id);

#endif
