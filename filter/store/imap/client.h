/* Speaking IMAP over a channel. */
#ifndef GITBOX_IMAP_CLIENT_H
#define GITBOX_IMAP_CLIENT_H

#include "gitbox/base/table.h"
#include "response.h"

/* Commands and their replies, and what the server says in passing. */

enum capability {
    CAN_PLAIN = 1 << 0,
    CAN_XOAUTH2 = 1 << 1,
    CAN_SASL_IR = 1 << 2,
    CANNOT_LOGIN = 1 << 3,
    CAN_NAMESPACE = 1 << 4,
    CAN_SPECIAL_USE = 1 << 5,
    CAN_LIST_EXTENDED = 1 << 6,
    CAN_MOVE = 1 << 7,
    CAN_UIDPLUS = 1 << 8,
    CAN_IDLE = 1 << 9,
    CAN_GMAIL = 1 << 10,
    CAN_LIST_STATUS = 1 << 11,
    CAN_ID = 1 << 12,
    CAPABILITIES_KNOWN = 1 << 13,
};

/* The selected folder, as the server has described it. */
struct view {
    uint32_t validity, next; /* or 0 */
    uint32_t exists;         /* or near UINT32_MAX, if it has not said */
    bool has_grown;          /* since it was opened or listed */
    bool has_changed; /* messages have come, left or changed; cleared by whoever messages to know */
};

struct client {
    struct health health;
    struct channel channel;

    unsigned capabilities;
    uint32_t message_limit; /* for one command, or 0 */
    struct view view;

    uint32_t sent, answered; /* commands so far */
    bool is_out_of_order;    /* a reply has overtaken another, among those sent together */
    bool has_said_bye;
    bool search_fails;   /* SEARCH has missed mail that FETCH shows */
    uint64_t received;   /* of the reply, and not asked for */
    int64_t last_answer; /* by health_clock() */
    char reply[400];     /* the text of the last tagged response */

    struct names secrets; /* that the server might echo */
    struct arena round;   /* owns `refusals` */
    struct table refusals;
};

enum answer {
    ANSWER_LOST,
    ANSWER_REFUSED, /* NO or BAD, not yet reported */
    ANSWER_OK,
    ANSWER_CONTINUE, /* the server wants more of the command */
    ANSWER_DATA,     /* only from client_read() */
};

/* Takes the untagged responses of one name. Where one is passed, it may be NULL. */
struct reader {
    const char *name; /* or NULL for all */
    void (*take)(void *context, struct response *response);
    void *context;
};

/* Runs a command of one line. */
enum answer client_ask(struct client *client, const struct reader *reader, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* The same in halves, so that several commands take one round trip. Each client_await() ends at
 * the next tagged response, which may be that of a later command: see `is_out_of_order`. */
void client_send(struct client *client, const char *format, ...) PRINTF_LIKE(2, 3);
enum answer client_await(struct client *client, const struct reader *reader);

/* For a command of several lines. The first two send a line, and await the answer. The third takes
 * the last such answer, and loses the connection if that asks for still more. */
enum answer client_begin(struct client *client, const char *line);
enum answer client_continue(struct client *client, const char *line);
enum answer client_finish(struct client *client, enum answer answer);

/* Handles one response. */
enum answer client_read(struct client *client, const struct reader *reader);

bool client_can(const struct client *client, enum capability capability);

/* Whether the last reply has this response code. */
bool client_replied(const struct client *client, const char *code);

/* Whether its text has this phrase, in any case. */
bool client_mentions(const struct client *client, const char *phrase);

/* Whether it says that there is no such folder. */
bool client_says_no_folder(const struct client *client);

/* Whether it says that the same command may work later. */
bool client_may_retry(const struct client *client);

/* Reports a failure that leaves the connection usable, once for each `subject` until
 * client_forget(). Returns false. */
bool client_fail(struct client *client, enum trouble_kind kind, const char *subject,
                 const char *format, ...) PRINTF_LIKE(4, 5);

/* Reports that the server would not "VERB FOLDER", with the last reply. Returns false. */
bool client_refused(struct client *client, const char *verb, const char *folder);

void client_forget(struct client *client);

/* Whether the last reply says that the mailbox is full. */
bool client_is_over_quota(const struct client *client);

/* From nothing to a client that is logged in, and back. */

/* Makes a client that is not connected. It must not move afterwards. */
void login_prepare(struct client *client, const struct imap_account *account);

/* A failure loses the connection. */
bool login_start(struct client *client, const struct imap_account *account);

/* Releases the client, connected or not. */
void login_end(struct client *client);

/* Sets of UIDs, and the commands that take or give them. All act on the selected folder. */

struct uids {
    uint32_t *items;
    size_t count;
};

/* For qsort(), of UIDs or of structures that begin with one. */
int uids_compare(const void *a, const void *b);

/* Sorts, and drops repeats. The functions below take and give sets in that form. */
void uids_sort(struct uids *uids);
bool uids_has(const struct uids *uids, uint32_t uid);

/* Takes as many UIDs from the front as one command can carry, and returns "UID VERB SET TAIL". */
const char *uids_command(const struct client *client, struct arena *arena, const char *verb,
                         struct uids *rest, const char *tail);

/* Run one such command, or all until one fails, which is not reported. `*rest` keeps what is not
 * done. */
enum answer uids_run_once(struct client *client, const char *verb, struct uids *rest,
                          const char *tail);
enum answer uids_run(struct client *client, const char *verb, struct uids *rest, const char *tail);

/* The context of uids_take(), which takes responses of any name. */
struct hits {
    struct arena *arena;
    struct uids *uids;
    bool is_garbled;
};

void uids_take(void *hits, struct response *response);

/* Adds those that fit the criteria, in any order. A refusal is not reported. */
enum answer uids_search(struct client *client, struct arena *arena, const char *criteria,
                        struct uids *found);

/* These two report their failure, naming `folder`. */
bool uids_from(struct client *client, struct arena *arena, const char *folder, uint32_t first,
               struct uids *found);
bool uids_present(struct client *client, struct arena *arena, const char *folder,
                  const struct uids *asked, struct uids *found);

#endif
