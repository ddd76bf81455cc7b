/* The IMAP store, from the bottom up:
 *
 *   channel.h    channel, dial, secret           time limits, TLS, TCP, the password command
 *   response.h   response, grammar               bytes to responses, and those to structures
 *   client.h     client, login, uids             commands and replies
 *   internal.h   folders, select, fetch, cache   what commands act on
 *                list, read, locate, wait        the operations that change nothing
 *                put                             the digest's upload
 *   ticket.h     apply, move, arrivals, label    changes to mail that is there */
#ifndef GITBOX_IMAP_INTERNAL_H
#define GITBOX_IMAP_INTERNAL_H

#include "cache.h"
#include "client.h"

/* The server's folders, under our names for them. */

/* A UIDVALIDITY, and the lowest UID that new mail can get. Zero if nothing is known. */
struct watermark {
    uint32_t validity, next;
};

/* There is one for each name, whether or not the server has it, until the connection ends. */
struct imap_folder {
    const char *name;
    const char *quoted;      /* for commands; NULL if no command can carry the name */
    bool is_listed;          /* the server has it, and it can hold mail */
    enum role role;          /* by its own attributes */
    struct watermark seen;   /* lately, so that mail which we send there will lie above it */
    struct watermark listed; /* by its last list() */
};

struct directory {
    struct client *client;
    struct arena arena;
    struct namespaces namespaces;
    struct spelling spelling;
    ARRAY_OF(struct imap_folder *) all;
    struct table by_name;
    bool is_complete; /* the last LIST was understood */
    bool is_fresh;    /* and came in this round of work */
};

/* Learns the server's spelling and folders. Release the directory by freeing its arena. */
bool directory_start(struct directory *directory, struct client *client);

/* Asks for the folders again. */
bool directory_refresh(struct directory *directory);

struct imap_folder *directory_folder(struct directory *directory, const char *name);
enum role directory_role(const struct directory *directory, const struct names *trash,
                         const struct imap_folder *folder);

/* Updates `folder->seen` without selecting it. A refusal, as for a folder that is missing, is not
 * reported. */
bool imap_status(struct client *client, struct imap_folder *folder);

/* Creates and subscribes a folder if it is missing, and leaves `folder->seen` below any mail that
 * arrives from now on. With `afresh`, mail that is there already lies below it. */
bool imap_provide(struct directory *directory, struct imap_folder *folder, bool afresh);

enum access { ACCESS_READ, ACCESS_WRITE };

struct selection {
    struct imap_folder *folder; /* or NULL */
    enum access access;
    struct watermark mark; /* when it was opened, or listed since */
    struct arena arena;
    struct names permanent; /* flags that it keeps */
    bool keeps_all;         /* it did not say */
};

struct imap {
    struct store store;
    struct imap_account account;
    struct arena arena;    /* owns this, its strings and `warnings` */
    struct table warnings; /* those that have been given */

    /* These last for one connection. */
    bool is_dialled;
    struct client client;
    struct directory directory;
    struct selection selection;
    struct cache cache;
};

static inline struct imap *imap_of(struct store *store)
{
    return (struct imap *)store;
}

/* Says something once for the life of the store. */
void imap_warn(struct imap *imap, const char *subject, const char *format, ...) PRINTF_LIKE(3, 4);

/* select.c. RESULT_GONE, which is not reported, means that there is no such folder. */
enum result imap_select(struct imap *imap, struct imap_folder *folder, enum access access);

/* The same, but even if it is selected, so that the client's view is up to date. */
enum result imap_reopen(struct imap *imap, struct imap_folder *folder, enum access access);

/* Whether the selected folder, opened for writing, keeps a flag or a keyword. */
bool imap_keeps(const struct imap *imap, const char *label);

/* list.c. A key is "UIDVALIDITY.UID". Its UID is 0 unless it is of that `validity`. */
const char *imap_key(struct arena *arena, uint32_t validity, uint32_t uid);
uint32_t imap_key_uid(const char *key, uint32_t validity);

/* Rows of the table of operations. */
bool imap_folders(struct store *store, struct arena *arena, struct listed_folders *folders);
bool imap_list(struct store *store, struct arena *arena, const char *name, const char **cursor,
               struct places *places);
void imap_read(struct store *store, struct lookups *fetches);
bool imap_locate(struct store *store, struct arena *arena, struct lookups *searches);
bool imap_put(struct store *store, struct arena *arena, struct new_message *message);
bool imap_connect(struct store *store);
bool imap_wait(struct store *store, const char *folder, int seconds);
void imap_apply(struct store *store, struct arena *arena, struct changes *changes);

/* fetch.c. Asking for messages, a folder at a time. */

struct want {
    uint32_t uid; /* may occur twice; 0 is gone */
    enum result result;
    void *owner;
    const char *key;          /* only for imap_visit() */
    struct identity identity; /* set when it is done, unless only flags were asked for */
};

struct wants {
    struct want *items;
    size_t count;
};

struct visit {
    struct imap_folder *folder;
    struct wants wants;
};

struct visits {
    struct visit *items;
    size_t count;
};

/* Adds a want to the visit to its folder. That to the selected folder comes first. */
void imap_plan_visit(const struct imap *imap, struct arena *arena, struct visits *visits,
                     struct imap_folder *folder, struct want want);

/* Selects the folder, and gives each want the UID in its key. Failing that, each gets the result.
 */
enum result imap_visit(struct imap *imap, struct visit *visit, enum access access);

struct errand {
    enum extent extent;

    /* Called as each message comes, and may be NULL. With EXTENT_FLAGS it can be called again for
     * the same want, which can even turn out to be gone. */
    void (*take)(void *context, struct want *want, const struct fetched *fetched);
    void *context;
};

/* Both act on the selected folder, sort the wants by UID and set each result. They return false if
 * any has failed. */
bool imap_fetch(struct imap *imap, struct wants *wants, const struct errand *errand);

/* Only finds out whether each is there, and its identity. What is in the cache is not fetched. */
bool imap_identify(struct imap *imap, struct wants *wants);

/* For a UID of the selected folder. */
uint64_t imap_cache_key(const struct imap *imap, uint32_t uid);

/* Whether a message has this Message-ID, or that is "". */
bool identity_fits(const struct identity *identity, const char *message_id);

#endif
