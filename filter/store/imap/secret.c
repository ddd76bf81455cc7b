#include <errno.h>
#include <fcntl.h>
#include <gnutls/gnutls.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "channel.h"
#include "gitbox/base/timeout.h"

enum { EXIT_CHECK_MS = 5, CANNOT_RUN = 127 };

struct child {
    pid_t pid;
    bool has_group; /* of its own */
    int output;     /* -1 after its end */
    size_t kept;
};

void secret_wipe(void *bytes, size_t size)
{
    gnutls_memset(bytes, 0, size);
}

static bool owns_terminal(void)
{
    int fd = open("/dev/tty", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool owns = tcgetpgrp(fd) == getpgrp();
    close(fd);
    return owns;
}

static _Noreturn void run_command(const char *command, bool has_group, int output)
{
    if (has_group)
        setpgid(0, 0);
    (void)signal(SIGPIPE, SIG_DFL);
    int input = has_group || !isatty(STDIN_FILENO) ? open("/dev/null", O_RDONLY) : STDIN_FILENO;
    if (dup2(output, STDOUT_FILENO) >= 0 && dup2(input, STDIN_FILENO) >= 0)
        execl("/bin/sh", "sh", "-c", command, (char *)NULL);
    _exit(CANNOT_RUN);
}

/* A process group lets us end all that a hanging command has started. But only the terminal's
 * group can ask for a passphrase, so there the command stays in ours. */
static bool start(const char *command, struct child *child)
{
    int ends[2];
    if (pipe(ends) != 0)
        return false;
    (void)fcntl(ends[0], F_SETFL, O_NONBLOCK);
    (void)fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    (void)fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    *child = (struct child){.has_group = !owns_terminal(), .output = ends[0]};
    child->pid = fork();
    if (child->pid == 0)
        run_command(command, child->has_group, ends[1]);
    close(ends[1]);
    if (child->pid < 0)
        close(ends[0]);
    else if (child->has_group)
        setpgid(child->pid, child->pid);
    return child->pid > 0;
}

/* Keeps what fits of the output that is waiting. False if there is none. */
static bool collect(struct child *child, struct secret *secret)
{
    char chunk[sizeof secret->text];
    ssize_t got = child->output < 0 ? -1 : read(child->output, chunk, sizeof chunk);
    if (got == 0) {
        close(child->output);
        child->output = -1;
    }
    if (got <= 0)
        return false;
    size_t room = sizeof secret->text - 1 - child->kept;
    size_t fitting = (size_t)got < room ? (size_t)got : room;
    memcpy(secret->text + child->kept, chunk, fitting);
    child->kept += fitting;
    secret_wipe(chunk, sizeof chunk);
    return true;
}

/* Waits for the command to exit, rather than for the end of its output, which an agent that it has
 * started may hold open. False if it had to be killed. */
static bool finish(struct health *health, struct child *child, struct secret *secret, int *status)
{
    int64_t deadline = monotonic_milliseconds() + (int64_t)health_usual_timeout() * 1000;
    while (health_ok(health) && monotonic_milliseconds() < deadline) {
        bool exited = waitpid(child->pid, status, WNOHANG) != 0;
        bool printed = collect(child, secret);
        if (exited)
            return true;
        if (!printed)
            health_await(health, child->output, POLLIN, &(int64_t){EXIT_CHECK_MS});
    }
    kill(child->has_group ? -child->pid : child->pid, SIGKILL);
    while (waitpid(child->pid, status, 0) < 0 && errno == EINTR)
        continue;
    return false;
}

/* The command itself is not shown, since some hold the password. */
static bool command_failed(struct health *health, const char *what, int number, const char *unit)
{
    return health_lose(health, TROUBLE_SECRET,
                       "imap.password_command %s %d%s; run it by hand to see why", what, number,
                       unit);
}

bool secret_obtain(struct health *health, const char *command, struct secret *secret)
{
    struct child child;
    int status = 0;
    secret_wipe(secret, sizeof *secret);
    if (!start(command, &child))
        return health_lose(health, TROUBLE_SECRET, "cannot run imap.password_command: %s",
                           strerror(errno));
    bool finished = finish(health, &child, secret, &status);
    if (child.output >= 0)
        close(child.output);
    if (!finished)
        return command_failed(health, "did not finish within", health_usual_timeout(), " seconds");
    if (WIFSIGNALED(status))
        return command_failed(health, "was ended by signal", WTERMSIG(status), "");
    if (WEXITSTATUS(status) != 0)
        return command_failed(health, "failed with status", WEXITSTATUS(status), "");
    size_t len = strcspn(secret->text, "\r\n");
    if (len > IMAP_MAX_SECRET)
        return command_failed(health, "printed a line of over", IMAP_MAX_SECRET, " bytes");
    secret->text[len] = '\0';
    return len > 0 || health_lose(health, TROUBLE_SECRET,
                                  "imap.password_command printed nothing; its first line must be "
                                  "the password or token");
}
