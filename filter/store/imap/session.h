/* Commands and their replies, and what the server says in passing. */
#ifndef GITBOX_IMAP_SESSION_H
#define GITBOX_IMAP_SESSION_H

#include "base/table.h"
#include "store/imap/grammar.h"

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
    CAPABILITIES_KNOWN = 1 << 11,
};

/* The selected folder, as the server has described it. */
struct view {
    uint32_t validity, next; /* or 0 */
    uint32_t exists;
    bool has_grown;
    bool is_stirred; /* messages have left it or changed */
};

struct session {
    struct health health;
    struct channel channel;
    struct grammar *grammar;

    unsigned capabilities;
    uint32_t message_limit; /* for one command, or 0 */
    struct view view;

    unsigned tag;
    uint64_t received;   /* of the reply, and not asked for */
    int64_t last_answer; /* by monotonic_milliseconds() */
    char reply[400];     /* the text of the last tagged response */

    struct names secrets; /* that the server might echo */
    struct arena round;   /* owns `refusals` */
    struct table refusals;
};

enum answer {
    ANSWER_LOST,
    ANSWER_REFUSED, /* NO or BAD, not yet reported */
    ANSWER_OK,
    ANSWER_CONTINUE, /* these two come only from session_step() */
    ANSWER_DATA,
};

struct command {
    const char *text;
    struct names more; /* a line for each request to continue */

    /* Sees each untagged response. True if that is mail which was asked for. May be NULL. */
    bool (*take)(void *context, struct response *response);
    void *context;
};

enum answer session_run(struct session *session, const struct command *command);
enum answer session_say(struct session *session, const char *text);

/* The steps of session_run(): send a command, send a further line, handle one response. */
bool session_begin(struct session *session, const char *text);
bool session_continue(struct session *session, const char *text);
enum answer session_step(struct session *session, const struct command *command);

bool session_can(const struct session *session, enum capability capability);

/* Whether the last reply has this response code. */
bool session_replied(const struct session *session, const char *code);

/* Reports a failure that leaves the connection usable, once for each `subject` until
 * session_forget(). Returns false. */
bool session_fail(struct session *session, enum trouble_kind kind, const char *subject,
                  const char *format, ...) PRINTF_LIKE(4, 5);

/* Reports that the server would not "VERB FOLDER", with the last reply. Returns false. */
bool session_refused(struct session *session, const char *verb, const char *folder);

void session_forget(struct session *session);

#endif
