/* Telling the line that starts a message in an mbox from a line of its text. Not every writer
 * quotes "From " in a body, so both the line and what follows it must look the part. */
#ifndef GITBOX_SEPARATOR_H
#define GITBOX_SEPARATOR_H

#include "gitbox/mail/mbox.h"

/* Takes a line, and its end, which may be LF, CRLF, CR or CR CR LF. Returns it without that. */
struct span take_any_line(struct span *text);

/* Whether `text` starts with a header that has a field of mail's. */
bool starts_like_mail(struct span text);

/* Of the first line of `text`, by itself. */
enum separator_form separator_form(struct span text);

enum likeness { UNLIKE_SEPARATOR, LIKE_SEPARATOR, IS_SEPARATOR };

/* Of the first line of `text`, after any byte order mark. `any_form` is for a file whose own first
 * line has an unknown one. */
enum likeness separator_likeness(struct span text, bool any_form);

/* Where a separator starts inside `line`, as after `cat` of a file without a last newline; or NULL.
 * The line is the start of `text`. */
const char *separator_within(struct span line, struct span text);

/* How many ">" stand before "From " at the start of `text`, or -1 if it does not start so. */
int separator_quotes(struct span text);

#endif
