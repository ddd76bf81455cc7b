/* Single values, and how far the mailbox has been gone through. Failure and ownership are as in
 * ledger.h. */
#ifndef GITBOX_NOTES_H
#define GITBOX_NOTES_H

#include "gitbox/ledger.h"

/* "" if there is none. */
const char *notes_get(struct ledger *ledger, struct arena *arena, const char *name);
void notes_set(struct ledger *ledger, const char *name, const char *value);
void notes_set_unless_there(struct ledger *ledger, const char *name, const char *value);

/* The mailbox that the ledger was last used with. */
#define NOTE_MAILBOX "mailbox"

/* Set once that mailbox is known to have been filed under another ledger: an earlier one, or
 * another computer's. */
#define NOTE_OTHER_LEDGER "other ledger"

/* What has been done with the message at some place. The ledger stores these. */
enum stage { STAGE_UNSEEN, STAGE_LEARNED, STAGE_SWEPT };

/* A store's cursor for a folder, up to which all has reached a stage; or "". */
const char *notes_cursor(struct ledger *ledger, struct arena *arena, const char *mailbox,
                         const char *folder, enum stage stage);
void notes_set_cursor(struct ledger *ledger, const char *mailbox, const char *folder,
                      enum stage stage, const char *cursor);

/* A place is known by its store's token. Its stage is only ever raised. */
enum stage notes_stage(struct ledger *ledger, uint64_t token);
void notes_set_stage(struct ledger *ledger, const char *folder, uint64_t token, enum stage stage);

/* Whether any place has a stage, which none has until a listing has been finished. */
bool notes_have_places(struct ledger *ledger);

struct tokens {
    uint64_t *items;
    size_t count;
};

/* Forgets the places in `folders`, or in any for NULL, that are not among `listed`. It sorts that.
 */
void notes_forget_places(struct ledger *ledger, const struct names *folders, struct tokens *listed);

#endif
