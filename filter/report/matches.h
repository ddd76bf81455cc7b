/* What each rule matches in a mailbox, for `check --matches`. It belongs to the arena. */
#ifndef GITBOX_MATCHES_H
#define GITBOX_MATCHES_H

#include "report/output.h"

struct matches;
struct matches *matches_begin(struct arena *arena, const struct config *config);

/* A sweep's `on_trial`, with the matches as `context`. */
void matches_add(const struct plan *plan, void *context);

json_t *matches_json(const struct matches *matches);
void matches_print(const struct matches *matches, const char *mailbox);

#endif
