/* What to make of a message that turns up in the mailbox. No I/O. Results belong to the arena, and
 * borrow from the arguments. */
#ifndef GITBOX_FINDING_H
#define GITBOX_FINDING_H

#include "gitbox/decide/headers.h"

/* Whether it is deleted, or lies in the trash, the junk or the folded folder. */
bool finding_is_put_away(const struct policy *policy, const struct found *found);

/* What a message is to the ledger's copy of its notice. */
enum relation {
    RELATION_COPY,
    RELATION_SUCCESSOR, /* it becomes the copy, since the recorded message is out of sight */
    RELATION_TWIN,
    RELATION_OTHER, /* the reader's own copying, or a twin that is out of sight already */
    RELATION_WITHDRAWN,
};

/* `copy` is NULL if the ledger has none. `recorded` is the message at its place, if there is one
 * and that is not the place of `found`. */
enum relation finding_relation(struct arena *arena, const struct policy *policy,
                               const struct copy *copy, const struct found *found,
                               const struct found *recorded);

/* Whether the copy was known only from the trash, and is now to be judged afresh. */
bool finding_revives(const struct copy *copy, const struct found *found);

/* The filing of a copy that turns up at `found`: one that the ledger lacks, that the host has
 * stored, or that is no longer where it was. */
struct filing finding_filing(struct arena *arena, const struct policy *policy,
                             const struct filing *was, const struct found *found,
                             const struct headers *headers);

/* Whether `filter` has to take the ledger's word for a copy that it has not found, since the host
 * may keep its mail where we cannot see it; and the message as the ledger has it. */
bool finding_must_assume(const struct copy *copy, bool sees_mailbox, bool sees_hosts_mail);
struct found finding_as_recorded(const struct config *config, const struct filing *filing);

/* What an arrival is if the ledger has its copy: the only message of it, a retry that has stored it
 * already, or a twin. `stored` is where that copy was found, or NULL. */
enum arrival { ARRIVAL_FIRST, ARRIVAL_RETRY, ARRIVAL_TWIN };
enum arrival finding_arrival(const struct copy *copy, const struct found *stored, bool same_body);

#endif
