/* A limit on the size of files, such as Postfix puts on all that it runs, caps the ledger too.
 *
 * A delivery writes its limit down beside the ledger, so that the commands which the user runs keep
 * within it too. */
#include "internal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gitbox/base/complain.h"
#include "gitbox/base/file.h"

int64_t limit_own(void)
{
    struct rlimit limit;
    bool is_set = getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY &&
                  limit.rlim_cur <= INT64_MAX;
    return is_set ? (int64_t)limit.rlim_cur : 0;
}

int64_t limit_find(struct ledger *ledger)
{
    const char *note = ledger_beside(ledger, "-limit");
    int64_t own = limit_own(), noted = 0;
    struct span text;
    if (file_read_text(&ledger->arena, note, &text))
        span_take_number(&text, &noted);
    if (!ledger->for_host)
        return noted && (!own || noted < own) ? noted : own;
    if (own == noted)
        return own;
    const char *line = arena_printf(&ledger->arena, "%" PRId64 "\n", own);
    if (own ? !file_put(note, O_TRUNC, span_of(line)) : unlink(note) != 0 && errno != ENOENT)
        complain_errno("write", note);
    return own;
}

bool limit_is_passed(struct ledger *ledger, int percent)
{
    return ledger->limit && sql_size(ledger) > ledger->limit / 100 * percent;
}

static bool has_reached(const char *path, int64_t limit)
{
    struct stat file;
    return limit && stat(path, &file) == 0 && file.st_size >= limit;
}

const char *limit_advice(struct ledger *ledger)
{
    int64_t limit = limit_own();
    bool is_cause =
        has_reached(ledger->path, limit) || has_reached(ledger_beside(ledger, "-wal"), limit);
    return is_cause ? "it has reached the limit on file size; if this goes on, run `gitbox-filter "
                      "status`, or raise the limit (Postfix's mailbox_size_limit)"
                    : NULL;
}
