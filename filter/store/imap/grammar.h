/* The responses that have structure, parsed by libetpan. Each function takes a response of its
 * kind, and returns false if that makes no sense. Results belong to the response's arena. */
#ifndef GITBOX_IMAP_GRAMMAR_H
#define GITBOX_IMAP_GRAMMAR_H

#include "store/imap/response.h"

struct fetched {
    uint32_t uid; /* or 0 */
    bool has_labels;
    struct labels labels;
    time_t arrival;
    uint64_t size;
    struct spool *mail; /* or NULL */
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

struct grammar *grammar_new(void);
void grammar_free(struct grammar *grammar);

bool grammar_fetch(struct grammar *grammar, struct response *response, struct fetched *fetched);
bool grammar_list(struct grammar *grammar, struct response *response, struct mailbox_entry *entry);
bool grammar_namespace(struct grammar *grammar, struct response *response,
                       struct namespaces *namespaces);
bool grammar_status(struct grammar *grammar, struct response *response, uint32_t *validity,
                    uint32_t *next);

#endif
