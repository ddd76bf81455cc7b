/* The verdict table of docs/contract.md, as pure functions. A judgement points into the copies that
 * it was made from. */
#ifndef GITBOX_VERDICT_H
#define GITBOX_VERDICT_H

#include "gitbox/decide/copy.h"
#include "gitbox/notice/thread.h"

/* What the ledger knows that bears on one notice. */
struct recall {
    const struct copy *seen; /* this very message, or NULL */
    /* Of the same post by the same actor, from any sender, oldest first. `seen` may be among them.
     */
    struct copies siblings;
    struct thread thread;
    /* If it has `twice_for`: for a comment the actor's uncovered reviews of that moment, and for a
     * review the comments. */
    struct copies beside;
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

/* A message seen before gets the verdict that it got then, but may displace more than it did. */
struct judgement judge(struct arena *arena, const struct notice *notice,
                       const struct recall *recall);

/* The judgement of a twin: a second message that is the same copy as `seen`. */
struct judgement judge_twin(const struct copy *seen);

/* What the ledger has for `recall->seen`. It displaces nothing, and needs no text. */
struct judgement judge_as_recorded(const struct notice *notice, const struct recall *recall);

/* Whether a later mail has restored this copy's wording, and is folded for no known cause. Judged
 * in another order it was a duplicate, and now this copy is all that shows the latest text. */
bool judge_is_restored(const struct copy *copy, const struct copies *siblings);

#endif
