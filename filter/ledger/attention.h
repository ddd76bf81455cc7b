/* What the ledger knows of the reader's attention. Failure and ownership are as in ledger.h. */
#ifndef GITBOX_ATTENTION_H
#define GITBOX_ATTENTION_H

#include "ledger/ledger.h"

struct thread_keys {
    struct thread_key *items;
    size_t count;
};

/* The threads with mail since a time, and the unfinished ones that may wait for a user with these
 * names. Each comes once for each name of its repository. */
struct thread_keys query_active_threads(struct ledger *ledger, struct arena *arena, time_t since,
                                        const struct config *config);

bool query_has_threads(struct ledger *ledger);

/* The `serial` that the next copy will get. */
int64_t ledger_next_serial(struct ledger *ledger);

/* Sets the thread's `done`. */
void ledger_set_done(struct ledger *ledger, const struct thread_key *key, int64_t serial);

#endif
