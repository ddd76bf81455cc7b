/* Retiring a copy: its cover inherits the reader's labels, and then it is folded. That happens only
 * while the cover is in sight, and the copy is where it was put. Each step is safe to repeat.
 * Functions report their own failure, which leaves the retirement pending. */
#ifndef GITBOX_RETIRE_H
#define GITBOX_RETIRE_H

#include "work/pipeline.h"

/* What a cover takes over from a copy with these labels and this standing. */
struct labels retire_bequest(struct arena *arena, const struct labels *labels, enum cause standing);

/* The change that folds a file in `dir`. */
struct change retire_change(struct arena *arena, const struct config *config, const char *dir);

/* Carries out the pending retirements whose files are known by name, and returns how many. The
 * caller holds the ledger's write lock, and has committed what made them pending. */
size_t retire_files(struct session *session);

/* Carries out all pending retirements through doveadm. Takes the ledger's lock only briefly. */
bool retire_hosted(struct session *session);

#endif
