/* Work on the ledger as a whole: setting it aside, and dropping what is old. */
#include "internal.h"

#include <errno.h>
#include <stdio.h>

#include "gitbox/base/complain.h"

enum { DAY = 24 * 3600, KEPT_SECONDS = 90 * DAY, DOUBTED_SECONDS = 365 * DAY, ROWS_AT_ONCE = 1000 };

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

void upkeep_drop_runs(struct ledger *ledger, time_t before, int most)
{
    /* A step that is only planned has yet to be looked into. */
    EXECUTE(ledger,
            "DELETE FROM steps WHERE seq IN (SELECT seq FROM steps WHERE status IN ('done',"
            " 'undone', 'dropped', 'missed') AND run IN (SELECT run FROM runs WHERE date < :before"
            " AND run < (SELECT max(run) FROM runs)) LIMIT :most)",
            INT(":before", before), INT(":most", most));
    EXECUTE(ledger,
            "DELETE FROM runs WHERE date < :before AND run < (SELECT max(run) FROM runs)"
            " AND NOT EXISTS (SELECT 1 FROM steps WHERE status = 'planned' AND run = runs.run)"
            " AND :is_finished",
            INT(":before", before), INT(":is_finished", sqlite3_changes(ledger->db) != most));
}

void upkeep_expire(struct ledger *ledger)
{
    time_t now = time(NULL);
    upkeep_drop_runs(ledger, now - KEPT_SECONDS, ROWS_AT_ONCE);
    /* Under `filter` without `retire` nobody takes these, and a full sweep does without them. */
    EXECUTE(
        ledger,
        "DELETE FROM due WHERE copy IN (SELECT copy FROM due WHERE since < :before LIMIT :most)",
        INT(":before", now - KEPT_SECONDS), INT(":most", ROWS_AT_ONCE));
    /* That a notice is junk was the reader's decision. */
    EXECUTE(ledger,
            "DELETE FROM doubted WHERE id IN (SELECT id FROM doubted WHERE date < :before"
            " AND cause != 'junk' LIMIT :most)",
            INT(":before", now - DOUBTED_SECONDS), INT(":most", ROWS_AT_ONCE));
}

bool ledger_prune(struct ledger *ledger, time_t before, int64_t *dropped)
{
    ledger_begin(ledger);
    EXECUTE(ledger,
            "DELETE FROM revisions WHERE copy IN"
            " (SELECT seq FROM copies WHERE date < :before AND standing NOT IN ('', 'outdated'))",
            INT(":before", before));
    *dropped = ledger_ok(ledger) ? sqlite3_changes(ledger->db) : 0;
    upkeep_drop_runs(ledger, before, -1);
    upkeep_expire(ledger);
    return ledger_commit(ledger) && transaction_compact(ledger);
}
