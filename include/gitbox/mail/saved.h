/* The reader's marks, as mail programs save them in the header of a message in an mbox: mutt and
 * Dovecot in Status and X-Status, Thunderbird in X-Mozilla-*, and Gmail's export in its labels. */
#ifndef GITBOX_SAVED_H
#define GITBOX_SAVED_H

#include "gitbox/mail/mail.h"
#include "gitbox/mail/place.h"

struct saved_marks {
    uint64_t flags;
    enum role role;                                             /* of the folder that it lay in */
    enum { GMAIL_NONE, GMAIL_UNDERSTOOD, GMAIL_FOREIGN } gmail; /* its labels' language */
};

struct saved_marks saved_marks_read(const struct mail *mail);

/* Whether the message had been deleted, or lay in the trash or junk. */
bool saved_marks_discard(const struct saved_marks *marks);

/* Lines to put on top of `mail` so that it has `flags` too; "" if it has them already. They belong
 * to the arena. */
const char *saved_marks_lines(struct arena *arena, const struct mail *mail, uint64_t flags);

#endif
