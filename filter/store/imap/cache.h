/* The identities of what has been fetched on this connection. They lie in a spool, so that a
 * message costs only a slot of a table in memory. What cannot be kept is simply fetched again. */
#ifndef GITBOX_IMAP_CACHE_H
#define GITBOX_IMAP_CACHE_H

#include "gitbox/base/table.h"
#include "gitbox/mail/spool.h"

/* What tells a message from others, and survives a move. */
struct identity {
    uint64_t id;    /* the digest of its Message-ID, or 0 */
    uint64_t print; /* of that, a few more fields, its arrival and its size; never 0 */
};

struct cache {
    struct arena arena;
    struct spool spool;
    struct table offsets; /* of the end of each entry, by key */
    bool is_broken;       /* the spool has failed, and has said so */
};

/* A cache must not move between these two. */
void cache_start(struct cache *cache);
void cache_end(struct cache *cache);

void cache_put(struct cache *cache, uint64_t key, const struct identity *identity);

/* False if there is no entry. */
bool cache_get(struct cache *cache, uint64_t key, struct identity *identity);

/* Lets `new_key` stand for whatever `key` does. */
void cache_link(struct cache *cache, uint64_t key, uint64_t new_key);

#endif
