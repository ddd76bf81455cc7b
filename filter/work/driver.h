/* The one loop behind admit(), reconcile() and a forecast. It plans for one message after another
 * under the ledger's lock. When a plan has to wait for the finder, it lets the lock go, asks for
 * all that the remaining messages are likely to need, searches, and goes on. In the end it takes
 * the steps that have been planned. Functions report their own failure. */
#ifndef GITBOX_DRIVER_H
#define GITBOX_DRIVER_H

#include "finder.h"

struct driver {
    struct job *job;
    struct arena *arena; /* of the batch */
    struct finder finder;
    struct steps steps;

    /* Plans for a message and, unless the driver `only_asks`, acts on that. False if it has to
     * wait. What it allocates in `scratch` lasts for the call. */
    bool (*take)(struct driver *, struct arena *scratch, struct message *);

    /* If set, called before each commit. False rolls the turn back, to be tried again. */
    bool (*end_turn)(struct driver *, const struct messages *taken);

    bool only_reads; /* it takes no lock, and nothing is recorded */
    bool only_asks;  /* set by the driver */
    bool gives_up;   /* set by `take` */
    void *context;
};

/* Gives it its finder. The driver must stay where it is from then on. */
void driver_begin(struct driver *driver);

/* False if work cannot go on. Call it outside a transaction. */
bool driver_run(struct driver *driver, const struct messages *messages);

/* planner.c: the stages of decide.h, with what each needs fetched from the ledger and the finder.
 * Those that return bool say false if they have to wait. */

/* It may give the message's notice another key. */
struct recall planner_recall(struct driver *driver, struct arena *arena, struct message *message,
                             bool for_rules);

/* Sets the message's `doubt`, and returns whether there is none. It may renew `*recall`. */
bool planner_believes(struct driver *driver, struct arena *arena, struct message *message,
                      struct recall *recall);

/* A `cover` without a copy is filled in. `message->state` becomes MESSAGE_FAILED for stored mail
 * whose cover the store could not look for. */
bool planner_rules(struct driver *driver, struct arena *arena, struct message *message,
                   struct plan *plan, struct cover *cover);
bool planner_settle(struct driver *driver, struct arena *arena, struct message *message,
                    struct plan *plan, struct cover *cover);

/* All stages, for a message that arrives. The plan is only judged if the message turns out to be
 * there already, and not made at all if it is doubted. If the ledger has failed, the verdict is
 * `new` and only the notice itself is known. */
bool planner_plan_arrival(struct driver *driver, struct arena *arena, struct message *message,
                          struct plan *plan, struct cover *cover);

/* record.c: writing it down, within the driver's transaction. */

/* How the repository's mail has come, as far as this job knows. */
struct route_history record_route_of(struct job *job, const struct notice *notice);

/* Takes a notice that was believed out of that. */
void record_withdrawal(struct job *job, const struct notice *notice);

/* What follows from believing a message that the ledger did not have, or from doubting it. */
void record_doubt(struct job *job, const struct message *message);

/* Writes the plan's copy, and covers those that it displaces. Of a copy that the ledger has
 * already, it leaves the filing. Warns of skipped rules. */
void record_plan(struct job *job, const struct plan *plan);

/* Both, for a message that is admitted and believed. */
void record_message(struct job *job, const struct message *message, const struct plan *plan);

/* adopt.c: a driver's `take` for a message that has been found in the mailbox. */
bool adopt_message(struct driver *driver, struct arena *arena, struct message *message);

#endif
