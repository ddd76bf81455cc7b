/* How far an account has been swept, in the letters that a claim can carry from one computer to the
 * next: the last arrival in any folder, by the server's clock; a digest of the threads that are
 * muted by folder; and a mark for each inbox. No I/O. Results belong to the arena. */
#ifndef GITBOX_SWEPT_H
#define GITBOX_SWEPT_H

#include "gitbox/decide.h"

/* The first two parts. The last arrival is `latest`, or that of `before`, which also gives the
 * mutes if `marks` is NULL. */
const char *swept_begin(struct arena *arena, const struct marks *marks, const char *before,
                        time_t latest);

/* An inbox's mark; "" if `cursor` is. */
const char *swept_mark(struct arena *arena, const char *folder, const char *cursor,
                       enum reach reach);

/* 0 if it tells of no sweep. */
time_t swept_latest(const char *swept);
bool swept_has_mutes(struct arena *arena, const char *swept, const struct marks *marks);

/* Whether the policy's `swept` has the thread as muted. It says no if other changes hide that. */
bool swept_was_muted(struct arena *arena, const struct policy *policy,
                     const struct thread_key *key);

/* Where a message lies, seen from the mark of a sweep that had at least this reach. */
enum side_of_mark { MARK_IS_MISSING, BELOW_MARK, PAST_MARK };
enum side_of_mark swept_side(struct arena *arena, const char *swept, const struct place *place,
                             enum reach reach);

#endif
