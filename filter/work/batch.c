#include "work/bulk.h"

#include "base/patience.h"

/* With the syncs that follow, this keeps a delivery's wait well under a second. */
enum { BATCH_MS = 200 };

bool batch_begin(struct batch *batch)
{
    patience_renew();
    bool ok = ledger_begin(batch->ledger);
    batch->deadline = monotonic_milliseconds() + BATCH_MS;
    return ok;
}

bool batch_is_due(const struct batch *batch)
{
    return monotonic_milliseconds() >= batch->deadline;
}

bool batch_commit(struct batch *batch)
{
    bool was_long = batch_is_due(batch);
    bool ok = ledger_commit(batch->ledger);
    if (was_long)
        patience_yield();
    return ok;
}
