/* libetpan's own streams verify no certificate and have no overall time limit. */
#include "channel.h"

#include <arpa/inet.h>
#include <errno.h>
#include <gnutls/x509.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "gitbox/base/complain.h"
#include "gitbox/base/progress.h"
#include "gitbox/base/timeout.h"

enum {
    MAX_TIMEOUT_SECONDS = 24 * 60 * 60,
    SLICE_MS = 1000, /* a signal that comes just before poll() is noticed after this long */
    SLEEP_MS = 3000, /* a slice that lasts so long was slept through */
};

int health_usual_timeout(void)
{
    const char *setting = getenv("GITBOX_IMAP_TIMEOUT");
    struct span text = span_of(setting ? setting : "");
    int64_t seconds;
    if (span_take_number(&text, &seconds) && !text.len && seconds > 0 &&
        seconds <= MAX_TIMEOUT_SECONDS)
        return (int)seconds;
    return IMAP_TIMEOUT_SECONDS;
}

int64_t health_clock(void)
{
#ifdef CLOCK_BOOTTIME
    struct timespec now;
    if (clock_gettime(CLOCK_BOOTTIME, &now) == 0)
        return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
#endif
    return monotonic_milliseconds();
}

bool health_lose(struct health *health, enum trouble_kind kind, const char *format, ...)
{
    if (!health_ok(health))
        return false;
    health->trouble = (struct trouble){.kind = kind, .lost = true};
    struct arena arena = {0};
    va_list args;
    va_start(args, format);
    complain("%s: %s", health->host, arena_vprintf(&arena, format, args));
    va_end(args);
    arena_free(&arena);
    return false;
}

bool health_closed(struct health *health, const char *last_words)
{
    const char *reason = *health->complaint ? health->complaint : last_words;
    if (health->is_barred)
        return health_lose(health, TROUBLE_PROTOCOL,
                           "the server takes no commands (%s); check that IMAP is enabled for "
                           "this account",
                           reason);
    if (!*reason)
        return health_lose(health, TROUBLE_UNREACHABLE,
                           "the connection was closed; try again later");
    return health_lose(health, TROUBLE_UNREACHABLE,
                       "the connection was closed (%s); try again later",
                       *last_words ? last_words : reason);
}

bool health_ok(struct health *health)
{
    if (!health->trouble.lost && !health->is_leaving && progress_interrupted())
        health->trouble = (struct trouble){.kind = TROUBLE_INTERRUPTED, .lost = true};
    return !health->trouble.lost;
}

int64_t health_allowance(const struct health *health)
{
    return (int64_t)health->timeout * 1000;
}

bool health_await(struct health *health, int fd, short events, int64_t *allowance)
{
    while (health_ok(health) && *allowance > 0) {
        int64_t start = health_clock();
        int slice = *allowance < SLICE_MS ? (int)*allowance : SLICE_MS;
        int ready = poll(&(struct pollfd){.fd = fd, .events = events}, 1, slice);
        int64_t spent = health_clock() - start;
        *allowance -= spent;
        health->has_slept |= spent > SLEEP_MS;
        if (ready > 0)
            return true;
    }
    return false;
}

#define AT_LEAST_TLS_1_2 "-VERS-TLS1.0:-VERS-TLS1.1"

bool channel_open(struct channel *channel, const struct imap_account *account)
{
    channel->fd = dial(channel->health, account->host, account->port);
    channel->allowance = health_allowance(channel->health);
    return channel->fd >= 0;
}

static bool too_slow(struct channel *channel)
{
    return health_lose(channel->health, TROUBLE_UNREACHABLE,
                       "no complete answer within %d seconds; %s", channel->health->timeout,
                       channel->tls ? "check the network, or try again later"
                                    : "check that imap.security suits imap.port");
}

/* Waits until a call that would have blocked can go on. TLS may need to write in order to read. */
static bool await(struct channel *channel, bool writing, int64_t *allowance)
{
    if (channel->tls)
        writing = gnutls_record_get_direction(channel->tls);
    return health_await(channel->health, channel->fd, writing ? POLLOUT : POLLIN, allowance);
}

static bool may_go_on(const struct channel *channel, ssize_t result)
{
    if (result >= 0)
        return false;
    return channel->tls ? !gnutls_error_is_fatal((int)result) : errno == EAGAIN || errno == EINTR;
}

static bool load_trust(struct channel *channel, const char *ca_file)
{
    if (gnutls_certificate_allocate_credentials(&channel->trust) < 0)
        out_of_memory();
    if (!ca_file)
        return gnutls_certificate_set_x509_system_trust(channel->trust) > 0 ||
               health_lose(channel->health, TROUBLE_CERTIFICATE,
                           "this system trusts no authority; install ca-certificates, or set "
                           "imap.ca_file");
    return gnutls_certificate_set_x509_trust_file(channel->trust, ca_file, GNUTLS_X509_FMT_PEM) >
               0 ||
           health_lose(channel->health, TROUBLE_CERTIFICATE,
                       "cannot read a PEM certificate from %s; check imap.ca_file", ca_file);
}

static bool is_address(const char *host)
{
    struct in6_addr address;
    return inet_pton(AF_INET, host, &address) == 1 || inet_pton(AF_INET6, host, &address) == 1;
}

/* Returns a GnuTLS status. */
static int prepare(struct channel *channel, const char *host)
{
    if (gnutls_init(&channel->tls, GNUTLS_CLIENT | GNUTLS_NONBLOCK | GNUTLS_NO_SIGNAL) < 0)
        out_of_memory();
    channel->required[0] =
        (gnutls_typed_vdata_st){.type = GNUTLS_DT_DNS_HOSTNAME, .data = (unsigned char *)host};
    channel->required[1] = (gnutls_typed_vdata_st){
        .type = GNUTLS_DT_KEY_PURPOSE_OID, .data = (unsigned char *)GNUTLS_KP_TLS_WWW_SERVER};
    gnutls_session_set_verify_cert2(channel->tls, channel->required, COUNT_OF(channel->required),
                                    0);
    gnutls_transport_set_int(channel->tls, channel->fd);
    gnutls_handshake_set_timeout(channel->tls, 0);
    int status = gnutls_set_default_priority_append(channel->tls, AT_LEAST_TLS_1_2, NULL, 0);
    if (status >= 0)
        status = gnutls_credentials_set(channel->tls, GNUTLS_CRD_CERTIFICATE, channel->trust);
    if (status >= 0 && !is_address(host))
        status = gnutls_server_name_set(channel->tls, GNUTLS_NAME_DNS, host, strlen(host));
    return status;
}

static const char *certificate_problem(unsigned status)
{
    if (status & GNUTLS_CERT_UNEXPECTED_OWNER)
        return "is for another name; check imap.host";
    if (status & (GNUTLS_CERT_EXPIRED | GNUTLS_CERT_NOT_ACTIVATED))
        return "has expired or is not valid yet; check this machine's clock";
    if (status & (GNUTLS_CERT_SIGNER_NOT_FOUND | GNUTLS_CERT_SIGNER_NOT_CA))
        return "is not from a trusted authority; if the server has its own, set imap.ca_file";
    if (status & GNUTLS_CERT_PURPOSE_MISMATCH)
        return "is not meant for a server; ask the server's administrator";
    return "is not valid; ask the server's administrator";
}

bool channel_secure(struct channel *channel, const struct imap_account *account)
{
    if (channel->unread.len)
        return health_lose(channel->health, TROUBLE_CERTIFICATE,
                           "plain text came after STARTTLS, so someone may be tampering with the "
                           "connection; use security = \"tls\" if you can");
    if (!load_trust(channel, account->ca_file))
        return false;
    int status = prepare(channel, account->host);
    if (status >= 0)
        while (may_go_on(channel, status = gnutls_handshake(channel->tls)))
            if (!await(channel, false, &channel->allowance))
                return too_slow(channel);
    if (status == GNUTLS_E_CERTIFICATE_VERIFICATION_ERROR)
        return health_lose(
            channel->health, TROUBLE_CERTIFICATE, "the server's certificate %s",
            certificate_problem(gnutls_session_get_verify_cert_status(channel->tls)));
    if (status == GNUTLS_E_PREMATURE_TERMINATION || status == GNUTLS_E_PULL_ERROR ||
        status == GNUTLS_E_PUSH_ERROR)
        return health_closed(channel->health, "");
    return status >= 0 ||
           health_lose(channel->health, TROUBLE_CERTIFICATE,
                       "cannot start TLS (%s); check that imap.security suits imap.port",
                       gnutls_strerror(status));
}

bool channel_write(struct channel *channel, struct span bytes)
{
    channel->allowance = health_allowance(channel->health);
    while (health_ok(channel->health) && bytes.len) {
        ssize_t sent = channel->tls ? gnutls_record_send(channel->tls, bytes.data, bytes.len)
                                    : send(channel->fd, bytes.data, bytes.len, MSG_NOSIGNAL);
        if (sent > 0)
            bytes = span_from(bytes, (size_t)sent);
        else if (!may_go_on(channel, sent))
            return health_closed(channel->health, "");
        else if (!await(channel, true, &channel->allowance))
            return too_slow(channel);
    }
    return !bytes.len;
}

/* False without a loss if the allowance runs out. */
static bool receive(struct channel *channel, int64_t *allowance)
{
    while (health_ok(channel->health)) {
        ssize_t got =
            channel->tls ? gnutls_record_recv(channel->tls, channel->buffer, sizeof channel->buffer)
                         : recv(channel->fd, channel->buffer, sizeof channel->buffer, 0);
        if (got > 0) {
            channel->unread = (struct span){.data = channel->buffer, .len = (size_t)got};
            return true;
        }
        if (!may_go_on(channel, got))
            return health_closed(channel->health, "");
        if (!await(channel, false, allowance))
            return false;
    }
    return false;
}

bool channel_fill(struct channel *channel)
{
    if (channel->unread.len)
        return true;
    if (!receive(channel, &channel->allowance))
        return too_slow(channel);
    int64_t full = health_allowance(channel->health);
    channel->allowance += full * (int64_t)channel->unread.len / IMAP_PACE;
    if (channel->allowance > full)
        channel->allowance = full;
    return true;
}

bool channel_listen(struct channel *channel, int64_t milliseconds)
{
    channel->allowance = health_allowance(channel->health);
    int64_t deadline = health_clock() + milliseconds;
    while (!channel->unread.len && !channel->health->has_slept && health_ok(channel->health) &&
           health_clock() < deadline)
        receive(channel, &(int64_t){milliseconds < SLICE_MS ? milliseconds : SLICE_MS});
    return channel->unread.len > 0;
}

void channel_send_last(struct channel *channel, struct span words, int64_t milliseconds)
{
    if (gnutls_record_send(channel->tls, words.data, words.len) > 0 &&
        health_await(channel->health, channel->fd, POLLIN, &milliseconds))
        (void)gnutls_record_recv(channel->tls, channel->buffer, sizeof channel->buffer);
}

void channel_close(struct channel *channel)
{
    if (channel->tls && !channel->health->trouble.lost)
        (void)gnutls_bye(channel->tls, GNUTLS_SHUT_WR);
    if (channel->tls)
        gnutls_deinit(channel->tls);
    if (channel->trust)
        gnutls_certificate_free_credentials(channel->trust);
    /* The kernel must not go on trying to deliver a command that we have given up. */
    if (channel->fd >= 0 && channel->health->trouble.lost)
        (void)setsockopt(channel->fd, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1},
                         sizeof(struct linger));
    if (channel->fd >= 0)
        close(channel->fd);
    *channel = (struct channel){.health = channel->health, .fd = -1};
}
