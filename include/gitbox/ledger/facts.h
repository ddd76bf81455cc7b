/* Threads by their facts. Failure and ownership are as in ledger.h. */
#ifndef GITBOX_FACTS_H
#define GITBOX_FACTS_H

#include "gitbox/ledger/queries.h"

/* The threads that query_active_threads() lacks for the time `before`, and that may yet wait for
 * the user: assigned ones, and finished ones with a question since, and mail since `after`. */
struct thread_keys facts_waiting_threads(struct ledger *ledger, struct arena *arena, time_t after,
                                         time_t before);

#endif
