#include "store/imap/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/complain.h"
#include "base/file.h"
#include "store/imap/bounds.h"

enum {
    SLAB = 256, /* entries are allocated together, which halves their cost */
    CHUNK = 16384,
};

void cache_start(struct cache *cache)
{
    *cache = (struct cache){.by_token = {&cache->arena}, .fd = -1};
}

void cache_end(struct cache *cache)
{
    if (cache->fd >= 0)
        close(cache->fd);
    arena_free(&cache->arena);
}

struct cached *cache_find(const struct cache *cache, uint64_t token)
{
    return table_get(&cache->by_token, token);
}

struct cached *cache_enter(struct cache *cache, uint64_t token)
{
    struct cached *entry = cache_find(cache, token);
    if (entry)
        return entry;
    if (!cache->spare_count) {
        cache->spare = arena_alloc(&cache->arena, SLAB * sizeof *cache->spare);
        cache->spare_count = SLAB;
    }
    entry = &cache->spare[--cache->spare_count];
    table_set(&cache->by_token, token, entry);
    return entry;
}

static bool open_file(struct cache *cache)
{
    const char *directory = getenv("TMPDIR");
    char *path = path_join(&cache->arena, directory && *directory ? directory : "/tmp",
                           "gitbox-filter.XXXXXX");
    cache->fd = mkstemp(path);
    return cache->fd >= 0 && unlink(path) == 0 && fcntl(cache->fd, F_SETFD, FD_CLOEXEC) == 0;
}

static bool append(struct cache *cache, struct spool *body)
{
    struct span view;
    for (uint64_t offset = 0; offset < body->size; offset += view.len)
        if (!spool_view(body, offset, &view) || !file_write(cache->fd, view))
            return false;
    return true;
}

void cache_keep_body(struct cache *cache, struct cached *entry, struct spool *body)
{
    if (entry->length || cache->end + body->size > IMAP_MAX_CACHE)
        return;
    if ((cache->fd < 0 && !open_file(cache)) || !append(cache, body)) {
        cache->end = IMAP_MAX_CACHE;
        return;
    }
    entry->offset = cache->end;
    entry->length = (uint32_t)body->size;
    cache->end += entry->length;
}

bool cache_load_body(const struct cache *cache, const struct cached *entry, struct spool *into)
{
    char chunk[CHUNK];
    for (size_t done = 0; done < entry->length;) {
        size_t left = entry->length - done;
        ssize_t got =
            pread(cache->fd, chunk, left < CHUNK ? left : CHUNK, (off_t)(entry->offset + done));
        if (got == 0)
            errno = EIO;
        if (got <= 0)
            return complain_errno("read", "a temporary file");
        if (!spool_append(into, (struct span){chunk, (size_t)got}))
            return false;
        done += (size_t)got;
    }
    return true;
}
