/* A sweep's first half: listing the mailbox, and admitting its notices in the order of their dates.
 * Functions report their own failure. */
#ifndef GITBOX_LISTING_H
#define GITBOX_LISTING_H

#include "gitbox/ledger/notes.h"
#include "job.h"

/* A message of the mailbox. There is one for each, so it is small. */
struct listed_mail {
    struct place place;
    union {
        time_t date; /* until it is admitted */
        uint64_t id; /* of its notice, from then on */
    };
    uint32_t arrival, size;
    enum {
        LISTED_UNREAD,    /* or gone */
        LISTED_DELETED,   /* and so to be looked at again by the next sweep */
        LISTED_DONE,      /* there is nothing more to do */
        LISTED_CANDIDATE, /* its header says that it may be a notice */
        LISTED_COPY,
        LISTED_TWIN,
        LISTED_FAILED,
    } state;
    int rank; /* of two with one date, the lower stands for the other */
};

/* Start with the first five fields. The rest belongs to the job's arena. */
struct listing {
    struct job *job;
    enum stage stage; /* that it brings mail to */
    bool only_new;    /* it leaves out what has reached that stage */
    size_t sample;    /* the most messages of a folder to list; 0 for all */
    bool prunes;      /* it forgets the places of mail that has gone */

    ARRAY_OF(struct listed_mail) all;
    ARRAY_OF(struct listed_mail *) notices; /* the candidates among them, oldest first */
    struct names folders, cursors;          /* one of the second for each of the first */
    bool is_of_all_folders;
    bool has_news; /* mail, or a cursor */
    time_t latest; /* the last arrival of a candidate, unless that is in the future */

    struct names whole;   /* the folders that have been listed whole, */
    struct tokens tokens; /* and all that is in them */

    struct arena batch;       /* of the notices that are being admitted, and empty otherwise */
    struct message *messages; /* in that; one for each lookup */
};

/* Sets the policy's `folders` too. It lists the folders in `only`, or if that is empty all but
 * those in `except` and the ones that hold no mail of their own to the reader. False if there are
 * none. */
bool listing_make(struct listing *listing, const struct names *only, const struct names *except);

bool listing_admit(struct listing *listing);

/* Notes how far it has come, which is not past anything that has failed. */
bool listing_finish(struct listing *listing);

#endif
