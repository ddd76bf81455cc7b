#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "channel.h"
#include "gitbox/base/file.h"

enum { MAX_ADDRESSES = 8 };

/* Smaller than PIPE_BUF, so it crosses a pipe in one piece. */
struct addresses {
    int error; /* of getaddrinfo() */
    int count;
    struct address {
        socklen_t size;
        union {
            struct sockaddr any;
            struct sockaddr_in6 largest;
        };
    } items[MAX_ADDRESSES];
};

static _Noreturn void resolve_into(int fd, const char *host, int port)
{
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    struct addresses addresses = {0};
    char service[16];
    (void)snprintf(service, sizeof service, "%d", port);
    addresses.error = getaddrinfo(host, service, &hints, &found);
    for (; found && addresses.count < MAX_ADDRESSES; found = found->ai_next) {
        struct address *address = &addresses.items[addresses.count];
        if (found->ai_addrlen > sizeof address->largest)
            continue;
        address->size = found->ai_addrlen;
        memcpy(&address->largest, found->ai_addr, found->ai_addrlen);
        addresses.count++;
    }
    _exit(
        !file_write(fd, (struct span){.data = (const char *)&addresses, .len = sizeof addresses}));
}

/* In a child, because getaddrinfo() heeds neither a signal nor a time limit. */
static bool resolve(struct health *health, const char *host, int port, struct addresses *addresses)
{
    int ends[2];
    if (pipe(ends) != 0)
        return health_lose(health, TROUBLE_UNREACHABLE, "cannot make a pipe: %s", strerror(errno));
    pid_t child = fork();
    if (child == 0)
        resolve_into(ends[1], host, port);
    close(ends[1]);
    int64_t allowance = health_allowance(health);
    bool answered = child > 0 && health_await(health, ends[0], POLLIN, &allowance) &&
                    read(ends[0], addresses, sizeof *addresses) == sizeof *addresses;
    close(ends[0]);
    if (child > 0) {
        kill(child, SIGKILL);
        while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
            continue;
    }
    if (answered && addresses->count)
        return true;
    return health_lose(health, TROUBLE_UNREACHABLE,
                       "cannot look up this name (%s); check imap.host and the network",
                       answered ? gai_strerror(addresses->error) : "no answer");
}

/* Returns 0 or an errno. */
static int reach(struct health *health, int fd, const struct address *address, int64_t allowance)
{
    int error = 0;
    socklen_t size = sizeof error;
    if (fcntl(fd, F_SETFD, FD_CLOEXEC) != 0 || fcntl(fd, F_SETFL, O_NONBLOCK) != 0)
        return errno;
    (void)setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (connect(fd, &address->any, address->size) != 0 && errno != EINPROGRESS)
        return errno;
    if (!health_await(health, fd, POLLOUT, &allowance))
        return ETIMEDOUT;
    return getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &size) == 0 ? error : errno;
}

int dial(struct health *health, const char *host, int port)
{
    struct addresses addresses = {0};
    if (!resolve(health, host, port, &addresses))
        return -1;
    int error = 0;
    for (int i = 0; i < addresses.count && health_ok(health); i++) {
        const struct address *address = &addresses.items[i];
        int fd = socket(address->any.sa_family, SOCK_STREAM, 0);
        if (fd < 0) {
            error = error ? error : errno;
            continue;
        }
        error = reach(health, fd, address, health_allowance(health) / addresses.count);
        if (!error)
            return fd;
        close(fd);
    }
    health_lose(health, TROUBLE_UNREACHABLE,
                "cannot connect to port %d (%s); check imap.host, imap.port and the network", port,
                strerror(error));
    return -1;
}
