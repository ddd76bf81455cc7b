/* 64-bit digests (XXH3). The ledger and file names store them, so they must never change. */
#ifndef GITBOX_DIGEST_H
#define GITBOX_DIGEST_H

#include "gitbox/base/span.h"

/* Digests `bytes` after whatever gave `so_far`; start with 0. The result is never 0, which leaves
 * that value to mean "nothing". The boundaries between calls count. */
uint64_t digest_add(uint64_t so_far, struct span bytes);

/* The digest of `bytes`, or 0 if there are none. */
uint64_t digest_of(struct span bytes);

#endif
