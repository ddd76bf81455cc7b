/* A limit on the size of files, such as Postfix puts on all that it runs, caps the ledger too.
 *
 * Postfix drops what a successful command says. So a process that nears its limit also writes that
 * down beside the ledger, and the commands that the user runs pass the warning on. */
#include "internal.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "gitbox/base/complain.h"
#include "gitbox/base/file.h"

#define REMEDY                                                                   \
    "raise the limit (Postfix's mailbox_size_limit), or shrink the ledger with " \
    "`gitbox-filter prune --older-than 180d`"

enum { GROWTH_AT_ONCE = 512 << 10 }; /* when the log is copied back */

/* 0 for none. */
static int64_t own_limit(void)
{
    struct rlimit limit;
    bool is_set = getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY &&
                  limit.rlim_cur <= INT64_MAX;
    return is_set ? (int64_t)limit.rlim_cur : 0;
}

static bool is_near(const char *path, int64_t limit)
{
    struct stat file;
    return limit && stat(path, &file) == 0 && file.st_size + GROWTH_AT_ONCE >= limit - limit / 5;
}

void limit_warn(struct ledger *ledger, bool may_write)
{
    static bool has_warned;
    const char *note = ledger_beside(ledger, "-limit");
    int64_t limit = own_limit(), noted = 0;
    struct span text;
    if (file_read_text(&ledger->arena, note, &text))
        span_take_number(&text, &noted);
    if (!is_near(ledger->path, limit))
        limit = noted;
    else if (limit != noted && may_write &&
             !file_put(note, O_TRUNC,
                       span_of(arena_printf(&ledger->arena, "%" PRId64 "\n", limit))))
        complain_errno("write", note);
    if (has_warned || !is_near(ledger->path, limit))
        return;
    has_warned = true;
    complain("the ledger is at or near a limit of %" PRId64 " bytes on file size, past which "
             "deliveries fold no repeats; " REMEDY "; then remove %s",
             limit, note);
}

const char *limit_advice(struct ledger *ledger)
{
    int64_t limit = own_limit();
    bool is_cause = is_near(ledger->path, limit) || is_near(ledger_beside(ledger, "-wal"), limit);
    return is_cause ? "it has reached the limit on file size; " REMEDY : NULL;
}
