/* Finding copies in the mailbox. A message counts as a copy only once it has been read and has
 * turned out to be that notice.
 *
 * Mail is not read under the ledger's lock. So a finder takes questions at any time, answers those
 * that it can, and finds the rest out when finder_search() is called between transactions. */
#ifndef GITBOX_FINDER_H
#define GITBOX_FINDER_H

#include "gitbox/base/table.h"
#include "gitbox/mail/fingerprint.h"
#include "gitbox/store.h"
#include "gitbox/work/session.h"

struct sighting {
    struct found found;
    uint64_t head;          /* a digest of its start, where twins differ by our headers */
    struct body_print body; /* only if it was asked for */
};

struct question {
    uint64_t id; /* 0 to accept any message */
    struct lookup search;
    bool wants_body;

    bool is_answered;
    bool failed; /* the store could not tell */
    ARRAY_OF(struct sighting) sightings;
};

/* When to take the ledger's word for where a copy is. */
enum trust {
    TRUST_NEVER,
    TRUST_FOR_HOST, /* if the host stored it, and it is not found: the host may keep it elsewhere */
    TRUST_ALWAYS,
};

/* Start with the first four fields. Its results belong to its arena. */
struct finder {
    struct session *session;
    struct arena *arena;
    const struct folding *folding;
    enum trust trust;
    bool asks_no_more;  /* a copy that it has not looked for yet counts as not found */
    struct table *ends; /* if set, where chains of covers have led; it may outlast the finder */

    struct table copies; /* private, as is the rest */
    ARRAY_OF(struct question *) waiting;
    struct table own_ends;
};

/* Asks for a message at or near `place`. */
struct question *finder_ask(struct finder *finder, uint64_t id, const struct place *place,
                            const char *message_id);

/* Asks for a copy, wherever it is; or finds the earlier question for it. */
struct question *finder_ask_for_copy(struct finder *finder, const struct copy *copy);

void finder_search(struct finder *finder);

/* Of the messages found for a copy, one that is in sight if there is any; NULL if there is none. */
struct sighting *finder_best(const struct finder *finder, const struct copy *copy,
                             const struct question *lookup);

/* Follows a copy's chain of covers, and says where the last one was found. `*lookup` is NULL if
 * there was no need to look; if it is not answered yet, nor is the question. The cover's copy
 * belongs to `arena`. */
struct cover finder_cover(struct finder *finder, struct arena *arena, const struct copy *copy,
                          const struct question **lookup);

/* Notes that a copy has just been stored, or that a step is going to label it. */
void finder_note_stored(struct finder *finder, uint64_t id, const struct found *found);
void finder_note_step(struct finder *finder, const struct step *step);

#endif
