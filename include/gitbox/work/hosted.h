/* A session whose mail is on an IMAP server. Only the second program links this. Functions report
 * their own failure, and all but the first take only a session that has been through it. */
#ifndef GITBOX_HOSTED_H
#define GITBOX_HOSTED_H

#include "gitbox/store/server.h"
#include "gitbox/work/session.h"

/* Makes the server the session's store, without connecting. */
void hosted_open(struct session *session, const struct imap_account *account);

/* Does nothing if there is a connection already. */
bool hosted_connect(struct session *session);

/* Also forgets any trouble. */
void hosted_hang_up(struct session *session);

/* Whether nothing more will work until then. */
bool hosted_is_lost(struct session *session);

/* The last failure. */
enum trouble_kind hosted_trouble(struct session *session);

/* Connects, and changes nothing. The result belongs to the session's arena; NULL after a failure.
 */
const struct inspection *hosted_inspect(struct session *session);

/* Sorts the watched folders into those that can be swept, as the store names them, and the rest.
 * False if the server did not list its folders. */
bool hosted_find_watched(struct session *session, struct arena *arena, struct names *found,
                         struct names *missing);

#endif
