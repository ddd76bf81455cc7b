#include "gitbox/mail/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gitbox/base/complain.h"
#include "gitbox/base/file.h"

enum { CHUNK = 16384, WINDOW = 65536, MIN_VIEW = 4096 };

struct spool spool_new(struct arena *arena)
{
    return (struct spool){.head = {.arena = arena},
                          .fd = -1,
                          .window = {.arena = arena},
                          .unwritten = {.arena = arena}};
}

void spool_close(struct spool *spool)
{
    if (spool->fd >= 0)
        close(spool->fd);
    spool->fd = -1;
}

static bool overflow_to_file(struct spool *spool)
{
    const char *directory = getenv("TMPDIR");
    if (!directory || !*directory)
        directory = "/tmp";
    char *path = path_join(spool->head.arena, directory, "gitbox-filter.XXXXXX");
    spool->fd = mkstemp(path);
    if (spool->fd < 0 || unlink(path) != 0 || !file_write(spool->fd, buf_span(&spool->head)))
        return complain_errno("write a temporary file in", directory);
    return true;
}

static bool flush(struct spool *spool)
{
    struct span bytes = {.data = spool->unwritten.data, .len = spool->unwritten.len};
    spool->unwritten.len = 0;
    return file_write(spool->fd, bytes) || complain_errno("write", "a temporary file");
}

bool spool_append(struct spool *spool, struct span bytes)
{
    struct span fitting = span_head(bytes, SPOOL_MEMORY - spool->head.len);
    buf_add(&spool->head, fitting);
    spool->size += bytes.len;
    if (fitting.len == bytes.len)
        return true;
    if (spool->fd < 0 && !overflow_to_file(spool))
        return false;
    buf_add(&spool->unwritten, span_from(bytes, fitting.len));
    return spool->unwritten.len < WINDOW || flush(spool);
}

bool spool_drain(struct spool *spool, int fd)
{
    char chunk[CHUNK];
    bool kept = true;
    ssize_t got;
    while ((got = file_read_some(fd, chunk, sizeof chunk)) > 0)
        kept = kept && spool_append(spool, (struct span){.data = chunk, .len = (size_t)got});
    if (got < 0)
        return complain_errno("read", "the message");
    return kept && flush(spool);
}

/* Fills `into` with up to `limit` bytes of the file. */
static bool read_at(struct spool *spool, uint64_t offset, size_t limit, struct buf *into)
{
    size_t wanted = spool->size - offset < limit ? (size_t)(spool->size - offset) : limit;
    into->len = 0;
    buf_reserve(into, wanted);
    if (!flush(spool))
        return false;
    while (into->len < wanted) {
        ssize_t got = pread(spool->fd, into->data + into->len, wanted - into->len,
                            (off_t)(offset + into->len));
        if (got == 0)
            errno = EIO; /* the file has shrunk */
        if (got <= 0 && errno != EINTR)
            return complain_errno("read", "the message");
        into->len += got > 0 ? (size_t)got : 0;
    }
    return true;
}

bool spool_open(struct spool *spool, const char *path, int64_t *mtime)
{
    struct stat status;
    spool->fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (spool->fd < 0 || fstat(spool->fd, &status) != 0)
        return errno != ENOENT && complain_errno("read", path);
    if (!S_ISREG(status.st_mode)) {
        errno = EINVAL;
        return complain("%s is not a plain file", path);
    }
    spool->size = (uint64_t)status.st_size;
    *mtime = status.st_mtime;
    return read_at(spool, 0, SPOOL_MEMORY, &spool->head);
}

static bool serves(const struct spool *spool, const struct buf *part, uint64_t start,
                   uint64_t offset)
{
    uint64_t end = start + part->len;
    return offset >= start && (end == spool->size || offset + MIN_VIEW <= end);
}

bool spool_view(struct spool *spool, uint64_t offset, struct span *view)
{
    if (serves(spool, &spool->head, 0, offset)) {
        *view = span_from(buf_span(&spool->head), (size_t)offset);
    } else {
        if (!serves(spool, &spool->window, spool->window_offset, offset)) {
            /* Aligned, so that reading backwards is as quick as forwards. */
            spool->window_offset = offset - offset % (WINDOW / 2);
            if (!read_at(spool, spool->window_offset, WINDOW, &spool->window))
                return false;
        }
        *view = span_from(buf_span(&spool->window), (size_t)(offset - spool->window_offset));
    }
    if (offset + view->len < spool->size)
        span_take_suffix(view, "\r");
    return true;
}

bool spool_copy(struct spool *to, struct spool *from, uint64_t offset, uint64_t size)
{
    for (struct span view; size; offset += view.len, size -= view.len) {
        if (!spool_view(from, offset, &view))
            return false;
        view.len = view.len < size ? view.len : (size_t)size;
        if (!spool_append(to, view))
            return false;
    }
    return true;
}

bool spool_load(struct arena *arena, struct spool *spool, size_t limit, struct span *bytes)
{
    if (spool->size == spool->head.len || limit <= spool->head.len) {
        *bytes = span_head(buf_span(&spool->head), limit);
        return true;
    }
    struct buf loaded = {.arena = arena};
    if (!read_at(spool, 0, limit, &loaded))
        return false;
    *bytes = buf_span(&loaded);
    return true;
}
