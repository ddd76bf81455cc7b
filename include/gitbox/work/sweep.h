/* Tidying the mail that is in the mailbox already, and taking that back. Both stop soon after
 * progress_interrupted(), go on past a message that they cannot handle after naming it, and report
 * their own failure. */
#ifndef GITBOX_SWEEP_H
#define GITBOX_SWEEP_H

#include "gitbox/work/session.h"
#include "gitbox/work/summary.h"

struct sweep_options {
    struct names folders; /* as the store names them; none means all without a special role */
    bool refile, only_new;
    bool rebuilds; /* the ledger has been emptied, so it cannot say which labels have been given */
    int64_t undo;  /* the run to reverse instead, or 0 */
    bool rehearse; /* only pretend: the session's ledger must be a private one */

    /* If set, called for each change. It may read the session's ledger. */
    void (*on_step)(const struct step *, void *context);
    void *context;

    /* If set, a rehearsal settles nothing. It tries the rules on every notice, wherever the reader
     * has put it, and calls this with each plan as plan_rules() leaves it. */
    void (*on_trial)(const struct plan *, void *context);
};

/* False if it had to give up. Unless it rehearses, the caller must hold sweep_lock(). */
bool sweep_run(struct session *session, const struct sweep_options *options,
               struct summary *summary);

/* The names of the folders that can be swept. */
struct names sweep_folders(struct session *session, struct arena *arena);

/* The one of `folders` that the user means by a name, a directory or a path; or NULL. */
const char *sweep_find_folder(struct session *session, struct arena *arena,
                              const struct names *folders, const char *argument);

/* Keeps other sweeps out, which would each finish the other's steps. Returns a descriptor whose
 * closing lets them in again, or -1. That another is running is not reported if `quietly`. */
int sweep_lock(struct session *session, bool quietly);

/* The run that an undo without a number means: the last that has anything left to reverse. 0 if
 * there is none. */
int64_t sweep_last_run(struct session *session);

/* As journal_mailbox_of(). */
const char *sweep_mailbox_of(struct session *session, int64_t run);

#endif
