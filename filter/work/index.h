/* The mailbox index: the messages that a mailbox holds, known by their content, whoever stored them
 * and wherever they have been moved. This is how an import stores nothing twice. */
#ifndef GITBOX_INDEX_H
#define GITBOX_INDEX_H

#include "job.h"

/* Its memory belongs to the job's arena. */
struct index {
    struct job *job;
    struct table by_header;   /* those that were there at the start */
    struct table taken;       /* the digests of those that have come since */
    const char *trash, *junk; /* the mailbox's folders for those, or else their usual names */
};

/* Reads the header of every message. One that cannot be read is reported, and counts as not there.
 */
struct index index_make(struct job *job);

/* If the mailbox holds the message, makes it one that has been found there, with memory from
 * `arena`, and returns 0. Otherwise it is in the index from now on, and the result is its digest.
 * Blank lines at the end of a message do not count, since mbox files add and lose them. Nor does a
 * message that was imported as thrown away, unless this one is too: such a one gets a stamp to be
 * known by. */
uint64_t index_add(struct index *index, struct arena *arena, struct message *message);

/* For a message that was not stored after all. */
void index_remove(struct index *index, uint64_t digest);

#endif
