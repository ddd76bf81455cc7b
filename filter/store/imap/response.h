/* From the server's bytes to responses, and from those to structures. */
#ifndef GITBOX_IMAP_RESPONSE_H
#define GITBOX_IMAP_RESPONSE_H

#include "channel.h"

/* One response from the server, read within the limits of bounds.h. */

struct response {
    struct arena *arena; /* lasts as long as the response */
    uint64_t size;       /* as it was sent */
    bool was_asked_for; /* set by whoever takes it for mail, of which a reply may hold any amount */

    /* Without the line end, and without literals: mail is in `mail` and leaves "" behind, and any
     * other has become a quoted string. */
    struct span line;
    struct spool mail;
    bool has_mail;
    bool is_garbled; /* a literal could not be quoted or kept */

    /* The parts of "TAG [NUMBER] NAME REST". */
    struct span tag, name, rest;
    uint32_t number;
};

/* False if the connection is lost. Either way, call spool_close() on `mail`. */
bool response_read(struct channel *channel, struct arena *arena, struct response *response);

/* Whether it is untagged and has this name. */
bool response_is(const struct response *response, const char *name);

/* Whether the text of a status begins with [CODE ...]. `value` may be NULL. */
bool response_code(struct span text, const char *code, struct span *value);

/* Takes a number that fits 32 bits, and a space after it. */
bool response_take_number(struct span *text, uint32_t *number);

/* Adds a quoted string. False, with nothing added, if `text` has a line end or a NUL. */
bool imap_quote(struct buf *out, struct span text);

/* The responses that have structure. Each function takes a response of its kind, and returns false
 * if that makes no sense. Results belong to the response's arena. */

enum { PART_LABELS = 1, PART_ARRIVAL = 2, PART_SIZE = 4, PART_MAIL = 8 };

struct fetched {
    uint32_t uid;   /* or 0 */
    unsigned parts; /* which of the following have come */
    struct labels labels;
    time_t arrival; /* 0 if it is no date */
    uint64_t size;
    struct spool *mail;
};

/* A UIDVALIDITY, and the lowest UID that new mail can get. Zero if nothing is known. */
struct watermark {
    uint32_t validity, next;
};

struct folder_status {
    struct watermark mark;
    bool is_empty, has_mail; /* neither, if that is not known */
};

struct mailbox_entry {
    const char *name;
    char separator; /* or 0 */
    bool holds_mail;
    struct names attributes; /* without their backslash */
};

struct namespaces {
    struct names personal, foreign; /* prefixes */
    char separator;                 /* of the first personal one, or 0 */
};

/* Adds to what `fetched` has, since a message's parts may come in several responses. */
bool grammar_fetch(struct response *response, struct fetched *fetched);
bool grammar_list(struct response *response, struct mailbox_entry *entry);
bool grammar_namespace(struct response *response, struct namespaces *namespaces);

/* Returns the folder's name, or NULL. */
const char *grammar_status(struct response *response, struct folder_status *status);

/* The set after ALL in an ESEARCH response, which is empty if nothing was found. */
struct span grammar_esearch(const struct response *response);

/* A UIDVALIDITY as a number from 1 that fits 32 bits, even if the server's does not. */
uint32_t grammar_validity(struct span digits);

#endif
