#include "cache.h"

#include "bounds.h"

void cache_start(struct cache *cache)
{
    *cache = (struct cache){.spool = spool_new(&cache->arena), .offsets = {.arena = &cache->arena}};
}

void cache_end(struct cache *cache)
{
    spool_close(&cache->spool);
    arena_free(&cache->arena);
}

void cache_put(struct cache *cache, uint64_t key, const struct cached *entry, struct spool *body)
{
    uintptr_t end = (uintptr_t)cache->spool.size + sizeof *entry;
    if (cache->is_broken || end + entry->length > IMAP_MAX_CACHE)
        return;
    cache->is_broken = !spool_append(&cache->spool, (struct span){.data = (const char *)entry,
                                                                  .len = sizeof *entry}) ||
                       !spool_copy(&cache->spool, body, 0, entry->length);
    table_set(&cache->offsets, key, (void *)end); /* NOLINT(performance-no-int-to-ptr) */
}

bool cache_get(struct cache *cache, uint64_t key, struct cached *entry, struct spool *body)
{
    uintptr_t end = (uintptr_t)table_get(&cache->offsets, key);
    struct span view;
    if (cache->is_broken || !end)
        return false;
    cache->is_broken = !spool_view(&cache->spool, end - sizeof *entry, &view);
    if (cache->is_broken)
        return false;
    memcpy(entry, view.data, sizeof *entry);
    cache->is_broken = body && !spool_copy(body, &cache->spool, end, entry->length);
    return !cache->is_broken;
}

void cache_link(struct cache *cache, uint64_t key, uint64_t new_key)
{
    table_set(&cache->offsets, new_key, table_get(&cache->offsets, key));
}
