/* Knowing a message by its content, whoever has stored it. */
#ifndef GITBOX_FINGERPRINT_H
#define GITBOX_FINGERPRINT_H

#include "gitbox/mail/mail.h"
#include "gitbox/mail/spool.h"

/* Two bodies have the same one if they are the same byte for byte once they are in a Maildir, where
 * a CRLF message has LF. */
struct body_print {
    uint64_t digest;   /* never 0; of all but the newlines at the end */
    uint64_t newlines; /* which mbox files and some hosts add to */
};

/* False if the message cannot be read, which is reported. */
bool fingerprint_body(struct spool *message, struct body_print *print);
bool body_prints_equal(const struct body_print *a, const struct body_print *b);

/* Of the fields that tell one message from another, and that hosts leave alone. Never 0. */
uint64_t fingerprint_header(const struct mail *mail);

#endif
