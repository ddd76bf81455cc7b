/* Where a message lies, and a change to that, in words that fit any kind of mailbox. Strings are
 * borrowed and never NULL. */
#ifndef GITBOX_PLACE_H
#define GITBOX_PLACE_H

#include <time.h>

#include "gitbox/mail/folder.h"
#include "gitbox/mail/labels.h"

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
    const char *undo_data; /* what its store needs, beyond labels, to put it back exactly; or "" */
};

/* The zero value is a failure, so that what a store never got to counts as one. */
enum result { RESULT_FAILED, RESULT_DONE, RESULT_GONE };

/* What a store is to do to a message: a move, new labels, or both. Start with change_none(). */
struct change {
    struct place from;
    const char *to; /* a folder: that of `from` if the message stays */
    struct labels add, remove;
    const char *message_id; /* or "": to check a key by, and to find the message after a move */

    /* An earlier try may have left the message in both folders, or moved but not labelled. If
     * `arrived` is not "", it is that message's key in the folder `to`. */
    const char *arrived;

    /* For the reverse of a change that was made at `since`, in nanoseconds: the undo data from
     * before that change. Otherwise "" and 0; a store that learns only while making the change what
     * its reverse will need puts a lasting string in `undo_data`. */
    const char *undo_data;
    int64_t since;

    enum result result; /* set by the store, as is the next */
    struct place place; /* once it is done: where the message is now; its key may be "" */
};

struct place place_nowhere(void);
struct place place_copy(struct arena *arena, const struct place *place);
bool place_equal(const struct place *a, const struct place *b);

struct found found_copy(struct arena *arena, const struct found *found);

/* Whether it is marked as deleted, or lies in the trash or junk. */
bool found_is_discarded(const struct found *found);

struct change change_none(struct place at, const char *message_id);
bool change_moves(const struct change *change);
bool change_is_empty(const struct change *change);

/* What a change leaves of `labels`. The result borrows its keywords. */
struct labels change_labels(struct arena *arena, const struct change *change,
                            const struct labels *labels);

#endif
