/* The connection: time limits, TCP, TLS, and the secret that goes over it. */
#ifndef GITBOX_IMAP_CHANNEL_H
#define GITBOX_IMAP_CHANNEL_H

#include <gnutls/gnutls.h>

#include "bounds.h"
#include "gitbox/store/imap.h"

/* How a connection fares, and waiting on its behalf. */

struct health {
    const char *host;
    int timeout; /* in seconds */
    struct trouble trouble;
    bool is_leaving; /* the last commands are sent although the program was asked to stop */
    bool has_slept;  /* the process did not run for a while; cleared by whoever wants to know */

    /* The server's last complaint since a command succeeded, which may be why it hangs up. */
    char complaint[400];
    bool is_barred; /* it called a sound command BAD, which waiting does not mend */
};

/* IMAP_TIMEOUT_SECONDS, or what the environment says. */
int health_usual_timeout(void);

/* Milliseconds on a clock that goes on while the computer sleeps. */
int64_t health_clock(void);

/* Gives the connection up. Only the first loss is reported. Returns false. */
bool health_lose(struct health *health, enum trouble_kind kind, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Loses a connection that the server has closed, with these last words or "". Returns false. */
bool health_closed(struct health *health, const char *last_words);

/* False if the connection is lost, as it is once the program has been asked to stop. */
bool health_ok(struct health *health);

/* The timeout in milliseconds. */
int64_t health_allowance(const struct health *health);

/* Waits for poll() `events` on `fd`, which may be -1, and takes the time from `*allowance`. False
 * when that is spent, which is not reported, or when the connection is lost. */
bool health_await(struct health *health, int fd, short events, int64_t *allowance);

/* Makes a TCP connection within the time limit. A socket that does not block, or -1 with the
 * connection lost. */
int dial(struct health *health, const char *host, int port);

/* Bytes to and from a server, over verified TLS. Whatever returns false has lost the connection,
 * unless it says otherwise. */

struct channel {
    struct health *health;
    int fd;               /* or -1 */
    gnutls_session_t tls; /* NULL before channel_secure() */
    gnutls_certificate_credentials_t trust;
    gnutls_typed_vdata_st required[2]; /* of the certificate; GnuTLS keeps a pointer */
    int64_t allowance;                 /* milliseconds that the server may still keep us waiting */
    struct span unread;                /* of `buffer`; the reader takes from its front */
    char buffer[16384];
};

/* Connects in plain text. Even after a failure, call channel_close(). */
bool channel_open(struct channel *channel, const struct imap_account *account);

/* Starts TLS, and verifies the certificate and the host's name. */
bool channel_secure(struct channel *channel, const struct imap_account *account);

/* Sends everything, with a fresh allowance. */
bool channel_write(struct channel *channel, struct span bytes);

/* Makes sure that `unread` is not empty. */
bool channel_fill(struct channel *channel);

/* The same, but the server may stay silent for `milliseconds`; false then means no loss. It also
 * gives up once the process has slept. */
bool channel_listen(struct channel *channel, int64_t milliseconds);

/* Sends last words over TLS, and waits briefly for an answer. It reports nothing. */
void channel_send_last(struct channel *channel, struct span words, int64_t milliseconds);

void channel_close(struct channel *channel);

/* The password or token, from the user's command. */

struct secret {
    char text[IMAP_MAX_SECRET + 2]; /* room for a line end, or to see that there is none */
};

/* Runs `command` and keeps the first line that it prints. A failure loses the connection. Either
 * way, call secret_wipe(). */
bool secret_obtain(struct health *health, const char *command, struct secret *secret);

void secret_wipe(void *bytes, size_t size);

#endif
