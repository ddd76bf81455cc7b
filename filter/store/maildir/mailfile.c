/* The names of message files, and finding a file whose name has changed. */
#include "store/maildir/internal.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"

enum { SUBDIR_LENGTH = sizeof "new/" - 1 };

const char *mailfile_path(struct arena *arena, const struct maildir *maildir,
                          const struct mailfile *file)
{
    return maildir_path(arena, maildir, file->dir, file->name);
}

struct span mailfile_stem(const char *name)
{
    struct span rest = span_from(span_of(name), SUBDIR_LENGTH);
    return span_take_until(&rest, ':');
}

const char *mailfile_base(struct arena *arena, const char *name)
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

const char *mailfile_name(struct arena *arena, const char *base, uint64_t letters)
{
    return mailfile_compose(arena, letters & FLAG_SEEN ? "cur" : "new", span_of(base), letters);
}

const char *mailfile_unique_base(struct arena *arena)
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

static bool is_there(int folder, const char *name)
{
    return faccessat(folder, name, F_OK, 0) == 0;
}

/* Tries each mix of the flags that clients set, beside the keyword letters given. */
static const char *guess_in_cur(struct arena *arena, int folder, const char *base,
                                uint64_t keywords)
{
    static const char usual[] = "SFRTP";
    for (unsigned mix = 0; mix < 1U << strlen(usual); mix++) {
        uint64_t letters = keywords;
        for (size_t i = 0; usual[i]; i++)
            letters |= mix >> i & 1 ? LETTER(usual[i]) : 0;
        const char *name = mailfile_compose(arena, "cur", span_of(base), letters);
        if (is_there(folder, name))
            return name;
    }
    return NULL;
}

static const char *guess(struct arena *arena, int folder, const char *base, uint64_t letters)
{
    const char *name = mailfile_compose(arena, "new", span_of(base), letters);
    if (is_there(folder, name))
        return name;
    name = guess_in_cur(arena, folder, base, letters & ~ALL_FLAGS);
    return name || !(letters & ~ALL_FLAGS) ? name : guess_in_cur(arena, folder, base, 0);
}

static const char *scan(struct arena *arena, const char *folder, const char *subdir,
                        const char *base)
{
    DIR *listing = opendir(path_join(arena, folder, subdir));
    size_t head = strcspn(base, ","); /* a ",U=" may stand anywhere after it */
    const char *found = NULL;
    for (const struct dirent *entry; listing && !found && (entry = readdir(listing));) {
        if (strncmp(entry->d_name, base, head) != 0)
            continue;
        const char *name = path_join(arena, subdir, entry->d_name);
        found = strcmp(mailfile_base(arena, name), base) == 0 ? name : NULL;
    }
    if (listing)
        closedir(listing);
    return found;
}

bool maildir_find(struct arena *arena, const struct maildir *maildir, const char *dir,
                  const char *base, uint64_t letters, enum search search, struct mailfile *found)
{
    const char *path = maildir_path(arena, maildir, dir, "");
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return false;
    const char *name = guess(arena, folder, base, letters);
    if (!name && search == SEARCH_AND_SCAN) {
        name = scan(arena, path, "new", base);
        name = name ? name : scan(arena, path, "cur", base);
        /* A file that is renamed during a search can slip through it. */
        name = name ? name : guess(arena, folder, base, letters);
    }
    close(folder);
    if (name)
        *found = (struct mailfile){dir, name};
    return name != NULL;
}

bool maildir_follow(struct arena *arena, const struct maildir *maildir, struct mailfile *file)
{
    return file_exists(mailfile_path(arena, maildir, file)) ||
           maildir_find(arena, maildir, file->dir, mailfile_base(arena, file->name),
                        mailfile_letters(file->name), SEARCH_AND_SCAN, file);
}

enum change_result maildir_read(struct arena *arena, const struct maildir *maildir,
                                struct mailfile *file, struct spool *message, int64_t *mtime)
{
    for (int tries = 0; tries < 2; tries++) {
        if (spool_open(message, mailfile_path(arena, maildir, file), mtime))
            return CHANGE_DONE;
        if (errno != ENOENT)
            return CHANGE_FAILED;
        if (!maildir_follow(arena, maildir, file))
            break;
    }
    return CHANGE_GONE;
}
