#include "gitbox/base/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gitbox/base/file.h"
#include "gitbox/base/timeout.h"

enum { STALE_SECONDS = 120 }; /* as Dovecot's */

bool lock_take(int fd)
{
    while (flock(fd, LOCK_EX | LOCK_NB) != 0)
        if (errno != EWOULDBLOCK || !timeout_wait())
            return false;
    return true;
}

void lock_release(int fd)
{
    flock(fd, LOCK_UN);
}

static int hold(int fd)
{
    if (fd < 0 || lock_take(fd))
        return fd;
    file_close(fd, false);
    return -1;
}

int lock_directory(const char *path)
{
    return hold(open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

int lock_file(const char *path)
{
    return hold(open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600));
}

static bool is_stale(const char *path, const char *host)
{
    struct arena arena = {0};
    struct stat status;
    struct span owner;
    int64_t pid;
    bool old = stat(path, &status) == 0 && time(NULL) - status.st_mtime > STALE_SECONDS;
    bool orphaned = file_read_text(&arena, path, &owner) && span_take_number(&owner, &pid) &&
                    span_take(&owner, ":") && span_is(span_trim(owner), host) && pid > 0 &&
                    pid <= INT_MAX && kill((pid_t)pid, 0) != 0 && errno == ESRCH;
    arena_free(&arena);
    return old || orphaned;
}

/* Android and some file systems have no hard links. There the lock is empty for a moment. */
static bool place_lock(const char *draft, const char *path, struct span owner)
{
    if (link(draft, path) == 0)
        return true;
    if (errno != EPERM && errno != EACCES && errno != EOPNOTSUPP && errno != ENOSYS)
        return false;
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return false;
    if (file_close(fd, file_write(fd, owner)))
        return true;
    file_discard(path);
    return false;
}

static bool place_when_free(const char *draft, const char *path, struct span owner,
                            const char *host)
{
    while (!place_lock(draft, path, owner)) {
        if (errno != EEXIST)
            return false;
        if (is_stale(path, host))
            unlink(path);
        if (!timeout_wait())
            return false;
    }
    return true;
}

bool lock_dotfile(struct arena *arena, const char *path)
{
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    /* The lock appears with its content, since an empty one would stall Dovecot for minutes. */
    const char *owner = arena_printf(arena, "%ld:%s", (long)getpid(), host);
    const char *draft = arena_printf(arena, "%s.%ld.tmp", path, (long)getpid());
    int fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    bool ok = fd >= 0 && file_close(fd, file_write(fd, span_of(owner))) &&
              place_when_free(draft, path, span_of(owner), host);
    file_discard(draft);
    return ok;
}
