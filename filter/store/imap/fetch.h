/* Asking for messages of the selected folder by UID. */
#ifndef GITBOX_IMAP_FETCH_H
#define GITBOX_IMAP_FETCH_H

#include "store/imap/internal.h"

enum depth { DEPTH_LABELS, DEPTH_HEADER, DEPTH_WHOLE };

struct want {
    uint32_t uid; /* may occur twice; 0 is gone */
    enum result result;
    void *owner;
    struct identity identity; /* set when it is done, unless only labels were asked for */
};

struct wants {
    struct want *items;
    size_t count;
};

struct errand {
    enum depth depth;

    /* Called as each message comes, and may be NULL. With DEPTH_LABELS it can be called again for
     * the same want, which can even turn out to be gone. */
    void (*take)(void *context, struct want *want, const struct fetched *fetched);
    void *context;
};

/* Both sort the wants by UID and set each result. They return false if any has failed. */
bool imap_fetch(struct imap *imap, struct wants *wants, const struct errand *errand);

/* Only finds out whether each is there, and its identity. What has been read is not fetched. */
bool imap_identify(struct imap *imap, struct wants *wants);

/* The cache's entry for a UID, or NULL. */
struct cached *imap_recall(const struct imap *imap, uint32_t uid);

/* Whether a message has this Message-ID, or that is "". */
bool identity_fits(const struct identity *identity, const char *message_id);

#endif
