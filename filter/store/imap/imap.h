/* A mailbox on an IMAP server. The functions here take only a store from imap_open().
 *
 * Operations connect on first use. Once a connection is lost, or could not be made, they fail at
 * once and silently until imap_disconnect(). */
#ifndef GITBOX_IMAP_H
#define GITBOX_IMAP_H

#include "mail/account.h"
#include "mail/hosting.h"
#include "store/store.h"

struct imap_trouble {
    enum trouble_kind kind;
    int seconds; /* to wait, if throttled */
    bool lost;   /* nothing more works until imap_disconnect() */
};

/* Does not connect. It keeps a copy of the account. */
struct store *imap_open(const struct imap_account *account);

/* Whether the store was opened with these very settings. */
bool imap_serves(struct store *store, const struct imap_account *account);

/* Does nothing if there is a connection already. */
bool imap_connect(struct store *store);

/* Forgets the connection, all that was learnt over it, and any trouble. */
void imap_disconnect(struct store *store);

/* Between rounds of work: drops the messages kept from reading, the list of folders, and any
 * trouble but a loss. */
void imap_forget(struct store *store);

/* The last failure. */
struct imap_trouble imap_trouble(struct store *store);

/* All but `missing`. NULL after a failure. */
struct inspection *imap_inspect(struct store *store, struct arena *arena);

/* Waits until `folder` has mail that its last list() on this connection did not see, or for so
 * many seconds. That mail may have left again. False after a failure or an interruption. */
bool imap_wait(struct store *store, const char *folder, int seconds);

#endif
