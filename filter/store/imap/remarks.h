/* What a server may say in reply to any command: its capabilities, changes to the selected folder,
 * and that it has had enough. */
#ifndef GITBOX_IMAP_REMARKS_H
#define GITBOX_IMAP_REMARKS_H

#include "store/imap/session.h"

/* For an untagged response. */
void remarks_note(struct session *session, const struct response *response);

/* For the tagged one. */
enum answer remarks_conclude(struct session *session, const struct response *response);

/* Whether the last reply says that the mailbox is full. */
bool remarks_blame_quota(const struct session *session);

#endif
