/* What has been read of threads stays in memory, with what we add, for as long as no other process
 * writes. Reading all of a thread's facts for each of its mails would take quadratic time. */
#include "ledger/internal.h"

#include "base/digest.h"

enum { MAX_WEIGHT = 30000 };

/* Only a transaction starts with cache_refresh(), and a report comes to each thread just once. */
static bool is_usable(const struct ledger *ledger)
{
    return ledger->has_written && !ledger->failed && !ledger->cache.is_stale &&
           !sqlite3_get_autocommit(ledger->db);
}

uint64_t cache_key(enum cached kind, const struct thread_key *key, const char *repo)
{
    uint64_t digest = digest_add((uint64_t)key->number * 2 + kind, span_of(repo));
    return digest_add(digest_add(digest, span_of(key->host)), span_of(key->series));
}

void *cache_get(const struct ledger *ledger, uint64_t key)
{
    return is_usable(ledger) ? table_get(&ledger->cache.entries, key) : NULL;
}

struct arena *cache_arena(struct ledger *ledger, struct arena *otherwise)
{
    return is_usable(ledger) ? &ledger->cache.arena : otherwise;
}

void cache_set(struct ledger *ledger, uint64_t key, void *entry, size_t weight)
{
    struct cache *cache = &ledger->cache;
    if (!is_usable(ledger))
        return;
    cache->entries.arena = &cache->arena;
    table_set(&cache->entries, key, entry);
    cache->weight += weight;
}

void cache_refresh(struct ledger *ledger)
{
    struct cache *cache = &ledger->cache;
    /* Most deliveries have one transaction, and need not ask. */
    int64_t version = cache->entries.count ? EXECUTE(ledger, "PRAGMA data_version", NO_PARAMETERS)
                                           : cache->data_version;
    /* One thread, its row and its facts, is kept however long it is. */
    bool is_full = cache->weight > MAX_WEIGHT && cache->entries.count > 2;
    if (cache->is_stale || is_full || version != cache->data_version) {
        arena_free(&cache->arena);
        *cache = (struct cache){.data_version = version};
    }
}
