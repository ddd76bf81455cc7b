/* Reads an mbox (mboxo or mboxrd, LF or CRLF) or a single message, as a stream. Functions report
 * their own failure. */
#ifndef GITBOX_MBOX_H
#define GITBOX_MBOX_H

#include "mail/spool.h"

struct mbox {
    const char *name; /* for messages */
    int fd;
    uint64_t size; /* 0 if it is not known */
    uint64_t consumed;
    bool failed;

    struct buf buffer; /* private, as is the rest */
    struct span ahead;
    bool at_end, is_mbox, is_patch_series;
};

enum mbox_status { MBOX_OK, MBOX_UNREADABLE, MBOX_NOT_MAIL };

/* Opens `path`, or standard input for "-", and checks that it starts like mail. Call mbox_close()
 * whatever the result. The buffer belongs to the arena. */
enum mbox_status mbox_open(struct arena *arena, const char *path, struct mbox *mbox);
void mbox_close(struct mbox *mbox);

/* Appends the next message to an empty spool, without its "From " line and with quoting undone.
 * False at the end, and after a failure, which sets `failed`. */
bool mbox_next(struct mbox *mbox, struct spool *message);

/* Whether another message follows. */
bool mbox_has_more(const struct mbox *mbox);

#endif
