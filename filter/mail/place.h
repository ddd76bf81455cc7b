/* Where a message lies, and a change to that, in words that fit any kind of mailbox. Strings are
 * borrowed and never NULL. */
#ifndef GITBOX_PLACE_H
#define GITBOX_PLACE_H

#include <time.h>

#include "mail/folder.h"
#include "mail/labels.h"

struct place {
    const char *folder; /* in UTF-8, with "/" between levels; "" if it is not known */
    const char *key;    /* only its store understands it; "" if it is not known */
};

struct places {
    struct place *items;
    size_t count;
};

/* A message as a store has just found it. */
struct found {
    struct place place;
    enum role role; /* of its folder */
    struct labels labels;
    bool untouched; /* nobody has set or cleared a label of it, as far as the store can tell */
    time_t arrival;
    uint64_t size;
    const char *memento; /* what its store needs, beyond labels, to put it back exactly; or "" */
};

/* A move, new labels, or both. */
struct change {
    struct place from;
    const char *to; /* a folder: that of `from` if the message stays */
    struct labels add, remove;
};

struct place place_nowhere(void);
struct place place_copy(struct arena *arena, const struct place *place);
bool place_equal(const struct place *a, const struct place *b);

struct found found_copy(struct arena *arena, const struct found *found);

/* Whether it is marked as deleted, or lies in the trash or junk. */
bool found_is_discarded(const struct found *found);

bool change_moves(const struct change *change);
bool change_is_empty(const struct change *change);

/* What a change leaves of `labels`. The result borrows its keywords. */
struct labels change_labels(struct arena *arena, const struct change *change,
                            const struct labels *labels);

#endif
