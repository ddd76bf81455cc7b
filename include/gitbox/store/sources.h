/* The mail that is named on a command line, as one stream of messages: mbox files, single messages,
 * standard input and Maildirs. Functions report their own failure. */
#ifndef GITBOX_SOURCES_H
#define GITBOX_SOURCES_H

#include "gitbox/mail/mbox.h"
#include "gitbox/mail/saved.h"

struct sources {
    size_t failed; /* files that could not be read, or not to their end */

    ARRAY_OF(struct source_file) files; /* private, as is the rest */
    size_t current;
    size_t understood, foreign; /* messages, by the language of their Gmail labels */
};

/* Where a message has come from. */
struct origin {
    const char *file; /* it lasts as long as the arena of sources_open() */
    size_t number;
    const char *folder; /* in a Maildir; otherwise INBOX. It lasts until the next message */
    struct saved_marks marks;
    uint64_t digest; /* the caller's */
};

/* Looks at all of `paths`, and returns the first trouble. Call sources_close() whatever it is.
 * `trash` is the setting, and is borrowed. */
enum mbox_status sources_open(struct arena *arena, const struct names *paths,
                              const struct names *trash, struct sources *sources);
void sources_close(struct sources *sources);

/* Fills an empty spool, and shows progress under `label`. Files come in their order, and a
 * Maildir's mail by date. False at the end, or when progress_interrupted(). */
bool sources_next(struct sources *sources, const char *label, struct spool *message,
                  struct origin *origin);

#endif
