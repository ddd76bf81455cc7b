/* The way that a message came, as the reader's own server wrote it down. Nothing here fails: what
 * cannot be read is silence. Results belong to the arena. */
#ifndef GITBOX_ROUTE_H
#define GITBOX_ROUTE_H

#include "gitbox/base/names.h"
#include "gitbox/mail/mail.h"

/* From the one that is hardest to forge to the easiest. */
enum sign { SIGN_AUTHENTICATION, SIGN_RELAY, SIGN_ENVELOPE, SIGN_COUNT };

/* What one sign says. It may speak and yet name no domain, as when SPF has failed. */
struct route_sign {
    bool speaks;
    struct names domains; /* in lower case: that passed, or the client's name, or the envelope's */
    struct names unchecked; /* those whose check met a temporary error */
};

struct route {
    struct route_sign signs[SIGN_COUNT];
    const char *from; /* the domain in From, as it stands; or "" */
};

struct route route_read(struct arena *arena, const struct mail *mail);

/* The values of the receiver's own Authentication-Results fields, still folded, topmost first. */
struct route_block {
    struct span *items;
    size_t count;
};
struct route_block route_block(struct arena *arena, const struct mail *mail);

/* Whether `name` is `domain`, or lies under it. Case does not count. */
bool route_is_within(const char *name, const char *domain);

#endif
