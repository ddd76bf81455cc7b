/* What the phases of a sweep share. It lists the mailbox and sorts the notices by date (survey.c),
 * ties each to a copy in the ledger, judging those that are unknown (adopt.c), and then settles
 * each with all that is known (review.c). */
#ifndef GITBOX_SURVEY_H
#define GITBOX_SURVEY_H

#include "apply.h"
#include "gitbox/decide/headers.h"
#include "gitbox/work/sweep.h"

/* A message of the mailbox. There is one for each, so it is small. */
struct item {
    struct place place;
    uint64_t id; /* of its notice, once it has been read whole */
    time_t date, arrival;
    uint32_t size;
    enum {
        ITEM_UNREAD,    /* or gone, or deleted */
        ITEM_DONE,      /* there is nothing more to do */
        ITEM_CANDIDATE, /* its header says that it may be a notice */
        ITEM_STRAY,     /* the ledger has its copy elsewhere */
        ITEM_OWN,       /* it is the ledger's copy */
        ITEM_TWIN,      /* it lies beside that */
        ITEM_FAILED,
    } state;
    bool is_hidden; /* it lies in the folded folder, the trash or the junk */
};

struct items {
    struct item **items;
    size_t count;
};

struct folder_cursor {
    const char *folder, *cursor;
};

struct sweep {
    struct session *session;
    const struct sweep_options *options;
    struct summary *summary;
    struct policy policy;
    struct applier applier;

    struct arena arena;
    ARRAY_OF(struct item) all;
    struct items notices; /* the candidates among them, oldest first */
    ARRAY_OF(struct folder_cursor) cursors;
    bool is_incomplete; /* something is left for the next sweep, which must not pass it over */
};

/* A notice that has been read, with all that the later phases need of its message. */
struct letter {
    struct item *item;
    const struct notice *notice;
    struct found found;
    struct headers headers;
};

struct letters {
    struct letter *items;
    size_t count;
};

/* Lists the folders that the options select, and reads the headers. */
bool survey_mailbox(struct sweep *sweep);

void survey_sort(struct sweep *sweep);

/* Reads `items` in batches, outside the ledger's lock, and hands each batch's notices to `handle`
 * in the same order. They belong to the arena that comes with them. Only items for which `wants`
 * says so are read; it is called in a transaction that reads. False once `handle` is. */
struct phase {
    const char *label;
    bool newest_first;
    bool (*wants)(void *context, struct arena *, struct item *);
    bool (*handle)(void *context, struct arena *, const struct letters *);
    void *context;
};
bool survey_read(struct sweep *sweep, const struct phase *phase);

void survey_fail(struct sweep *sweep, struct item *item);

/* Notes how far this sweep has come, for `--new`. */
bool survey_finish(struct sweep *sweep);

bool adopt_notices(struct sweep *sweep);
bool review_notices(struct sweep *sweep);
bool try_notices(struct sweep *sweep);

/* False if reviewing this copy could come to nothing. */
bool review_has_work_for(const struct copy *copy);

bool undo_run(struct sweep *sweep);

#endif
