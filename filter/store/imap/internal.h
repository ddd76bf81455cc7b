/* The IMAP store, from the bottom up:
 *
 *   channel.h    channel, dial, secret           time limits, TLS, TCP, the password command
 *   response.h   response, grammar               bytes to responses, and those to structures
 *   client.h     client, login, uids             commands and replies
 *   internal.h   folders, select, fetch, cache   what commands act on
 *                list, read, locate, wait        the operations that change nothing
 *                avoid                           what the server hangs up on
 *                put                             the digest's upload
 *                claim, doubles                  which computer files
 *   apply.h      apply, move, arrivals, label    changes to mail that is there */
#ifndef GITBOX_IMAP_INTERNAL_H
#define GITBOX_IMAP_INTERNAL_H

#include "cache.h"
#include "client.h"

/* The server's folders, under our names for them. */

/* There is one for each name, whether or not the server has it, until the connection ends. */
struct imap_folder {
    const char *name;
    const char *quoted;          /* for commands; NULL if no command can carry the name */
    bool is_listed;              /* the server has it, and it can hold mail */
    bool is_parent_only;         /* it has it, but only for other folders */
    enum role role;              /* by its own attributes */
    struct watermark seen;       /* lately, so that mail which we send there will lie above it */
    struct watermark listed;     /* by its last list() */
    struct folder_status status; /* as of the directory's `status_time` */
};

struct imap_folders {
    struct imap_folder **items;
    size_t count;
};

struct directory {
    struct client *client;
    struct arena arena;
    struct namespaces namespaces;
    struct spelling spelling;
    struct imap_folders all;
    struct table by_name;
    bool is_complete;    /* the last LIST was understood */
    bool is_fresh;       /* and came in this round of work */
    int64_t status_time; /* by health_clock(); 0 if the folders' `status` is out of date */
    struct claim claim;  /* by the last LIST */
};

/* Learns the server's spelling and folders. Release the directory by freeing its arena. */
bool directory_start(struct directory *directory, struct client *client);

/* Asks for the folders again. */
bool directory_refresh(struct directory *directory);

/* Asks only for the claim's folders. A refusal loses the connection. */
bool directory_refresh_claim(struct directory *directory);

/* Whether each folder's `status` is recent, and making it so in one round trip. */
bool directory_has_status(const struct directory *directory);
void directory_refresh_status(struct directory *directory);

/* The server's name for a folder, for commands. The folder is not entered. */
const char *directory_quote(const struct directory *directory, struct arena *arena,
                            const char *name);

struct imap_folder *directory_folder(struct directory *directory, const char *name);
enum role directory_role(const struct directory *directory, const struct names *trash,
                         const struct imap_folder *folder);

/* Asks about a folder without selecting it. A refusal, as for one that is missing, is not reported.
 */
bool imap_status(struct client *client, const char *quoted, struct folder_status *status);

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

/* How a Message-ID must be written for the server's SEARCH to find it. */
enum id_form { ID_UNTESTED, ID_BRACKETED, ID_BARE, ID_NOT_FOUND };

struct imap {
    struct store store;
    struct imap_account account;
    struct arena arena;    /* owns this, its strings and `warnings` */
    struct table warnings; /* those that have been given */
    struct table avoided;  /* see avoid.c */
    bool is_wary, has_blamed;

    /* These last for one connection. */
    bool is_dialled;
    bool reorders; /* the server lets commands for different folders overtake each other */
    enum id_form id_form;
    int64_t claim_time; /* of its last renewal, by health_clock(); or 0 */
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

/* avoid.c. A `uid` of 0 stands for the folder. The first reports a "yes". The second is for what
 * was being read when the connection was lost. After the third has said true, run the operation
 * again;
 * `*tries` starts at 0. */
bool avoid_has(struct imap *imap, const struct imap_folder *folder, uint32_t uid);
void avoid_blame(struct imap *imap, const struct imap_folder *folder, uint32_t uid);
bool avoid_reconnect(struct imap *imap, int *tries);

/* select.c. RESULT_GONE, which is not reported, means that there is no such folder. */
enum result imap_select(struct imap *imap, struct imap_folder *folder, enum access access);

/* The same, but even if it is selected, so that the client's view is up to date. */
enum result imap_reopen(struct imap *imap, struct imap_folder *folder, enum access access);

/* A command that changes nothing, and the folder that it is for. */
struct query {
    struct imap_folder *folder;
    const char *command;
    struct reader reader;      /* runs with the folder selected */
    bool is_sent, is_answered; /* in full */
    uint32_t validity;         /* of the folder, if so */
    bool has_mail;             /* likewise */
};

struct queries {
    struct query *items;
    size_t count;
};

/* Opens each folder and runs its command, sending up to `window` bytes in each round trip. Refusals
 * are not reported: the caller tries those again the slow way. */
void imap_query(struct imap *imap, struct queries *queries, size_t window);

/* Whether the selected folder, opened for writing, keeps a flag or a keyword. */
bool imap_keeps(const struct imap *imap, const char *label);

/* list.c. A key is "UIDVALIDITY.UID". Its UID is 0 unless it is of that `validity`. */
const char *imap_key(struct arena *arena, uint32_t validity, uint32_t uid);
uint32_t imap_key_uid(const char *key, uint32_t validity);

/* Rows of the table of operations. */
bool imap_folders(struct store *store, struct arena *arena, struct listed_folders *folders);
bool imap_list(struct store *store, struct arena *arena, const char *name, const char **cursor,
               struct places *places);
void imap_read(struct store *store, struct lookups *lookups); /* those that have RESULT_FAILED */
bool imap_locate(struct store *store, struct arena *arena, struct lookups *lookups);
bool imap_put(struct store *store, struct arena *arena, struct new_message *message);
bool imap_connect(struct store *store);
bool imap_wait(struct store *store, const char *folder, int seconds);
void imap_apply(struct store *store, struct arena *arena, struct changes *changes);

bool imap_read_claim(struct store *store, struct claim *claim);
enum claim_result imap_take_claim(struct store *store, const struct claim *seen);
bool imap_release_claim(struct store *store);

#define CLAIM_PREFIX "GitBox-claim-"

/* claim.c. Whether a folder's name is that of a claim. It replaces `latest` if it outranks that. */
bool claim_note(struct claim *latest, const char *name);

/* Renews the claim if it is ours and that is due. */
void claim_keep(struct imap *imap);

/* Whether mail may be moved now. It renews the claim if that is due, or to give it another note of
 * what is being copied; NULL keeps the note. It reports a "no". */
bool claim_confirm(struct imap *imap, const char *copying);

/* doubles.c. The note for a COPY of these UIDs, and finishing what such a COPY has left. */
const char *doubles_note(struct arena *arena, const struct imap_folder *source,
                         const struct imap_folder *target, const struct uids *uids);
void doubles_remove(struct imap *imap, const char *note);

/* fetch.c. Asking for messages, a folder at a time. */

struct imap_message {
    uint32_t uid; /* may occur twice; 0 is gone */
    enum result result;
    void *owner;
    const char *key;          /* only for batch_open() */
    struct identity identity; /* set when it is done, unless only flags were asked for */
};

struct imap_messages {
    struct imap_message *items;
    size_t count;
};

struct batch {
    struct imap_folder *folder;
    struct imap_messages messages;
    bool was_asked_for; /* all of it, by imap_fetch_together(), and with no refusal */
};

struct batches {
    struct batch *items;
    size_t count;
};

/* Adds a message to the batch for its folder. That for the selected folder comes first. */
void batches_add(const struct imap *imap, struct arena *arena, struct batches *batches,
                 struct imap_folder *folder, struct imap_message message);

/* Selects the folder, and gives each message the UID in its key. Failing that, each gets the
 * result.
 */
enum result batch_open(struct imap *imap, struct batch *batch, enum access access);

#define FACTS "UID FLAGS INTERNALDATE RFC822.SIZE"
#define IDENTITY_FIELDS "From Date Received Message-ID"
#define IDENTITY_ITEMS "(" FACTS " BODY.PEEK[HEADER.FIELDS (" IDENTITY_FIELDS ")])"

struct receiver {
    enum extent extent;
    bool identity_only; /* of EXTENT_HEADER, no more is needed */
    bool skips_cache;
    bool has_asked; /* for these once already, in vain */

    /* Called as each message comes, and may be NULL. With EXTENT_FLAGS it can be called again for
     * the same message, which can even turn out to be gone. */
    void (*take)(void *context, struct imap_message *message, const struct fetched *fetched);
    void *context;
};

/* Both act on the selected folder, sort the messages by UID and set each result. They return false
 * if any has failed. */
bool imap_fetch(struct imap *imap, struct imap_messages *messages, const struct receiver *receiver);

/* Only finds out whether each is there, and its identity. What is in the cache is not fetched. */
bool imap_identify(struct imap *imap, struct imap_messages *messages);

/* Fetches from all the folders in one round trip, where that saves any. It takes out of the batches
 * the messages that came. */
void imap_fetch_together(struct imap *imap, struct batches *batches,
                         const struct receiver *receiver);

/* For a UID of the selected folder. */
uint64_t imap_cache_key(const struct imap *imap, uint32_t uid);

/* Whether a message has this Message-ID, or that is "". */
bool identity_fits(const struct identity *identity, const char *message_id);

#endif
