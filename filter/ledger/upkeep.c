/* Work on the ledger as a whole: setting it aside, and pruning it. */
#include "internal.h"

#include <errno.h>
#include <stdio.h>

#include "gitbox/base/complain.h"

/* A sound ledger is copied and emptied in place, since deliveries may have it open. */
static bool copy_aside(struct ledger *ledger, const char *aside)
{
    sqlite3 *copy = NULL;
    int code = sqlite3_open(aside, &copy);
    if (code == SQLITE_OK)
        code = sql_copy_database(copy, ledger->db);
    sqlite3_close(copy);
    return (code == SQLITE_OK || sql_fail(ledger, code)) && schema_empty_tables(ledger);
}

static bool rename_aside(const char *path, const char *aside)
{
    static const char *const suffixes[] = {"-wal", "-shm", ""};
    struct arena arena = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(suffixes); i++) {
        const char *from = arena_printf(&arena, "%s%s", path, suffixes[i]);
        ok = rename(from, arena_printf(&arena, "%s%s", aside, suffixes[i])) == 0 ||
             errno == ENOENT || complain_errno("set aside", from);
    }
    arena_free(&arena);
    return ok;
}

bool ledger_set_aside(const char *path, const char *aside)
{
    struct ledger *ledger = ledger_open(path, LEDGER_WRITE, NULL);
    bool copied = ledger_ok(ledger) && copy_aside(ledger, aside);
    bool in_use = ledger->busy;
    ledger_close(ledger);
    return copied || (!in_use && rename_aside(path, aside));
}

bool ledger_prune(struct ledger *ledger, time_t before, int64_t *dropped)
{
    ledger_begin(ledger);
    EXECUTE(ledger,
            "DELETE FROM revisions WHERE copy IN"
            " (SELECT seq FROM copies WHERE date < :before AND standing NOT IN ('', 'outdated'))",
            INT(":before", before));
    *dropped = ledger_ok(ledger) ? sqlite3_changes(ledger->db) : 0;
    return ledger_commit(ledger) && transaction_compact(ledger);
}
