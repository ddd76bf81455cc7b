/* Making room under a limit on the size of files. What costs the reader least goes first, and of
 * that the part which belongs to the finished threads that have been quiet the longest. */
#include "internal.h"

/* Shares of the limit, in percent. The log must be able to hold the result too. */
enum { SHORT = 96, TOLERABLE = 91, AMPLE = 75 };

/* A measure that frees whole pages is taken in parts, so that it can stop when it has done enough.
 */
enum { PARTS = 50 };

/* The threads whose turn it is. */
#define THREADS "(SELECT id FROM temp.queue WHERE rowid > :first AND rowid <= :last)"
#define FINISHED "(SELECT id FROM threads WHERE state IN ('closed', 'merged'))"

/* Nothing but its row knows that the reader has moved it or taken a step back, or that it is due.
 * The last row keeps its number from being given out again. */
#define FORGETTABLE                                                      \
    " thread IN " THREADS " AND placed_by != 'reader' AND NOT is_undone" \
    " AND id NOT IN (SELECT copy FROM due) AND seq < (SELECT max(seq) FROM copies)"

/* Those of them of which all has been forgotten, and that the reader has not marked as done. */
#define BARE_THREADS                                                            \
    "(SELECT id FROM threads WHERE id IN " THREADS " AND NOT coalesce(done, 0)" \
    " AND NOT EXISTS (SELECT 1 FROM copies WHERE thread = threads.id))"

static const struct measure {
    int above; /* it is taken while the ledger is larger than this */
    int parts;
    const char *statements[4];
} measures[] = {
    /* Texts. It is by the NULL that texts_recover() knows to look in the mail. */
    {.above = AMPLE,
     .parts = PARTS,
     .statements =
         {"UPDATE copies SET paths = NULL WHERE thread IN " THREADS
          " AND EXISTS (SELECT 1 FROM revisions WHERE copy = seq)",
          "DELETE FROM revisions WHERE copy IN (SELECT seq FROM copies WHERE thread IN " THREADS
          ")"}},
    /* What only explains a copy, and facts that another mail tells too. Of a reviewer it matters
     * who came first, and of the others what came last. */
    {.above = AMPLE,
     .parts = 1,
     .statements =
         {"UPDATE copies SET supersedes = '', rules = '' WHERE supersedes || rules != ''"
          " AND +thread IN " THREADS,
          "DELETE FROM facts WHERE (thread, kind, value, made_by, copy) IN"
          " (SELECT thread, kind, value, made_by, copy FROM (SELECT *, row_number() OVER"
          " (PARTITION BY thread, kind, value, made_by "
          " ORDER BY CASE kind WHEN 'reviewer' THEN date ELSE -date END) AS nth FROM facts"
          " WHERE (kind IN ('participant', 'reviewer', 'path') OR kind = 'mention' AND"
          " +thread IN " FINISHED ") AND copy != 0"
          " AND +thread IN " THREADS ") WHERE nth > 1)"}},
    /* Steps, former file names, and the Message-ID of a file that can be found by the name which we
       gave it. */
    {.above = TOLERABLE,
     .parts = 1,
     .statements =
         {"DELETE FROM steps WHERE status != 'planned' AND :first < :last",
          "UPDATE originals SET undo_data = '', date = 0 WHERE :first < :last",
          "UPDATE copies SET message_id = '' WHERE message_id != '' AND +thread IN " FINISHED
          " AND +thread IN " THREADS " AND instr(key, printf('%016x', id))"}},
    /* Copies, of which the thread keeps who did what, and when. Their repeats are then shown. */
    {.above = TOLERABLE,
     .parts = PARTS,
     .statements =
         {"INSERT OR IGNORE INTO learned SELECT thread, id, date, source, event, actor, post,"
          " is_incubating FROM copies WHERE verdict IN ('new', 'revised') AND" FORGETTABLE,
          "DELETE FROM originals WHERE copy IN (SELECT id FROM copies WHERE" FORGETTABLE ")",
          "DELETE FROM copies WHERE" FORGETTABLE}},
    /* Whole threads. */
    {.above = TOLERABLE,
     .parts = PARTS,
     .statements = {"DELETE FROM facts WHERE thread IN " BARE_THREADS,
                    "DELETE FROM learned WHERE thread IN " BARE_THREADS,
                    "DELETE FROM threads WHERE id IN " BARE_THREADS}},
};

static bool is_larger(struct ledger *ledger, int percent)
{
    int64_t unused = EXECUTE(ledger, "PRAGMA freelist_count", NO_PARAMETERS) *
                     EXECUTE(ledger, "PRAGMA page_size", NO_PARAMETERS);
    return sql_size(ledger) - unused > ledger->limit / 100 * percent;
}

static void take_measure(struct ledger *ledger, const struct measure *measure, int64_t threads)
{
    int before = sqlite3_total_changes(ledger->db);
    for (int part = 0; part < measure->parts && is_larger(ledger, measure->above); part++)
        for (const char *const *sql = measure->statements; *sql; sql++)
            EXECUTE(ledger, *sql, INT(":first", threads * part / measure->parts),
                    INT(":last", threads * (part + 1) / measure->parts));
    if (sqlite3_total_changes(ledger->db) != before)
        sql_script(ledger, "VACUUM");
}

bool room_is_short(struct ledger *ledger)
{
    return limit_is_passed(ledger, SHORT);
}

void room_make(struct ledger *copy)
{
    if (copy->limit && is_larger(copy, AMPLE)) {
        upkeep_drop_runs(copy, time(NULL), -1);
        sql_script(copy, "CREATE TEMP TABLE queue AS SELECT id FROM threads"
                         " ORDER BY state NOT IN ('closed', 'merged'), last_date");
        int64_t threads = EXECUTE(copy, "SELECT count(*) FROM temp.queue", NO_PARAMETERS);
        for (size_t i = 0; i < COUNT_OF(measures); i++)
            take_measure(copy, &measures[i], threads);
    }
    if (EXECUTE(copy, "PRAGMA freelist_count", NO_PARAMETERS))
        sql_script(copy, "VACUUM");
}
