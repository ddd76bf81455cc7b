/* What another computer has done to the account, as far as its claim and the mailbox tell. No I/O.
 * Results belong to the arena, and borrow from the arguments. */
#ifndef GITBOX_OTHERS_H
#define GITBOX_OTHERS_H

#include "gitbox/decide.h"

/* How far a sweep has come, in the letters that a claim can carry. That begins with the last
 * arrival in any folder, by the server's clock, which is `latest` or that of `before`. Then there
 * is a mark for each inbox that fits; it is "" if `cursor` is. */
const char *others_begin_marks(struct arena *arena, const char *before, time_t latest);
const char *others_mark(struct arena *arena, const char *folder, const char *cursor,
                        enum reach reach);

/* The copy's filing before it turned up at `found`, for finding_filing(). A move that another
 * computer has probably made is in it already, so that it does not count as the reader's. */
struct filing others_filing_before(struct arena *arena, const struct plan *plan,
                                   const struct found *found);

#endif
