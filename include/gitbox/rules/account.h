/* Where a mailbox is hosted, and how to log in to it. */
#ifndef GITBOX_ACCOUNT_H
#define GITBOX_ACCOUNT_H

enum imap_security { SECURITY_TLS, SECURITY_STARTTLS };
enum imap_auth { AUTH_PASSWORD, AUTH_XOAUTH2 };

struct imap_account {
    const char *host, *user;
    const char *password_command; /* for /bin/sh; its first line is the password or token */
    const char *ca_file;          /* instead of the system's authorities; or NULL */
    int port;
    enum imap_security security;
    enum imap_auth auth;
};

#endif
