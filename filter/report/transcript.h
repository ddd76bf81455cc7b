/* A thread's conversation as one would read it: each post once, in its latest wording. No I/O.
 * Results belong to the arena, and borrow from the copies. */
#ifndef GITBOX_TRANSCRIPT_H
#define GITBOX_TRANSCRIPT_H

#include "gitbox/decide/copy.h"
#include "gitbox/rules/config.h"

/* One comment. A review can have several. */
struct remark {
    struct span path; /* of the file that it is on; or empty */
    struct span text;
};

struct passage {
    const struct copy *first; /* the earliest copy, for the date, actor, event and post */
    time_t date;              /* of its latest wording */
    ARRAY_OF(struct remark) remarks;
    bool is_reopening, is_edited, is_removed;
    int earlier_reports; /* of the same robot and kind, which are left out */
};

struct transcript {
    struct passage *items;
    size_t count;
};

/* `copies` are all of a thread's, with their texts. It sorts them by date. */
struct transcript transcript_of(struct arena *arena, const struct config *config,
                                struct copies *copies);

/* The start of what a passage says, on one line, without quotations and markup. If it mentions
 * `whom`, which may be "", it starts at that line. */
const char *passage_gist(struct arena *arena, const struct passage *passage, const char *whom);

#endif
