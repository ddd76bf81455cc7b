/* The rows of a thread, for the ledger's other files. */
#ifndef GITBOX_LEDGER_THREADS_H
#define GITBOX_LEDGER_THREADS_H

#include "ledger/sql.h"

struct thread_rows {
    struct thread thread;  /* all of them, merged */
    ARRAY_OF(int64_t) ids; /* one for each name under which mail has come */
};

struct thread_rows threads_find(struct ledger *ledger, struct arena *arena,
                                const struct thread_key *key, unsigned wanted);

/* Returns the row of the notice's thread, which is made if need be. */
int64_t threads_record(struct ledger *ledger, const struct notice *notice, bool learn);

#endif
