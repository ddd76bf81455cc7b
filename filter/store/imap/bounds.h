/* What a server, or a password command, may cost. */
#ifndef GITBOX_IMAP_BOUNDS_H
#define GITBOX_IMAP_BOUNDS_H

enum {
    /* How long anything may keep us waiting, unless GITBOX_IMAP_TIMEOUT says otherwise. Each
     * command starts with this allowance, and earns all of it back for every IMAP_PACE bytes. */
    IMAP_TIMEOUT_SECONDS = 120,
    IMAP_PACE = 256 << 10,

    IMAP_MAX_COMMAND = 8000,
    IMAP_MAX_SECRET = 16 << 10,

    /* Of commands that are sent before any reply is read. The server stops reading while we do not,
     * so it must fit the network's buffers, unless the replies are short. */
    IMAP_WINDOW = 32 << 10,
    IMAP_SEARCH_WINDOW = 256 << 10,

    IMAP_MAX_LINE = 16 << 20,          /* enough for a SEARCH to list two million messages */
    IMAP_MAX_PARSED_LINE = 64 << 10,   /* of any other kind */
    IMAP_MAX_STRING = 64 << 10,        /* a literal that is not mail */
    IMAP_MAX_LITERAL = 256 << 20,      /* one that is; it does not lie in memory */
    IMAP_MAX_MESSAGE = (32 << 20) + 1, /* the part of it that is asked for, and kept */
    IMAP_MAX_REPLY = 32 << 20,         /* to one command, apart from the mail that it asks for */

    IMAP_MAX_FOLDERS = 20000,
    IMAP_MAX_NAME = 1000, /* of a folder or a keyword, as it is sent */
};

#endif
