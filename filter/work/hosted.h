/* A session whose mail is on an IMAP server. Only the second program links this. Functions report
 * their own failure. */
#ifndef GITBOX_HOSTED_H
#define GITBOX_HOSTED_H

#include "work/session.h"

/* Makes the configuration's server the session's store, and connects. */
bool hosted_open(struct session *session);

#endif
