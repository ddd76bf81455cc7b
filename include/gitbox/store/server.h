/* What is learnt of an IMAP server: what it can do, and what has gone wrong. */
#ifndef GITBOX_SERVER_H
#define GITBOX_SERVER_H

#include "gitbox/base/names.h"

enum trouble_kind {
    TROUBLE_NONE,
    TROUBLE_SECRET,      /* the password command failed */
    TROUBLE_LOGIN,       /* the server refused the secret: trying again may lock the account */
    TROUBLE_CERTIFICATE, /* or anything else that rules out a safe connection */
    TROUBLE_UNREACHABLE, /* or silent, or it closed the connection */
    TROUBLE_THROTTLED,
    TROUBLE_QUOTA,
    TROUBLE_NAME,        /* of a folder or a keyword */
    TROUBLE_PROTOCOL,    /* a reply past a limit or without sense, or any other refusal */
    TROUBLE_INTERRUPTED, /* progress_interrupted(); the only one that is not reported */
};

struct trouble {
    enum trouble_kind kind;
    int seconds; /* to wait, if throttled */
    bool lost;   /* nothing more works until the store disconnects */
};

enum { CLAIM_SWEPT_SIZE = 122 };

/* Which computer files mail. It is kept on the server, and no clock enters into it. */
struct claim {
    enum {
        CLAIM_NONE, /* there has never been one, or the reader has deleted it */
        CLAIM_FREE,
        CLAIM_HELD, /* by another */
        CLAIM_OURS, /* its holder is the store's `claimant` */
    } state;
    char holder[64]; /* a `claimant` in lower case, with "-" for all but letters and digits */
    uint32_t beat;   /* goes up with each change */
    char swept[CLAIM_SWEPT_SIZE]; /* the store's `swept` of the last holder that had one */
    char copying[64]; /* the store's own note of a move by COPY that may be half done; or "" */
};

enum claim_result {
    CLAIM_FAILED, /* the connection is lost or the server busy; it may be ours or not */
    CLAIM_TAKEN,
    CLAIM_MISSED,  /* it was no longer as it had been read: read it again */
    CLAIM_REFUSED, /* the server allows no claim; a warning has said so */
};

struct inspection {
    bool move, uidplus, idle, gmail;
    bool keywords; /* INBOX keeps new ones */
    bool can_move; /* by any safe means */
    const char *prefix;
    char separator;
    struct claim claim;
    struct names missing; /* the watched folders that cannot be swept there */
};

#endif
