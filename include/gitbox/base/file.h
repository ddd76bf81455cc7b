/* Checked file operations. They return false with errno set and print nothing. What they create is
 * private to the user. */
#ifndef GITBOX_FILE_H
#define GITBOX_FILE_H

#include <sys/types.h>
#include <time.h>

#include "gitbox/base/arena.h"

/* Writes everything, through short writes and signals. */
bool file_write(int fd, struct span bytes);

/* As read(), through any signal but one that asks to stop. */
ssize_t file_read_some(int fd, char *into, size_t room);

/* Appends the rest of `fd` to `into`. Fails with EFBIG past `limit` bytes. */
bool file_read_rest(int fd, struct buf *into, size_t limit);

/* A whole text file of at most 4 MiB, NUL-terminated, without its byte order mark. */
bool file_read_text(struct arena *arena, const char *path, struct span *text);

/* Writes a file and syncs it. `flags` adds to O_WRONLY | O_CREAT. */
bool file_put(const char *path, int flags, struct span bytes);

/* Replaces a file, or the target of a link, in one step. An `mtime` of 0 means now. */
bool file_replace(const char *path, struct span bytes, time_t mtime);

/* Closes `fd`, and returns whether both that and `ok` succeeded. The first errno is kept. */
bool file_close(int fd, bool ok);
/* Removes a file if it can, and leaves errno alone. */
void file_discard(const char *path);

bool file_exists(const char *path);
bool file_sync_directory(const char *path);

/* As mkdir -p, syncing the parent of each new directory. */
bool file_make_directories(const char *path);

char *path_join(struct arena *arena, const char *directory, const char *name);
char *path_parent(struct arena *arena, const char *path);

/* The same file, named so that the working directory does not matter. It need not exist. */
const char *path_absolute(struct arena *arena, const char *path);

/* The user's home directory, or NULL if there is none. */
const char *path_home(void);

#endif
