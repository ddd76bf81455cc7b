/* Takes a notice through the stages of its plan, fetching what each needs from the ledger and the
 * finder, and writes the result down. The caller owns the ledger's transaction. */
#ifndef GITBOX_PLANNER_H
#define GITBOX_PLANNER_H

#include "finder.h"

enum occasion {
    OCCASION_ARRIVAL, /* it is to be stored; if it has been before, as a twin */
    OCCASION_AFRESH,  /* it is to be stored as if that had never been done */
    OCCASION_REVIEW,  /* it is the ledger's copy, in the mailbox */
    OCCASION_TWIN,    /* it is in the mailbox, beside the ledger's copy */
};

struct request {
    const struct notice *notice;
    const enum match *answers; /* of rules_search() */
    enum occasion occasion;
    struct found found;            /* as for settle() */
    const struct body_print *body; /* of an arrival that may be a retry; or NULL */
    bool refile, only_note;        /* as in struct wanted */
    bool only_rules;               /* stop after plan_rules() */
    const struct table *keepers;   /* the copies known to be under `keep`; NULL if any may be */
};

enum planning {
    PLANNING_DONE,
    PLANNING_UNSURE,  /* done, but the store could not say where the cover is */
    PLANNING_WAITS,   /* not done: call finder_search(), and try again */
    PLANNING_RETRIED, /* only judged: an earlier try of this arrival has stored it */
};

/* If the ledger has failed, the verdict is `new` and only the notice itself is known. */
enum planning planner_plan(struct finder *finder, struct arena *arena, const struct policy *policy,
                           const struct request *request, struct plan *plan);

/* Only asks the finder for the cover that planner_plan() is going to need. */
void planner_ask(struct finder *finder, struct arena *arena, const struct policy *policy,
                 const struct request *request);

/* Only the first stage, for mail that is to be recorded where it is. */
struct plan planner_judge(struct session *session, struct arena *arena, const struct policy *policy,
                          const struct notice *notice);

/* Who is to retire the copies that a plan displaces. */
enum retirer { RETIRER_NOBODY, RETIRER_ANY_DELIVERY, RETIRER_LATER };

/* Writes the plan's copy to the ledger, and covers those that it displaces. The filing of a copy
 * that the ledger has already is written only if the message arrives. Warns of skipped rules. */
void planner_record(struct session *session, struct arena *arena, const struct plan *plan,
                    bool arrives, enum retirer retirer);

#endif
