/* Finding, flagging and moving messages through doveadm, whatever Dovecot's storage. It is run
 * without a shell. Functions report their own failure; results belong to the arena. */
#ifndef GITBOX_DOVEADM_H
#define GITBOX_DOVEADM_H

#include "base/names.h"

struct doveadm {
    struct arena *arena;
    const struct names *command; /* the program and its first arguments */
};

struct hosted {
    const char *mailbox, *mailbox_guid, *uid;
    struct names flags;
};

struct hosted_list {
    struct hosted *items;
    size_t count;
};

/* The messages whose X-GitBox-Copy is `copy`, in `mailbox`, or in any if that is "". */
bool doveadm_find(const struct doveadm *doveadm, const char *mailbox, const char *copy,
                  struct hosted_list *found);

bool doveadm_add_flags(const struct doveadm *doveadm, const struct hosted *message,
                       const struct names *flags);

/* Creates and subscribes to `mailbox` if it is missing. */
bool doveadm_move(const struct doveadm *doveadm, const struct hosted *message, const char *mailbox);

#endif
