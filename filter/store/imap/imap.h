/* A mailbox on an IMAP server. The functions here take only a store from imap_open().
 *
 * Operations connect on first use. Once a connection is lost, or could not be made, they fail at
 * once and silently until imap_disconnect(). */
#ifndef GITBOX_IMAP_H
#define GITBOX_IMAP_H

#include "mail/account.h"
#include "store/store.h"

enum trouble_kind {
    TROUBLE_NONE,
    TROUBLE_SECRET,      /* the password command failed */
    TROUBLE_LOGIN,       /* the server refused the secret: trying again may lock the account */
    TROUBLE_CERTIFICATE, /* or anything else that rules out a safe connection */
    TROUBLE_UNREACHABLE, /* or silent, or it closed the connection */
    TROUBLE_THROTTLED,
    TROUBLE_QUOTA,
    TROUBLE_NAME,        /* of a folder */
    TROUBLE_PROTOCOL,    /* a reply past a limit or without sense, or any other refusal */
    TROUBLE_INTERRUPTED, /* progress_interrupted(); the only one that is not reported */
};

struct imap_trouble {
    enum trouble_kind kind;
    int seconds; /* to wait, if throttled */
    bool lost;   /* nothing more works until imap_disconnect() */
};

struct imap_abilities {
    bool known; /* false after a failure */
    bool move, uidplus, idle, gmail;
    bool keywords;      /* INBOX keeps new ones */
    const char *prefix; /* valid until imap_disconnect() */
    char separator;
};

enum imap_news { NEWS_FAILED, NEWS_MAIL, NEWS_NONE, NEWS_INTERRUPTED };

/* Does not connect. Borrows the account's strings. */
struct store *imap_open(const struct imap_account *account);

/* Does nothing if there is a connection already. */
bool imap_connect(struct store *store);

/* Forgets the connection, all that was learnt over it, and any trouble. */
void imap_disconnect(struct store *store);

/* Between rounds of work: drops the messages kept from reading, and any trouble but a loss. */
void imap_forget(struct store *store);

/* The last failure. */
struct imap_trouble imap_trouble(struct store *store);

struct imap_abilities imap_abilities(struct store *store);

/* Waits until `folder` has mail that its last list() on this connection did not see. That mail may
 * have left again. */
enum imap_news imap_wait(struct store *store, const char *folder, int seconds);

#endif
