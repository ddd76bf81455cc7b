/* The verdict table of docs/contract.md, as pure functions. A judgement points into the recall
 * that it was made from. */
#ifndef GITBOX_VERDICT_H
#define GITBOX_VERDICT_H

#include "decide/copy.h"
#include "notice/thread.h"

/* What the ledger knows that bears on one notice. */
struct recall {
    const struct copy *seen; /* this very message, or NULL */
    struct copies siblings;  /* of the same post by the same actor, from any sender, oldest first */
    struct copies reports;   /* the actor's conversation comments in the thread that are shown */
    struct thread thread;
};

struct displacement {
    const struct copy *copy;
    enum cause cause;
};

struct judgement {
    enum verdict verdict;
    enum ground ground;
    int revision;
    const struct copy *earlier; /* the copy that it was compared with, or NULL */
    bool confirms;              /* the earlier copy's date moves up to the notice's */
    enum cause standing;
    uint64_t cover;
    ARRAY_OF(struct displacement) displaced;
};

/* A message seen before gets the verdict that it got then. */
struct judgement judge(struct arena *arena, const struct notice *notice,
                       const struct recall *recall);

/* The judgement of a message that arrives again after it was stored. */
struct judgement judge_resent(const struct copy *seen);

/* Adds the effect of keep = "latest". */
void judge_keep_latest(struct arena *arena, const struct notice *notice,
                       const struct recall *recall, struct judgement *judgement);

#endif
