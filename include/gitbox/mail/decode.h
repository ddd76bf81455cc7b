/* The encodings that mail and its links come in. Each decoder appends to a buffer, and keeps as it
 * is whatever it cannot read, so that different texts never become equal. */
#ifndef GITBOX_DECODE_H
#define GITBOX_DECODE_H

#include "gitbox/base/arena.h"

/* Stops after the padding, or at the first byte that is not base64. */
void decode_base64(struct buf *text, struct span input);

/* CRLF, LF and a CR that is not the last byte become `line_end`. */
void decode_quoted_printable(struct buf *text, struct span input, struct span line_end);

/* Reads `escape` and two hexadecimal digits as one byte. */
void decode_escapes(struct buf *text, struct span input, char escape);

/* Replaces one byte by another, in place. */
void decode_replace(struct buf *text, char from, char to);

/* Reads HTML's numeric character references, and the common named ones. */
void decode_entities(struct buf *text, struct span input);

/* The text of an HTML document, in roughly the lines that it is shown in. */
void decode_html(struct buf *text, struct span html);

bool charset_needs_conversion(const char *charset);

/* Converts all of `text` to UTF-8, or none of it. */
void charset_convert(struct buf *text, const char *charset);

#endif
