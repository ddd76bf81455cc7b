/* The copies and threads that are due to be reconciled. Failure and ownership are as in ledger.h.
 */
#ifndef GITBOX_DUE_H
#define GITBOX_DUE_H

#include "gitbox/decide.h"
#include "gitbox/ledger.h"

/* Who is to take it up. Each also takes what is left to those after it. The ledger stores these. */
enum taker { TAKER_NOBODY, TAKER_SWEEP, TAKER_RETIRE, TAKER_DELIVERY };

struct due {
    uint64_t copy;
    time_t since;             /* 0 if the ledger does not have it as due */
    const struct place *twin; /* if it is not about the copy, but about the message there */
    enum reach reach;
    enum taker taker;
    bool follows_others; /* as in a plan; the ledger does not keep this */

    int round; /* reconcile() sets this, and the result */
    enum { DUE_OPEN, DUE_SETTLED, DUE_FOLDED, DUE_NOT_FOUND, DUE_FAILED } result;
};

struct dues {
    struct due *items;
    size_t count;
};

/* Nothing is added for TAKER_NOBODY, here or below. */
void due_add(struct ledger *ledger, uint64_t copy, enum reach reach, enum taker taker);
void due_remove(struct ledger *ledger, uint64_t copy);
struct dues due_list(struct ledger *ledger, struct arena *arena, enum taker taker, int limit);

/* A thread of whose earlier mail the rules may now say something else. */
struct due_thread {
    struct thread_key key;
    int64_t row, times; /* private */
};

struct due_threads {
    struct due_thread *items;
    size_t count;
};

void due_add_thread(struct ledger *ledger, const struct thread_key *key, enum taker taker);
struct due_threads due_list_threads(struct ledger *ledger, struct arena *arena, enum taker taker);

/* It stays if it has been added again since it was listed. */
void due_remove_thread(struct ledger *ledger, const struct due_thread *thread);

#endif
