/* Reading a message: its fields, its dates and its text. A `struct mail` borrows the message's
 * bytes; other results belong to the arena. Nothing here fails: what cannot be read is absent. */
#ifndef GITBOX_MAIL_H
#define GITBOX_MAIL_H

#include <time.h>

#include "gitbox/base/arena.h"

enum { MAIL_MAX_DEPTH = 16 };

struct mail {
    struct span header; /* without a byte order mark, an envelope line or the empty line */
    struct span body;
    bool has_body; /* the empty line was found */
};

/* Whether `bytes` begin with an mbox "From " line. */
bool mail_has_envelope(struct span bytes);

/* Whether `bytes` begin with a field name and its colon. */
bool mail_begins_field(struct span bytes);

struct mail mail_split(struct span message);

/* Takes the next field called `name` from `*header`. The value is trimmed, but still folded. */
bool mail_next_field(struct span *header, const char *name, struct span *value);

/* The topmost such field; empty if there is none. */
struct span mail_field(const struct mail *mail, const char *name);

/* The same as one printable line of UTF-8: unfolded, encoded words decoded, cut at 8 KiB. */
const char *mail_field_text(struct arena *arena, const struct mail *mail, const char *name);

/* The address in the text of a field, in lower case, or "". */
const char *mail_address(struct arena *arena, const char *mailbox);

/* The Message-ID without its angle brackets, as visible ASCII, or "". */
const char *mail_message_id(struct arena *arena, const struct mail *mail);

/* The time in a Date field's value, or 0 if it holds none that is valid. */
time_t mail_parse_date(struct span value);

/* The Date, else the oldest Received, else 0. */
time_t mail_claimed_date(const struct mail *mail);

/* The same, but never later than the topmost Received, nor than `now`, which also stands for 0. */
time_t mail_date(const struct mail *mail, time_t now);

/* That limit alone, for a claimed date that has been read already. */
time_t mail_limit_date(const struct mail *mail, time_t claimed, time_t now);

/* The most text, as sent, that is converted from a charset other than UTF-8 or ASCII. Converting
 * can make it eight times as long. */
enum { MAIL_MAX_CONVERTED = 4 << 20 };

enum mail_text_result {
    MAIL_TEXT_FOUND,
    MAIL_TEXT_NONE,
    MAIL_TEXT_TOO_DEEP,
    MAIL_TEXT_TOO_LONG_TO_CONVERT,
};

enum mail_form { MAIL_PLAIN, MAIL_HTML };

/* The first part in that form that is not blank, nor, in a multipart, blank after `trim`. It is
 * untrimmed and decoded, with every CR removed, and HTML as text. It is UTF-8 if the mail's labels
 * are true; bytes that they do not explain are kept as they are. It is empty unless it is found. */
enum mail_text_result mail_text(struct arena *arena, const struct mail *mail, enum mail_form form,
                                struct span (*trim)(struct span text), struct span *text);

#endif
