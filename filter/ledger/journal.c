#include "ledger/journal.h"

#include "ledger/sql.h"

static const char *const status_names[] = {"planned", "done", "undone", "dropped", NULL};

void journal_add(struct ledger *ledger, struct move *move)
{
    struct arena arena = {0};
    EXECUTE(ledger, "INSERT INTO moves VALUES (NULL, ?, 'planned', ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            INT(move->run), INT(move->date), INT(move->copy), TEXT(move->from.dir),
            TEXT(move->from.name), TEXT(move->change.to_dir), INT(move->change.add.flags),
            TEXT(names_join(&arena, &move->change.add.keywords, " ")),
            TEXT(cause_names[move->was_folded]), INT(move->was_letters));
    move->seq = ledger_ok(ledger) ? sqlite3_last_insert_rowid(ledger->db) : 0;
    arena_free(&arena);
}

void journal_mark(struct ledger *ledger, const struct move *move, enum move_status status)
{
    EXECUTE(ledger, "UPDATE moves SET status = ? WHERE seq = ?", TEXT(status_names[status]),
            INT(move->seq));
}

struct moves journal_moves(struct ledger *ledger, struct arena *arena, enum move_status status,
                           int64_t run)
{
    struct moves moves = {0};
    struct rows rows = QUERY(ledger,
                             "SELECT seq, run, date, copy, from_dir, from_name, to_dir, flags,"
                             " keywords, was_folded, was_letters FROM moves"
                             " WHERE status = ?1 AND ?2 IN (0, run) ORDER BY seq",
                             TEXT(status_names[status]), INT(run));
    while (sql_next(&rows)) {
        struct move *move = ARRAY_PUSH(arena, &moves);
        move->seq = sql_integer(&rows);
        move->run = sql_integer(&rows);
        move->date = sql_integer(&rows);
        move->copy = (uint64_t)sql_integer(&rows);
        move->from.dir = sql_text(&rows, arena);
        move->from.name = sql_text(&rows, arena);
        move->change.to_dir = sql_text(&rows, arena);
        move->change.add.flags = (uint64_t)sql_integer(&rows);
        move->change.add.keywords = names_split(arena, sql_text(&rows, arena), ' ');
        move->was_folded = (enum cause)sql_choice(&rows, cause_names);
        move->was_letters = (uint64_t)sql_integer(&rows);
    }
    return moves;
}

int64_t journal_last_run(struct ledger *ledger)
{
    return EXECUTE(ledger, "SELECT run FROM moves ORDER BY seq DESC LIMIT 1", NO_PARAMETERS);
}

int64_t journal_last_undoable_run(struct ledger *ledger)
{
    return EXECUTE(ledger, "SELECT max(run) FROM moves WHERE status IN ('planned', 'done')",
                   NO_PARAMETERS);
}

bool journal_has_seen(struct ledger *ledger, uint64_t file)
{
    return EXECUTE(ledger, "SELECT 1 FROM swept WHERE file = ?", INT(file)) != 0;
}

void journal_see(struct ledger *ledger, uint64_t file)
{
    EXECUTE(ledger, "INSERT OR IGNORE INTO swept VALUES (?)", INT(file));
}
