/* The part of the migration from format 1 that takes time. It is done in slices, each in a
 * transaction of the caller's, and the ledger can be used throughout. Failure and ownership are as
 * in ledger.h. */
#ifndef GITBOX_BACKLOG_H
#define GITBOX_BACKLOG_H

#include "gitbox/ledger.h"

bool backlog_remains(struct ledger *ledger);

/* Does one slice, of some milliseconds. `key_of` makes a Maildir's key from a file's name, and
 * `flags_of` reads its flags. */
void backlog_work_off(struct ledger *ledger,
                      const char *(*key_of)(struct arena *, const char *name),
                      uint64_t (*flags_of)(const char *name));

#endif
