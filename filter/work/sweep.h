/* What the parts of a sweep share. Functions report their own failure. */
#ifndef GITBOX_SWEEP_H
#define GITBOX_SWEEP_H

#include "listing.h"

/* sweep_lock.c. As sweep_lock(), but once, and silent if another sweep is running. */
int sweep_try_lock(struct session *session);

/* Sets what sweep_last_look() tells. */
void sweep_note_look(struct session *session);

/* learning.c. listing_admit(), with the marks read first where that needs them. */
bool learning_admit(struct listing *listing);

/* Learns from all that is new. The caller holds sweep_lock(). */
bool learning_run(struct job *job);

#endif
