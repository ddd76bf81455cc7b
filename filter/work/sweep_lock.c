/* The lock that keeps sweeps apart. */
#include "sweep.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "gitbox/base/complain.h"
#include "gitbox/base/file.h"
#include "gitbox/base/lock.h"
#include "gitbox/base/progress.h"
#include "gitbox/base/timeout.h"

static const char *lock_path(struct session *session)
{
    return arena_printf(session->arena, "%s-sweep", session->ledger_path);
}

/* The time is kept on the lock's file, so that a look which finds nothing need not write. Without
 * it, the ledger only seems older than it is. */
void sweep_note_look(struct session *session)
{
    (void)utimensat(AT_FDCWD, lock_path(session), NULL, 0);
}

time_t sweep_last_look(struct session *session)
{
    struct stat lock;
    return stat(lock_path(session), &lock) == 0 ? lock.st_mtime : 0;
}

int sweep_try_lock(struct session *session)
{
    const char *path = lock_path(session);
    int lock = file_make_directories(path_parent(session->arena, path)) ? lock_file(path) : -1;
    if (lock < 0 && errno != EWOULDBLOCK)
        complain_errno("lock", path);
    return lock;
}

int sweep_lock(struct session *session, bool quietly)
{
    enum { TRIES_FOR_A_MINUTE = 16 };
    for (int left = !quietly && session_is_on_server(session) ? TRIES_FOR_A_MINUTE : 1; left--;) {
        timeout_renew();
        int lock = sweep_try_lock(session);
        if (lock >= 0 || errno != EWOULDBLOCK || progress_interrupted())
            return lock;
    }
    if (!quietly)
        complain("another sweep is running");
    return -1;
}
