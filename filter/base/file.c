#include "gitbox/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gitbox/base/progress.h"

enum { READ_SIZE = 2048, MAX_TEXT_FILE = 4 << 20 };

bool file_write(int fd, struct span bytes)
{
    while (bytes.len) {
        ssize_t written = write(fd, bytes.data, bytes.len);
        if (written < 0 && errno != EINTR)
            return false;
        bytes = span_from(bytes, written < 0 ? 0 : (size_t)written);
    }
    return true;
}

ssize_t file_read_some(int fd, char *into, size_t room)
{
    ssize_t got;
    do
        got = read(fd, into, room);
    while (got < 0 && errno == EINTR && !progress_interrupted());
    return got;
}

bool file_read_rest(int fd, struct buf *into, size_t limit)
{
    while (into->len <= limit) {
        buf_reserve(into, READ_SIZE);
        ssize_t got = file_read_some(fd, into->data + into->len, into->capacity - into->len - 1);
        if (got <= 0)
            return got == 0;
        into->len += (size_t)got;
    }
    errno = EFBIG;
    return false;
}

bool file_read_text(struct arena *arena, const char *path, struct span *text)
{
    struct buf content = {.arena = arena};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || !file_close(fd, file_read_rest(fd, &content, MAX_TEXT_FILE)))
        return false;
    *text = buf_span(&content);
    span_skip_bom(text);
    return true;
}

bool file_put(const char *path, int flags, struct span bytes)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0600);
    return fd >= 0 && file_close(fd, file_write(fd, bytes) && fsync(fd) == 0);
}

bool file_replace(const char *path, struct span bytes, time_t mtime)
{
    char resolved[PATH_MAX];
    if (realpath(path, resolved))
        path = resolved;
    struct arena arena = {0};
    const char *draft = arena_printf(&arena, "%s.%ld.tmp", path, (long)getpid());
    const struct timespec times[2] = {{.tv_sec = mtime}, {.tv_sec = mtime}};
    bool ok = file_put(draft, O_TRUNC, bytes) &&
              (!mtime || utimensat(AT_FDCWD, draft, times, 0) == 0) && rename(draft, path) == 0;
    if (!ok)
        file_discard(draft);
    arena_free(&arena);
    return ok;
}

bool file_close(int fd, bool ok)
{
    int cause = errno;
    bool closed = close(fd) == 0;
    if (!ok)
        errno = cause;
    return ok && closed;
}

void file_discard(const char *path)
{
    int cause = errno;
    unlink(path);
    errno = cause;
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool file_sync_directory(const char *path)
{
    /* EINVAL: this file system has no such thing as syncing a directory. */
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return fd >= 0 && file_close(fd, fsync(fd) == 0 || errno == EINVAL);
}

bool file_make_directories(const char *path)
{
    if (file_exists(path))
        return true;
    if (errno != ENOENT)
        return false;
    struct arena arena = {0};
    const char *parent = path_parent(&arena, path);
    bool ok = file_make_directories(parent) && (mkdir(path, 0700) == 0 || errno == EEXIST) &&
              file_sync_directory(parent);
    arena_free(&arena);
    return ok;
}

char *path_join(struct arena *arena, const char *directory, const char *name)
{
    struct buf path = {.arena = arena};
    buf_reserve(&path, strlen(directory) + 1 + strlen(name));
    buf_add_string(&path, directory);
    buf_add_string(&path, *directory && *name ? "/" : "");
    buf_add_string(&path, name);
    return buf_string(&path);
}

char *path_parent(struct arena *arena, const char *path)
{
    return arena_copy(arena, dirname(arena_copy(arena, path)));
}

const char *path_absolute(struct arena *arena, const char *path)
{
    char directory[PATH_MAX];
    struct span plain = span_of(path);
    while (span_take(&plain, "./") || (plain.len > 1 && span_take_suffix(&plain, "/")))
        ;
    const char *name = arena_string(arena, plain);
    return path[0] == '/' || !getcwd(directory, sizeof directory)
               ? name
               : path_join(arena, directory, name);
}

const char *path_home(void)
{
    const char *home = getenv("HOME");
    if (home && *home)
        return home;
    const struct passwd *user = getpwuid(getuid());
    return user ? user->pw_dir : NULL;
}
