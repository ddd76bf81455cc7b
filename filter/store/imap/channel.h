/* Bytes to and from a server, over verified TLS. Whatever returns false has lost the connection,
 * unless it says otherwise. */
#ifndef GITBOX_IMAP_CHANNEL_H
#define GITBOX_IMAP_CHANNEL_H

#include <gnutls/gnutls.h>

#include "store/imap/health.h"

struct channel {
    struct health *health;
    int fd;               /* or -1 */
    gnutls_session_t tls; /* NULL before channel_secure() */
    gnutls_certificate_credentials_t trust;
    int64_t allowance;  /* milliseconds that the server may still keep us waiting */
    struct span unread; /* of `buffer`; the reader takes from its front */
    char buffer[16384];
};

/* Connects in plain text. Even after a failure, call channel_close(). */
bool channel_open(struct channel *channel, const struct imap_account *account);

/* Starts TLS, and verifies the certificate and the host's name. */
bool channel_secure(struct channel *channel, const struct imap_account *account);

/* Sends everything, and renews the allowance for the reply. */
bool channel_write(struct channel *channel, struct span bytes);

/* Makes sure that `unread` is not empty. */
bool channel_fill(struct channel *channel);

/* The same, but the server may stay silent for `milliseconds`; false then means no loss. */
bool channel_listen(struct channel *channel, int64_t milliseconds);

/* Sends last words over TLS, and waits briefly for an answer. It reports nothing. */
void channel_part(struct channel *channel, struct span words, int64_t milliseconds);

void channel_close(struct channel *channel);

#endif
