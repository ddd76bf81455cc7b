/* Reads an mbox or a single message, as a stream. The mbox may quote "From " lines or give lengths,
 * and may be several files joined, each with its own line ends. Where it could be split in two
 * ways, there is a warning. Functions report their own failure. */
#ifndef GITBOX_MBOX_H
#define GITBOX_MBOX_H

#include "gitbox/mail/spool.h"

enum separator_form {
    SEPARATOR_UNKNOWN,
    SEPARATOR_UNDATED,
    SEPARATOR_DATED,
    SEPARATOR_CLASSIC, /* one word, and a date as ctime() writes it */
};

struct mbox {
    const char *name; /* for messages */
    int fd;
    uint64_t size; /* 0 if it is not known */
    uint64_t consumed;
    bool failed;

    struct buf buffer; /* private, as is the rest */
    struct span ahead;
    uint64_t lines;
    unsigned oddities; /* those that have had their warning */
    bool at_end, is_mbox;
    enum separator_form first_form;

    /* Of the message that is being read. */
    bool has_odd_line_ends;
    uint64_t stated_end; /* by its Content-Length; or 0 */
    enum { LENGTH_UNTRIED, LENGTH_FITS, LENGTH_MISFITS } length;
};

enum mbox_status { MBOX_OK, MBOX_UNREADABLE, MBOX_NOT_MAIL };

/* Opens `path`, or standard input for "-", and checks that it starts like mail or is empty. Call
 * mbox_close() whatever the result. The buffer belongs to the arena. */
enum mbox_status mbox_open(struct arena *arena, const char *path, struct mbox *mbox);
void mbox_close(struct mbox *mbox);

/* Appends the next message to an empty spool, with any "From " line on top, and quoting undone.
 * Lines that end in CR alone get LF. False at the end, and after a failure, which sets `failed`. */
bool mbox_next(struct mbox *mbox, struct spool *message);

/* Whether another message follows. */
bool mbox_has_more(const struct mbox *mbox);

/* Whether `bytes` are an mbox of more than one message. */
bool mbox_holds_several(struct span bytes);

#endif
