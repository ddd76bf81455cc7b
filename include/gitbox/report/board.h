/* The threads sorted by what they want of the reader, for `status` and the digest; docs/status.md
 * has the definitions. A board belongs to the session's arena, and its strings are printable. The
 * caller asks ledger_ok() whether it is complete. */
#ifndef GITBOX_BOARD_H
#define GITBOX_BOARD_H

#include "gitbox/ledger/doubts.h"
#include "gitbox/report/review.h"
#include "gitbox/rules/turn.h"
#include "gitbox/work.h"

enum list { LIST_TURN, LIST_WAITING, LIST_NEW, LIST_FINISHED, LIST_OTHER, LIST_COUNT };

extern const struct list_name {
    const char *key, *title;
} list_names[LIST_COUNT];

struct card {
    struct thread_key key;
    const char *name, *title, *url, *author;
    enum state state;
    time_t date;      /* of what has put it on its list; that is sorted by it, latest first */
    time_t last_post; /* by a person; or 0 */
    int64_t last_serial;
    bool is_muted;
    bool is_unanswered;    /* a new thread in which nobody but its author and robots has written */
    bool mentions_me_late; /* since it was finished */

    struct review_facts review;

    enum reason reason; /* these are for LIST_TURN */
    struct act cause;
    time_t renewed;

    bool is_shown; /* the view sets this, and board_complete() the rest */
    int unread;    /* or -1 if that is not known */
    const char *said;
};

struct cards {
    struct card *items;
    size_t count;
};

struct board {
    struct cards lists[LIST_COUNT];
    struct period period;
    time_t now;
    struct doubted_notices doubted; /* in the period */
};

/* A sentence about those; "" if there are none. */
const char *board_doubts(struct arena *arena, const struct board *board);

/* `repo` is NULL for all. */
struct board board_make(struct session *session, struct period period, const char *repo);

/* Fills in the cards that are shown, from the session's store if it has one. False if it has none,
 * or that has failed. */
bool board_complete(struct session *session, struct board *board);

/* "mention from alice" */
const char *card_reason(struct arena *arena, const struct card *card);

/* Its state and marks, as "merged, mentions you"; or "". */
const char *card_remarks(struct arena *arena, const struct card *card);

/* status.c. Shows one screen of it, or all. Returns as board_complete(), which it calls. */
bool report_status(struct session *session, struct board *board, bool all, bool json);

/* digest.c. A whole message with LF line ends; NULL if there is nothing to tell. */
const char *digest_compose(struct session *session, struct board *board);

#endif
