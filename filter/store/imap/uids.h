/* Sets of UIDs, and the commands that take or give them. All act on the selected folder. */
#ifndef GITBOX_IMAP_UIDS_H
#define GITBOX_IMAP_UIDS_H

#include "store/imap/session.h"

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
const char *uids_command(const struct session *session, struct arena *arena, const char *verb,
                         struct uids *rest, const char *tail);

/* Runs such commands until one fails, which is not reported. `*rest` keeps what is not done. */
enum answer uids_run(struct session *session, const char *verb, struct uids *rest,
                     const char *tail);

/* Adds those that fit the criteria, in any order. A refusal is not reported. */
enum answer uids_search(struct session *session, struct arena *arena, const char *criteria,
                        struct uids *found);

/* These two report their failure, naming `folder`. */
bool uids_from(struct session *session, struct arena *arena, const char *folder, uint32_t first,
               struct uids *found);
bool uids_present(struct session *session, struct arena *arena, const char *folder,
                  const struct uids *asked, struct uids *found);

#endif
