/* A preloaded library that makes one of the program's calls fail.
 *
 *   FAULT_AT=N        the Nth call that changes a file (or with "nomem", the Nth allocation)
 *   FAULT=KIND        an errno number, "short", "kill" (before it), "stop", or "nomem"
 *   FAULT_LASTS=1     all later ones fail too
 *   FAULT_TRACE=FILE  gets a line for each such call: its name and its file
 *   FAULT_SLEEPS=FILE gets a line for each sleep: the nanoseconds asked for
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define REAL(name) (__extension__(__typeof__(&(name))) dlsym(RTLD_NEXT, #name))

static bool is_fault(const char *kind)
{
    const char *fault = getenv("FAULT");
    return fault && strcmp(fault, kind) == 0;
}

static void append(const char *file, const char *line, int len)
{
    int out = open(file, O_WRONLY | O_APPEND | O_CREAT, 0600);
    if (syscall(SYS_write, out, line, len) != len)
        abort();
    close(out);
}

static void trace(const char *call, int fd, const char *path)
{
    const char *file = getenv("FAULT_TRACE");
    char link[64], target[4096] = "", line[4200];
    if (!file)
        return;
    if (!path && (snprintf(link, sizeof link, "/proc/self/fd/%d", fd) < 0 ||
                  readlink(link, target, sizeof target - 1) < 0))
        abort();
    append(file, line, snprintf(line, sizeof line, "%s %s\n", call, path ? path : target));
}

static void trace_sleep(long long nanoseconds)
{
    const char *file = getenv("FAULT_SLEEPS");
    char line[32];
    if (file)
        append(file, line, snprintf(line, sizeof line, "%lld\n", nanoseconds));
}

static bool is_due(void)
{
    static long calls;
    const char *at = getenv("FAULT_AT");
    long wanted = at ? strtol(at, NULL, 10) : 0;
    calls++;
    return wanted && (calls == wanted || (calls > wanted && getenv("FAULT_LASTS")));
}

/* `*count` is the size of a write, which may be cut. */
static bool fails(const char *call, int fd, const char *path, size_t *count)
{
    if (is_fault("nomem") || fd == STDERR_FILENO)
        return false;
    trace(call, fd, path);
    if (!is_due())
        return false;
    if (is_fault("kill") || is_fault("stop"))
        return raise(is_fault("kill") ? SIGKILL : SIGSTOP) != 0;
    if (is_fault("short")) {
        if (count)
            *count = (*count + 1) / 2;
        return false;
    }
    const char *number = getenv("FAULT");
    errno = number ? (int)strtol(number, NULL, 10) : EIO;
    return true;
}

ssize_t write(int fd, const void *data, size_t count)
{
    return fails("write", fd, NULL, &count) ? -1 : REAL(write)(fd, data, count);
}

ssize_t pwrite64(int fd, const void *data, size_t count, off64_t offset)
{
    return fails("write", fd, NULL, &count) ? -1 : REAL(pwrite64)(fd, data, count, offset);
}

int ftruncate64(int fd, off64_t size)
{
    return fails("truncate", fd, NULL, NULL) ? -1 : REAL(ftruncate64)(fd, size);
}

/* A process that dies loses nothing that a sync would save, so the tests need not wait for any. */
int fsync(int fd)
{
    return fails("sync", fd, NULL, NULL) ? -1 : 0;
}

int fdatasync(int fd)
{
    return fsync(fd);
}

int syncfs(int fd)
{
    return fails("syncfs", fd, NULL, NULL) ? -1 : 0;
}

int rename(const char *from, const char *to)
{
    return fails("rename", -1, to, NULL) ? -1 : REAL(rename)(from, to);
}

int link(const char *from, const char *to)
{
    return fails("link", -1, to, NULL) ? -1 : REAL(link)(from, to);
}

int mkdir(const char *path, mode_t mode)
{
    return fails("mkdir", -1, path, NULL) ? -1 : REAL(mkdir)(path, mode);
}

int nanosleep(const struct timespec *span, struct timespec *left)
{
    trace_sleep(span->tv_sec * 1000000000LL + span->tv_nsec);
    return REAL(nanosleep)(span, left);
}

/* SQLite's own way to wait. */
int usleep(useconds_t microseconds)
{
    trace_sleep(microseconds * 1000LL);
    return REAL(usleep)(microseconds);
}

#ifndef WITHOUT_ALLOCATOR
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): dlsym() may allocate */
void *__libc_malloc(size_t size);
void *__libc_realloc(void *memory, size_t size);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static bool allocation_fails(void)
{
    if (!is_fault("nomem"))
        return false;
    trace("allocate", -1, "");
    if (!is_due())
        return false;
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size)
{
    return allocation_fails() ? NULL : __libc_malloc(size);
}

void *realloc(void *memory, size_t size)
{
    return allocation_fails() ? NULL : __libc_realloc(memory, size);
}
#endif
