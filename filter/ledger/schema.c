/* The ledger's formats. Format N is what the first N migrations make, so a released migration is
 * never edited: a change is a new one at the end. docs/ledger.md explains the columns. */
#include "internal.h"

enum { APPLICATION_ID = 0x47424F58 }; /* "GBOX" */
enum { QUICKLY_INDEXED = 50000 };     /* copies */

static const char *const migrations[] = {
    "CREATE TABLE threads (id INTEGER PRIMARY KEY, repo NOT NULL, number NOT NULL, type NOT NULL,"
    " title NOT NULL, author NOT NULL, last_actor NOT NULL, state NOT NULL, state_date NOT NULL,"
    " last_date NOT NULL, UNIQUE (repo, number));"

    "CREATE TABLE facts (thread INTEGER, kind, value, made_by,"
    " PRIMARY KEY (thread, kind, value, made_by)) WITHOUT ROWID;"

    "CREATE TABLE copies (seq INTEGER PRIMARY KEY, id INTEGER NOT NULL UNIQUE,"
    " thread INTEGER NOT NULL, actor NOT NULL COLLATE NOCASE, event NOT NULL, source NOT NULL,"
    " post NOT NULL, message_id NOT NULL, date, confirmed, text_digest, extras_digest,"
    " words_digest, words_length, verdict NOT NULL, ground, revision, supersedes NOT NULL,"
    " standing NOT NULL, cover INTEGER, folded NOT NULL, folder NOT NULL, dir, base NOT NULL,"
    " letters, tags NOT NULL, rules NOT NULL, finished, changed);"
    "CREATE INDEX copies_by_post ON copies (thread, post);"

    "CREATE TABLE revisions (copy INTEGER PRIMARY KEY, text NOT NULL);"

    "CREATE VIEW comments AS SELECT thread, post, actor, source, max(revision) AS revision,"
    " id AS current_copy, confirmed AS date FROM copies WHERE revision > 0"
    " GROUP BY thread, post, actor, source;"

    "CREATE TABLE pending (by_name INTEGER, copy INTEGER, since, PRIMARY KEY (by_name, copy))"
    " WITHOUT ROWID;"

    "CREATE TABLE swept (file INTEGER PRIMARY KEY);"

    "CREATE TABLE moves (seq INTEGER PRIMARY KEY, run INTEGER NOT NULL, status NOT NULL, date,"
    " copy INTEGER, from_dir NOT NULL, from_name NOT NULL, to_dir NOT NULL, flags,"
    " keywords NOT NULL, was_folded NOT NULL, was_letters);"
    "CREATE INDEX moves_by_status ON moves (status, run);",

    /* A delivery may have to do this, so nothing in it reads the large tables. A copy of format 1
     * is told by its NULL `custody`; backlog.c goes through the rest bit by bit. */
    "PRAGMA legacy_alter_table = ON;" /* the user's own views keep their meaning */
    "ALTER TABLE facts RENAME TO undated_facts;"
    "ALTER TABLE moves RENAME TO moves_1;"

    "ALTER TABLE threads ADD host NOT NULL DEFAULT 'github.com';"
    "ALTER TABLE threads ADD series NOT NULL DEFAULT '';"
    "ALTER TABLE threads ADD done NOT NULL DEFAULT 0;"
    "ALTER TABLE threads ADD url NOT NULL DEFAULT '';"

    "CREATE TABLE dated_facts (thread INTEGER, kind, value, made_by, copy INTEGER, date,"
    " PRIMARY KEY (thread, kind, value, made_by, copy)) WITHOUT ROWID;"
    "CREATE VIEW facts AS SELECT thread, kind, value, made_by, copy, date FROM dated_facts"
    " UNION ALL SELECT thread, kind, value, made_by, NULL, NULL FROM undated_facts;"

    "ALTER TABLE copies ADD claimed; ALTER TABLE copies ADD custody;"
    "ALTER TABLE copies ADD place; ALTER TABLE copies ADD origin;"
    "ALTER TABLE copies ADD was_read; ALTER TABLE copies ADD given;"
    "ALTER TABLE copies ADD paths;"

    "CREATE TABLE runs (run INTEGER PRIMARY KEY, mailbox NOT NULL);"
    "INSERT INTO runs (run, mailbox) SELECT DISTINCT run, '' FROM moves_1;"
    "CREATE TABLE steps (seq INTEGER PRIMARY KEY, run INTEGER NOT NULL, status NOT NULL, date,"
    " reverses, action, copy INTEGER, is_twin, message_id, from_folder, from_key, undo_data,"
    " to_folder, to_key, added, removed, origin_before, folded_before, was_read_before,"
    " given_before, origin_after, folded_after, was_read_after, given_after);"
    "CREATE INDEX steps_by_status ON steps (status, run);"
    "CREATE VIEW moves AS SELECT seq, run, status, date, copy FROM steps WHERE run"
    " UNION ALL SELECT seq, run, status, date, copy FROM moves_1;"

    "CREATE TABLE cursors (mailbox, folder, cursor NOT NULL, PRIMARY KEY (mailbox, folder))"
    " WITHOUT ROWID;"
    "CREATE TABLE learned (thread INTEGER, copy INTEGER, date, source, event, actor, post,"
    " PRIMARY KEY (thread, copy)) WITHOUT ROWID;"
    "CREATE TABLE unsettled (thread INTEGER PRIMARY KEY, times NOT NULL);"
    "CREATE TABLE notes (name PRIMARY KEY, value NOT NULL) WITHOUT ROWID;"
    "INSERT INTO notes (name, value) SELECT 'backlog', seq FROM copies ORDER BY seq DESC LIMIT 1;",
};

/* What format 2 does to the large tables. A key can be widened only in a new table. */
static const char widening[] =
    "PRAGMA legacy_alter_table = ON; ALTER TABLE threads RENAME TO threads_1;"
    "CREATE TABLE threads (id INTEGER PRIMARY KEY, repo NOT NULL, number NOT NULL, type NOT NULL,"
    " title NOT NULL, author NOT NULL, last_actor NOT NULL, state NOT NULL, state_date NOT NULL,"
    " last_date NOT NULL, host NOT NULL DEFAULT 'github.com', series NOT NULL DEFAULT '',"
    " done NOT NULL DEFAULT 0, url NOT NULL DEFAULT '', UNIQUE (repo, number, host, series));"
    "INSERT INTO threads SELECT id, repo, number, type, title, author, last_actor, state,"
    " state_date, last_date, host, series, done, url FROM threads_1;"
    "DROP TABLE threads_1";
static const char indexing[] =
    "CREATE INDEX threads_by_state ON threads (state, last_date);"
    "CREATE INDEX copies_by_actor ON copies (thread, actor, standing, post)"
    " WHERE " SIGNIFICANT_COPY;

static const int current_format = (int)COUNT_OF(migrations);

bool schema_is_current(int format)
{
    return format == current_format;
}

int schema_format(struct ledger *ledger)
{
    int64_t format = EXECUTE(ledger, "PRAGMA user_version", NO_PARAMETERS);
    /* An empty file is asked again in one statement: another process may be filling it now. */
    bool ours = format ? EXECUTE(ledger, "PRAGMA application_id", NO_PARAMETERS) == APPLICATION_ID
                       : EXECUTE(ledger,
                                 "SELECT application_id = :id OR NOT EXISTS (SELECT 1 FROM"
                                 " sqlite_master) FROM pragma_application_id",
                                 INT(":id", APPLICATION_ID));
    if (!ours || format < 0)
        sql_refuse(ledger, "it is another program's database", "name another file with --ledger");
    else if (format > current_format)
        sql_refuse(ledger, "it is of a newer format", "upgrade gitbox-filter");
    return (int)format;
}

bool schema_migrate(struct ledger *ledger)
{
    ledger_begin(ledger);
    /* Read again under the lock: another process may have been first. */
    for (int format = schema_format(ledger); ledger_ok(ledger) && format < current_format; format++)
        sql_script(ledger, arena_printf(&ledger->arena,
                                        "%s PRAGMA application_id = %d; PRAGMA user_version = %d",
                                        migrations[format], APPLICATION_ID, format + 1));
    if (EXECUTE(ledger, "SELECT max(seq) FROM copies", NO_PARAMETERS) < QUICKLY_INDEXED)
        ledger_index(ledger);
    return ledger_commit(ledger);
}

bool schema_widen_key(struct ledger *ledger)
{
    return EXECUTE(
               ledger,
               "SELECT 1 FROM pragma_index_list('threads') AS list, pragma_index_info(list.name)"
               " AS part WHERE list.origin = 'u' AND part.name = 'host'",
               NO_PARAMETERS) ||
           sql_script(ledger, widening);
}

bool ledger_index(struct ledger *ledger)
{
    return EXECUTE(ledger, "SELECT 1 FROM sqlite_master WHERE name = 'copies_by_actor'",
                   NO_PARAMETERS) ||
           (schema_widen_key(ledger) && sql_script(ledger, indexing));
}

bool schema_empty_tables(struct ledger *ledger)
{
    struct buf script = {&ledger->arena};
    struct rows rows =
        QUERY(ledger, "SELECT name FROM sqlite_master WHERE type = 'table'", NO_PARAMETERS);
    while (sql_next(&rows))
        buf_add_string(&script, arena_printf(&ledger->arena, "DELETE FROM \"%s\";",
                                             sql_text(&rows, "name", &ledger->arena)));
    return ledger_begin(ledger) && sql_script(ledger, buf_string(&script)) && ledger_commit(ledger);
}
