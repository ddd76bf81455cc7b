/* What the parts of a sweep share. A sweep lists the Maildir (survey.c), judges the notices that
 * the ledger lacks (sweep.c), decides what becomes of each (tidy.c), and makes the moves in
 * journalled batches (mover.c). */
#ifndef GITBOX_SWEEP_H
#define GITBOX_SWEEP_H

#include "ledger/journal.h"
#include "work/bulk.h"

/* A file of the Maildir. */
struct item {
    struct mailfile file; /* where it is */
    const char *base;
    const char *first_dir; /* where the sweep found it */
    const char *dir;       /* where it will be once the planned moves are made */
    uint64_t id;           /* of its notice; 0 for ordinary mail, and until it is read */
    time_t date;
    int64_t mtime;
    struct item *original; /* the ledger's file of the same message, if this is another */
    bool in_scope;
    bool examined;
    bool at_home; /* it is the ledger's copy, and the reader has not moved it */
};

struct items {
    struct item **items;
    size_t count;
};

struct planned {
    struct move move;
    struct item *item; /* NULL for a move that an earlier sweep left unfinished */
    bool made;
};

struct sweep {
    struct session *session;
    const struct sweep_options *options;
    struct summary *summary;
    struct arena arena;
    ARRAY_OF(struct item) files; /* all of the Maildir's, by base */

    struct batch batch;
    struct arena batch_arena;
    ARRAY_OF(struct planned) planned;
};

/* Lists all folders, and marks the files that the options select. */
bool survey_list(struct sweep *sweep);

/* The file with this base, in `dir` if there are several; or NULL. */
struct item *survey_find(const struct sweep *sweep, const char *base, const char *dir);

/* The file of a recorded copy, wherever it is now; or NULL. */
struct item *survey_find_copy(const struct sweep *sweep, const struct copy *copy);

/* Reads a file, and notes its id and date. NULL for ordinary mail and for a file that is gone or
 * unreadable; only the last is a failure, which is reported and counted. */
const struct notice *survey_read(struct arena *arena, struct sweep *sweep, struct item *item);

/* The key under which the journal remembers having seen a file. */
uint64_t survey_key(const struct item *item);

/* Applies the rules to a copy that stands for itself. */
void tidy_shown(struct arena *arena, struct sweep *sweep, struct item *item);

/* Folds a copy for which another stands, if that one is in sight. */
void tidy_covered(struct arena *arena, struct sweep *sweep, struct item *item);

struct intent {
    const char *action, *why, *thread;
    struct change change;
    struct folder folder; /* of `change.to_dir` */
    enum cause folded;
};

/* Plans a move, and notes its result in `copy` (which may be NULL) and in the ledger. A move that
 * would change nothing is left out. */
void mover_plan(struct arena *arena, struct sweep *sweep, struct item *item, struct copy *copy,
                const struct intent *intent);

/* Commits the batch, and then makes its moves. */
bool mover_end_batch(struct sweep *sweep);

/* Makes the moves that an earlier sweep had planned when it died. */
bool mover_finish_earlier(struct sweep *sweep);

/* Puts a copy's record back as it was before a move. */
void mover_forget(struct arena *arena, struct session *session, const struct move *move);

#endif
