/* From nothing to a session that is logged in, and back. */
#ifndef GITBOX_IMAP_LOGIN_H
#define GITBOX_IMAP_LOGIN_H

#include "store/imap/session.h"

/* Makes a session that is not connected. It must not move afterwards. */
void login_prepare(struct session *session, const struct imap_account *account);

/* A failure loses the connection. */
bool login_start(struct session *session, const struct imap_account *account);

/* Releases the session, connected or not. */
void login_end(struct session *session);

#endif
