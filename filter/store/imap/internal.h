/* The IMAP store, from the bottom up:
 *
 *   health, dial, channel, secret   time limits, TCP, TLS, the password command
 *   response, grammar               bytes to responses, and those to structures
 *   session, remarks, login         commands and replies
 *   folders, create, select, uids   what commands act on
 *   cache, fetch                    messages by UID
 *   list, read, locate, idle        the operations that change nothing
 *   apply, task, move, arrivals,
 *   label                           the one that does */
#ifndef GITBOX_IMAP_INTERNAL_H
#define GITBOX_IMAP_INTERNAL_H

#include "store/imap/cache.h"
#include "store/imap/folders.h"
#include "store/imap/uids.h"

enum access { ACCESS_READ, ACCESS_WRITE };

struct selection {
    struct imap_folder *folder; /* or NULL */
    enum access access;
    bool is_read_only; /* although we asked to write */
    struct arena arena;
    struct names permanent; /* flags that it keeps */
    bool keeps_all;         /* it did not say */
};

struct imap {
    struct store store;
    struct imap_account account;
    struct arena arena;    /* owns this, its name and `warnings` */
    struct table warnings; /* those that have been given */

    /* These last for one connection. */
    bool is_dialled;
    struct session session;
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

/* The same for reading, but even if it is selected, so that the session's view is up to date. */
enum result imap_reselect(struct imap *imap, struct imap_folder *folder);

/* Whether the selected folder, opened for writing, keeps a flag or a keyword. */
bool imap_keeps(const struct imap *imap, const char *label);

/* Adds a folder that is not yet in a list of those to visit. The selected one comes first. */
void imap_plan_visit(const struct imap *imap, struct arena *arena, struct imap_folders *visits,
                     struct imap_folder *folder);

/* list.c. A key is "UIDVALIDITY.UID". Its UID is 0 unless it is of that `validity`. */
const char *imap_key(struct arena *arena, uint32_t validity, uint32_t uid);
uint32_t imap_key_uid(const char *key, uint32_t validity);
uint64_t imap_uid_token(const char *folder, uint32_t validity, uint32_t uid);

/* Rows of the table of operations. */
bool imap_folders(struct store *store, struct arena *arena, struct listed_folders *folders);
bool imap_list(struct store *store, struct arena *arena, const char *name, const char **cursor,
               struct places *places);
uint64_t imap_token(struct store *store, const struct place *place);
void imap_read(struct store *store, struct fetches *fetches);
bool imap_locate(struct store *store, struct arena *arena, struct searches *searches);
void imap_apply(struct store *store, struct arena *arena, struct orders *orders);

#endif
