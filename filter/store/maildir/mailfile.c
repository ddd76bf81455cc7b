/* The names of message files. */
#include "maildir.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "gitbox/base/digest.h"
#include "gitbox/base/file.h"

enum { SUBDIR_LENGTH = sizeof "new/" - 1 };

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

const char *mailfile_path(struct arena *arena, const struct mailfile *file)
{
    return path_join(arena, file->folder->path, file->name);
}

struct span mailfile_delimiter(const char *name)
{
    const char *start = name + SUBDIR_LENGTH, *colon = strchr(start, ':');
    if (colon)
        return (struct span){.data = colon, .len = 1};
    const char *comma = strrchr(start, ',');
    struct span none = {.data = start + strlen(start), .len = 0};
    if (!comma || comma - start < 3 || comma[-1] != '2' || comma[1 + strspn(comma + 1, alphabet)])
        return none;
    const char *first = comma - 2;
    while (first > start && (*first & 0xC0) == 0x80) /* Samba's and Cygwin's are not ASCII */
        first--;
    return isalnum(*first & 0xFF) || *first == '=' ? none : span_between(first, comma - 1);
}

struct span mailfile_stem(const char *name)
{
    return span_between(name + SUBDIR_LENGTH, mailfile_delimiter(name).data);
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
    struct span info = span_of(span_end(mailfile_delimiter(name)));
    uint64_t letters = 0;
    for (const char *c = span_take(&info, "2,") ? info.data : ""; *c >= 'A' && isalpha(*c & 0xFF);
         c++)
        letters |= LETTER(*c);
    return letters;
}

static void add_info(struct buf *name, struct span delimiter, uint64_t letters)
{
    buf_add(name, delimiter.len ? delimiter : span_of(":"));
    buf_add_string(name, "2,");
    for (const char *c = alphabet; *c; c++)
        if (letters & LETTER(*c))
            buf_add_byte(name, *c);
}

const char *mailfile_compose(struct arena *arena, const char *subdir, struct span stem,
                             struct span delimiter, uint64_t letters)
{
    struct buf name = {.arena = arena};
    buf_reserve(&name, stem.len + 16);
    buf_add_string(&name, subdir);
    buf_add_byte(&name, '/');
    buf_add(&name, stem);
    if (letters || strcmp(subdir, "cur") == 0)
        add_info(&name, delimiter, letters);
    return buf_string(&name);
}

const char *mailfile_name(struct arena *arena, const char *key, struct span delimiter,
                          uint64_t letters)
{
    return mailfile_compose(arena, letters & FLAG_SEEN ? "cur" : "new", span_of(key), delimiter,
                            letters);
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
