/* The server's folders, under our names for them. */
#ifndef GITBOX_IMAP_FOLDERS_H
#define GITBOX_IMAP_FOLDERS_H

#include "store/imap/session.h"

/* A UIDVALIDITY, and the lowest UID that new mail can get. Zero if nothing is known. */
struct watermark {
    uint32_t validity, next;
};

/* There is one for each name, whether or not the server has it, until the connection ends. */
struct imap_folder {
    const char *name;
    const char *quoted; /* for commands; NULL if no command can carry the name */
    bool is_listed;     /* the server has it, and it can hold mail */
    enum role role;     /* by its own attributes */
    struct watermark seen, listed;
};

struct imap_folders {
    struct imap_folder **items;
    size_t count;
};

struct directory {
    struct session *session;
    struct arena arena;
    struct namespaces namespaces;
    struct spelling spelling;
    struct imap_folders all;
    struct table by_name;
    bool is_complete; /* the last LIST was understood */
    bool is_fresh;    /* nothing has happened since */
};

/* Learns the server's spelling and folders. Release the directory by freeing its arena. */
bool directory_start(struct directory *directory, struct session *session);

/* Asks for the folders again. */
bool directory_refresh(struct directory *directory);

struct imap_folder *directory_folder(struct directory *directory, const char *name);
enum role directory_role(const struct directory *directory, const struct imap_folder *folder);

#endif
