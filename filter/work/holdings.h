/* The messages that a Maildir holds, known by their content, whoever stored them and wherever they
 * have been moved. This is how an import stores nothing twice. */
#ifndef GITBOX_HOLDINGS_H
#define GITBOX_HOLDINGS_H

#include "store/maildir/maildir.h"

/* It ignores what hosts change: added headers, line ends, and blank lines at the end. */
struct fingerprint {
    uint64_t header, body;
};

struct holding {
    struct fingerprint fingerprint; /* its body is 0 until it is needed */
    struct mailfile file;           /* its name is NULL if this run has stored it */
    struct holding *next;           /* in the bucket */
};

struct holdings {
    struct arena *arena;
    const struct maildir *maildir;
    struct holding **buckets;
    size_t bucket_count, count;
};

/* Reads the header of every file. One that cannot be read is reported, and counts as not there. */
struct holdings holdings_survey(struct arena *arena, const struct maildir *maildir);

/* False if the message cannot be read. */
bool holdings_fingerprint(struct spool *message, struct fingerprint *fingerprint);

const struct holding *holdings_find(struct holdings *holdings,
                                    const struct fingerprint *fingerprint);
void holdings_add(struct holdings *holdings, const struct fingerprint *fingerprint);

#endif
