/* What has been read on this connection, by token. Bodies lie in an unlinked file. If that cannot
 * be written, they are simply not kept. */
#ifndef GITBOX_IMAP_CACHE_H
#define GITBOX_IMAP_CACHE_H

#include <time.h>

#include "base/table.h"
#include "mail/spool.h"

/* What tells a message from others, and survives a move. */
struct identity {
    uint64_t id;    /* the digest of its Message-ID, or 0 */
    uint64_t print; /* of that, a few more fields, its arrival and its size; never 0 */
};

struct cached {
    struct identity identity;
    time_t arrival;
    uint32_t size;           /* as the server gives it */
    uint32_t offset, length; /* of the body; a length of 0 if none is kept */
};

struct cache {
    struct arena arena;
    struct table by_token;
    struct cached *spare;
    size_t spare_count;
    int fd; /* or -1 */
    uint32_t end;
};

/* A cache must not move between these two. */
void cache_start(struct cache *cache);
void cache_end(struct cache *cache);

/* NULL if there is no entry; and the entry, which is made if need be. */
struct cached *cache_find(const struct cache *cache, uint64_t token);
struct cached *cache_enter(struct cache *cache, uint64_t token);

void cache_keep_body(struct cache *cache, struct cached *entry, struct spool *body);

/* Appends a body that is kept. Reports its failure. */
bool cache_load_body(const struct cache *cache, const struct cached *entry, struct spool *into);

#endif
