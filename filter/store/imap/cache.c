#include "cache.h"

void cache_start(struct cache *cache)
{
    *cache = (struct cache){.spool = spool_new(&cache->arena), .offsets = {.arena = &cache->arena}};
}

void cache_end(struct cache *cache)
{
    spool_close(&cache->spool);
    arena_free(&cache->arena);
}

void cache_put(struct cache *cache, uint64_t key, const struct identity *identity)
{
    const struct span entry = {.data = (const char *)identity, .len = sizeof *identity};
    cache->is_broken = cache->is_broken || !spool_append(&cache->spool, entry);
    table_set_number(&cache->offsets, key, cache->spool.size);
}

bool cache_get(struct cache *cache, uint64_t key, struct identity *identity)
{
    uint64_t end = table_get_number(&cache->offsets, key);
    struct span view;
    if (cache->is_broken || !end)
        return false;
    cache->is_broken = !spool_view(&cache->spool, end - sizeof *identity, &view);
    if (!cache->is_broken)
        memcpy(identity, view.data, sizeof *identity);
    return !cache->is_broken;
}

void cache_link(struct cache *cache, uint64_t key, uint64_t new_key)
{
    table_set_number(&cache->offsets, new_key, table_get_number(&cache->offsets, key));
}
