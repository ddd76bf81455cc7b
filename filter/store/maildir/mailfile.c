/* The names of message files. */
#include "store/maildir/maildir.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"

enum { SUBDIR_LENGTH = sizeof "new/" - 1 };

const char *mailfile_path(struct arena *arena, const struct mailfile *file)
{
    return path_join(arena, file->folder->path, file->name);
}

struct span mailfile_stem(const char *name)
{
    struct span rest = span_from(span_of(name), SUBDIR_LENGTH);
    return span_take_until(&rest, ':');
}

const char *mailfile_key(struct arena *arena, const char *name)
{
    struct span stem = mailfile_stem(name);
    const char *uid = span_find(stem, ",U=");
    if (!uid)
        return arena_string(arena, stem);
    struct span after = span_between(uid + strlen(",U="), span_end(stem));
    span_take_while(&after, isdigit);
    return arena_printf(arena, "%.*s%.*s", (int)(uid - stem.data), stem.data, (int)after.len,
                        after.data);
}

uint64_t mailfile_letters(const char *name)
{
    const char *info = strstr(name, ":2,");
    uint64_t letters = 0;
    for (const char *c = info ? info + strlen(":2,") : ""; *c >= 'A' && isalpha(*c & 0xFF); c++)
        letters |= LETTER(*c);
    return letters;
}

static void add_info(struct buf *name, uint64_t letters)
{
    buf_add_string(name, ":2,");
    for (const char *c = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"; *c; c++)
        if (letters & LETTER(*c))
            buf_add_byte(name, *c);
}

const char *mailfile_compose(struct arena *arena, const char *subdir, struct span stem,
                             uint64_t letters)
{
    struct buf name = {arena};
    buf_reserve(&name, stem.len + 16);
    buf_add_string(&name, subdir);
    buf_add_byte(&name, '/');
    buf_add(&name, stem);
    if (letters || strcmp(subdir, "cur") == 0)
        add_info(&name, letters);
    return buf_string(&name);
}

const char *mailfile_name(struct arena *arena, const char *key, uint64_t letters)
{
    return mailfile_compose(arena, letters & FLAG_SEEN ? "cur" : "new", span_of(key), letters);
}

const char *mailfile_unique_key(struct arena *arena)
{
    static unsigned long count;
    struct timespec now = {0};
    char host[256] = "";
    clock_gettime(CLOCK_REALTIME, &now);
    gethostname(host, sizeof host - 1);
    return arena_printf(arena, "%" PRId64 ".M%ldP%ldQ%lu.%08" PRIx32, (int64_t)now.tv_sec,
                        now.tv_nsec / 1000, (long)getpid(), ++count,
                        (uint32_t)digest_of(span_of(host)));
}
