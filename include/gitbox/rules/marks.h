/* The threads that the user has muted or follows. They live in a text file beside the
 * configuration, so that they outlast the ledger: a line "mute apache/tvm#9126" for each. */
#ifndef GITBOX_MARKS_H
#define GITBOX_MARKS_H

#include "gitbox/rules/config.h"

enum mark { MARK_NONE, MARK_MUTE, MARK_FOLLOW };
extern const char *const mark_names[];

struct marked_thread {
    enum mark mark;
    struct thread_key key; /* after aliases */
};

struct marked_threads {
    struct marked_thread *items;
    size_t count;
};

struct marks {
    struct marked_threads threads;
    struct marked_threads by_folder; /* muted by a mail in `mute_folder`; see mutes_read_folder() */
    struct names errors;             /* "FILE:LINE: what" for each line that is ignored */
};

const char *marks_path(struct arena *arena, const struct config *config);

/* A missing file is an empty one. The result belongs to the arena. */
struct marks marks_load(struct arena *arena, const struct config *config);

enum mark marks_find(const struct marks *marks, const struct config *config,
                     const struct thread_key *key);

/* Replaces the thread's line, or removes it for MARK_NONE. Other lines stay as they are. Reports
 * its own failure. */
bool marks_store(struct arena *arena, const struct config *config,
                 const struct marked_thread *thread);

#endif
