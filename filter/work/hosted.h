/* A session whose mail is on an IMAP server. Only the second program links this. Functions report
 * their own failure, and all but the first take only a session that has been through it. */
#ifndef GITBOX_HOSTED_H
#define GITBOX_HOSTED_H

#include "work/session.h"

/* Makes the server the session's store, without connecting. It borrows the account's strings. */
void hosted_open(struct session *session, const struct imap_account *account);

/* Does nothing if there is a connection already. */
bool hosted_connect(struct session *session);

/* Also forgets any setback. */
void hosted_hang_up(struct session *session);

/* Whether nothing more will work until then. */
bool hosted_is_lost(struct session *session);

/* The last failure, by what would mend it. It has been reported. */
enum setback {
    SETBACK_NONE,    /* or the program was asked to stop */
    SETBACK_SETTING, /* the password command, or the name of a folder or tag */
    SETBACK_LOGIN,
    SETBACK_UNSAFE,  /* no verified connection can be had */
    SETBACK_PASSING, /* it may work later as it is */
    SETBACK_FULL,
    SETBACK_PROTOCOL,
};
enum setback hosted_setback(struct session *session);

struct inspection {
    bool move, uidplus, idle, keywords, gmail;
    bool can_move; /* by any safe means */
    const char *prefix;
    char separator;
    struct names missing; /* the watched folders that cannot be swept there */
};

/* Connects, and changes nothing. The result belongs to the session's arena; NULL after a failure.
 */
const struct inspection *hosted_inspect(struct session *session);

/* Sorts the watched folders into those that can be swept, as the store names them, and the rest.
 * False if the server did not list its folders. */
bool hosted_find_watched(struct session *session, struct arena *arena, struct names *found,
                         struct names *missing);

#endif
