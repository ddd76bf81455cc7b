/* Writing a message out: our headers on top, incoming X-GitBox-* fields dropped, and every other
 * byte as it came. Memory use does not depend on the message. */
#ifndef GITBOX_STAMP_H
#define GITBOX_STAMP_H

#include "gitbox/mail/spool.h"

enum stamp_target {
    STAMP_FOR_HOST,    /* an envelope line stays first; line ends stay */
    STAMP_FOR_MAILDIR, /* no envelope line; a CRLF message without a NUL gets LF */
    STAMP_FOR_MBOX,    /* as mboxrd, with its envelope line if that is sound; line ends stay */
};

/* `headers` is lines that end in "\n", or "". Returns false with errno set if the message was not
 * written whole. */
bool stamp_write(int fd, struct spool *message, const char *headers, enum stamp_target target);

/* `text` as an ASCII field value: itself, or an RFC 2047 encoded word. */
const char *stamp_encode(struct arena *arena, const char *text);

#endif
