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

struct inspection {
    bool move, uidplus, idle, gmail;
    bool keywords; /* INBOX keeps new ones */
    bool can_move; /* by any safe means */
    const char *prefix;
    char separator;
    struct names missing; /* the watched folders that cannot be swept there */
};

#endif
