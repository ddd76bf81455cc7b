/* Bringing a thread's earlier mail in line with what the rules now say of it: a sweep with
 * --refile, of that thread alone. Functions report their own failure. Call them outside a
 * transaction. */
#ifndef GITBOX_REFILE_H
#define GITBOX_REFILE_H

#include "apply.h"

/* Deals with the threads that the ledger has as unsettled. False if work cannot go on. */
bool refile_threads(struct applier *applier);

#endif
