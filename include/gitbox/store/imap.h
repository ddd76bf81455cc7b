/* A mailbox on an IMAP server. Only the second program links this. */
#ifndef GITBOX_IMAP_H
#define GITBOX_IMAP_H

#include "gitbox/rules/account.h"
#include "gitbox/store.h"

/* Does not connect, and so cannot fail. It keeps a copy of the account. */
struct store *imap_open(const struct imap_account *account);

/* Whether a store from imap_open() was opened with these very settings. */
bool imap_serves(struct store *store, const struct imap_account *account);

#endif
