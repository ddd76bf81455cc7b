/* The threads that the user has muted or follows. They live in a text file beside the
 * configuration, so that they outlast the ledger: a line "mute apache/tvm#9126" for each. */
#ifndef GITBOX_MARKS_H
#define GITBOX_MARKS_H

#include "gitbox/base/table.h"
#include "gitbox/rules/config.h"

enum mark { MARK_NONE, MARK_MUTE, MARK_FOLLOW };
extern const char *const mark_names[];

struct marked_thread {
    struct thread_key key; /* after aliases */
    enum mark mark;        /* by the file */
    bool has_mail_in_mute_folder;
    time_t done_date;  /* just after the latest of its mail in `done_folder`; or 0 */
    int64_t done_next; /* the serial of the first copy to come once the last of that lay there */
};

/* Start with `{0}`. */
struct marks {
    ARRAY_OF(struct marked_thread *) threads; /* a later one overrides an earlier */
    struct names errors;                      /* "FILE:LINE: what" for each line that is ignored */
    struct table by_key;                      /* private */
};

const char *marks_path(struct arena *arena, const struct config *config);

/* A missing file is an empty one. The result belongs to the arena. */
struct marks marks_load(struct arena *arena, const struct config *config);

/* A thread's entry, which is made in the arena if need be. `key` is after aliases, and is borrowed.
 */
struct marked_thread *marks_add(struct arena *arena, struct marks *marks,
                                const struct thread_key *key);

/* NULL if it has none. */
const struct marked_thread *marks_get(const struct marks *marks, const struct config *config,
                                      const struct thread_key *key);

/* By the file and by the folders together. */
enum mark marks_find(const struct marks *marks, const struct config *config,
                     const struct thread_key *key);

/* Replaces the thread's line, or removes it for MARK_NONE. Other lines stay as they are. Reports
 * its own failure. */
bool marks_store(struct arena *arena, const struct config *config,
                 const struct marked_thread *thread);

#endif
