/* Finding copies in the mailbox. A message counts as a copy only once it has been read and has
 * turned out to be that notice.
 *
 * Mail is not read under the ledger's lock. So a finder takes lookups at any time, answers those
 * that it can, and finds the rest out when finder_search() is called between transactions. */
#ifndef GITBOX_FINDER_H
#define GITBOX_FINDER_H

#include "job.h"

struct copy_lookup {
    uint64_t id; /* 0 to accept any message */
    struct lookup lookup;
    bool is_at_own_place; /* that is where the ledger has the copy */
    bool wants_notice, wants_body;

    bool is_answered;
    bool failed; /* the store could not tell */
    struct messages found;
};

/* Start with the first two fields. Its results belong to its arena. */
struct finder {
    struct job *job;
    struct arena *arena;
    bool asks_no_more;  /* a copy that it has not looked for yet counts as not found */
    struct table *ends; /* if set, where chains of covers have led; it may outlast the finder */

    struct table copies; /* private, as is the rest */
    ARRAY_OF(struct copy_lookup *) waiting;
    struct table own_ends, folds;
};

/* Asks for a message at or near `place`. */
struct copy_lookup *finder_ask(struct finder *finder, uint64_t id, const struct place *place,
                               const char *message_id);

/* How far to look: under its key alone, in its folder if that is known, or in all folders. */
enum scope { SCOPE_KEY, SCOPE_FOLDER, SCOPE_MAILBOX, SCOPE_COUNT };

/* Asks for a copy, or finds the earlier lookup for it. */
struct copy_lookup *finder_ask_for_copy(struct finder *finder, const struct copy *copy,
                                        enum scope scope);

void finder_search(struct finder *finder);

/* Of the messages found for a copy, one that is in sight if there is any; NULL if there is none. */
struct message *finder_best(const struct finder *finder, const struct copy *copy,
                            const struct copy_lookup *lookup);

/* The end of a copy's chain of covers, in `arena`; or NULL. */
const struct copy *finder_cover(struct finder *finder, struct arena *arena,
                                const struct copy *copy);

/* Notes that a copy has just been stored or found, or that a step is going to label it. The finder
 * borrows the message's notice. */
void finder_note_copy(struct finder *finder, const struct message *message,
                      const struct found *found);
void finder_note_step(struct finder *finder, const struct step *step);

/* Marks those copies as folded that a noted step is going to fold by the user's wish. */
void finder_foresee_folds(const struct finder *finder, struct copies *copies);

#endif
