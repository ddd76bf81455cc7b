/* A thread's conversation as one would read it: each post once, in its latest wording.
 * Results belong to the arena, and borrow from the copies. */
#ifndef GITBOX_TRANSCRIPT_H
#define GITBOX_TRANSCRIPT_H

#include "gitbox/decide/copy.h"
#include "gitbox/work.h"

/* One comment. A review can have several. */
struct remark {
    struct span path; /* of the file that it is on; or empty */
    struct span text;
    uint64_t copy; /* whose text it is, */
    size_t part;   /* and which of that copy's comments */

    const struct passage *passage; /* replies_link() sets these */
    struct remark *reply;          /* the next on the same code; or NULL */
    bool is_reply;
};

struct copy_list {
    const struct copy **items;
    size_t count;
};

struct passage {
    const struct copy *first; /* the earliest copy, for the date, actor, event and post */
    struct copy_list copies;
    time_t date; /* of its latest wording */
    ARRAY_OF(struct remark) remarks;
    bool is_reopening, is_edited, is_removed;
    int earlier_reports; /* of the same robot and kind, which are left out */
};

struct transcript {
    struct passage *items;
    size_t count;
};

/* `copies` are all of a thread's, with their texts. It sorts them by date. */
struct transcript transcript_of(struct arena *arena, struct copies *copies);
void copies_sort_by_date(struct copies *copies);

/* Leave only what came after the user's latest post or `done`; and of a robot's reports only the
 * newest of each kind. */
void transcript_keep_new(struct transcript *all, const struct config *config,
                         const struct thread *thread);
void transcript_drop_earlier_reports(struct arena *arena, struct transcript *all,
                                     const struct config *config);

bool passage_is_report(const struct config *config, const struct passage *passage);

/* As much of its notice as a copy has. */
const struct notice *notice_of_copy(struct arena *arena, const struct copy *copy,
                                    const struct thread *thread);

/* The start of what a passage says, on one line, without quotations and markup. If it mentions
 * `whom`, which may be "", it starts at that line. */
const char *passage_gist(struct arena *arena, const struct passage *passage, const char *whom);

/* replies.c. Reads the session's store, if it has one. Call it outside the ledger's lock. */
void replies_link(struct session *session, struct transcript *transcript);

/* unread.c. Likewise. For each copy, how many of its messages are unread and in sight; NULL if the
 * store cannot tell. */
const int *unread_count(struct session *session, struct arena *arena, const struct copies *copies);

/* comment.c. A text without what the forge hides, such as HTML comments. */
struct span comment_shown(struct arena *arena, struct span text);

/* Without parsing. False means that nothing in it is hidden. */
bool comment_may_hide(struct span text);

/* Print what the forge shows of a text; and of a robot's, its verdict and failures. */
void comment_print(struct arena *arena, struct span text, int indent);
void comment_print_report(struct arena *arena, struct span text, struct stated_vote stated,
                          int indent);

#endif
