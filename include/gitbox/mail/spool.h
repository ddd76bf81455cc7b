/* One message of any size in bounded memory: the first MiB is kept in memory, and a larger message
 * lies whole in a file. Functions that return bool report their own failure. */
#ifndef GITBOX_SPOOL_H
#define GITBOX_SPOOL_H

#include "gitbox/base/arena.h"

enum { SPOOL_MEMORY = 1 << 20 };

struct spool {
    struct buf head;
    uint64_t size;
    int fd; /* -1 while the head is all there is */
    struct buf window;
    uint64_t window_offset;
    struct buf unwritten;
};

/* An empty spool whose memory belongs to `arena`. Release it with spool_close(). */
struct spool spool_new(struct arena *arena);
void spool_close(struct spool *spool);

/* Past SPOOL_MEMORY this moves to an unlinked file under $TMPDIR. */
bool spool_append(struct spool *spool, struct span bytes);

/* Appends all that `fd` holds. The input is read to its end even after a failure to keep it. */
bool spool_drain(struct spool *spool, int fd);

/* Makes an empty spool stand for an existing file. A missing file is not reported: see errno. */
bool spool_open(struct spool *spool, const char *path, int64_t *mtime);

/* The bytes from `offset` on: all of them, or at least 4,000 that do not end within a CRLF. Valid
 * until the next call. */
bool spool_view(struct spool *spool, uint64_t offset, struct span *view);

/* Appends `size` bytes, which `from` must have at `offset`. */
bool spool_copy(struct spool *to, struct spool *from, uint64_t offset, uint64_t size);

/* The first `limit` bytes in one piece, valid as long as both arenas. */
bool spool_load(struct arena *arena, struct spool *spool, size_t limit, struct span *bytes);

#endif
