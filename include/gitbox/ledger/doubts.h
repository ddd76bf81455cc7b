/* How each repository's mail comes, and the notices that are not believed. Failure and ownership
 * are as in ledger.h. */
#ifndef GITBOX_DOUBTS_H
#define GITBOX_DOUBTS_H

#include "gitbox/decide/doubt.h"
#include "gitbox/ledger.h"

struct route_history doubts_history(struct ledger *ledger, const char *repo);
void doubts_set_history(struct ledger *ledger, const char *repo,
                        const struct route_history *history);

/* Why this notice was doubted or withdrawn, if it was. */
enum doubt_cause doubts_cause(struct ledger *ledger, uint64_t id);

/* `date` is when it arrived. One that the reader has thrown away is no longer counted. */
void doubts_add(struct ledger *ledger, uint64_t id, enum doubt_cause cause, time_t date,
                bool is_discarded);
void doubts_remove(struct ledger *ledger, uint64_t id);

struct doubted_notices {
    struct doubted_notice {
        time_t date;
        enum doubt_cause cause;
    } * items;
    size_t count;
};

/* Latest first. */
struct doubted_notices doubts_list(struct ledger *ledger, struct arena *arena, time_t since);

#endif
