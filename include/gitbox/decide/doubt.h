/* Whether to believe a notice: has it come the way that its repository's mail comes? No I/O.
 * Results belong to the arena. */
#ifndef GITBOX_DOUBT_H
#define GITBOX_DOUBT_H

#include "gitbox/mail/route.h"
#include "gitbox/notice.h"
#include "gitbox/rules/config.h"

/* The first three are those of `enum sign`. The ledger and our header store their names. */
enum doubt_cause {
    DOUBT_NONE,
    DOUBT_AUTHENTICATION,
    DOUBT_RELAY,
    DOUBT_ENVELOPE,
    DOUBT_FROM, /* it had to be recovered from another field */
    DOUBT_JUNK, /* the reader has withdrawn it */
};
extern const char *const doubt_names[];

/* How a repository's believed notices have come. No count goes past ten. */
struct route_history {
    int notices;
    int agreeing[DOUBT_JUNK]; /* by cause: how many of the latest have agreed, in a row */
    time_t date;              /* of the latest */
};

struct doubt {
    enum doubt_cause cause;
    enum doubt_cause before;      /* as the ledger has it; the caller's to set */
    const char *domain;           /* to add to `forwarders` if the mail is real; or "" */
    struct route_history history; /* as it is to be, with this notice if that is believed */
    bool changes_history;         /* by more than a day's date, which need not be exact */
};

/* Whether notices of this sender can be doubted at all. */
bool doubt_applies_to(const struct notice *notice);

/* `before` is why this very notice was doubted, if it was: then that sign must have come to agree.
 */
struct doubt doubt_judge(struct arena *arena, const struct config *config,
                         const struct notice *notice, const struct route *route,
                         const struct route_history *history, enum doubt_cause before);

/* A history without a withdrawn notice. One among a repository's first few may be all that has kept
 * a sign from being established. */
struct route_history doubt_withdraw(struct route_history history);

/* A sentence for people. */
const char *doubt_explain(struct arena *arena, const struct doubt *doubt);

#endif
