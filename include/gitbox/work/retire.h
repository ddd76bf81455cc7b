/* Retiring copies that others have displaced. Each step is safe to repeat, and a failure leaves the
 * retirement pending. Functions report their own failure. Call them outside a transaction. */
#ifndef GITBOX_RETIRE_H
#define GITBOX_RETIRE_H

#include "gitbox/work/session.h"

struct applier;

/* Carries out the pending retirements: all, or only those that are left to any delivery. False if
 * work cannot go on. */
bool retire_pending(struct applier *applier, bool only_for_delivery);

/* The command `retire`, for mail that a host has stored. False if anything failed. */
bool retire_for_host(struct session *session);

#endif
