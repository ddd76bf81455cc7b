/* The ledger's present format. docs/ledger.md explains what it knows of threads and comments, and
 * docs/architecture.md the rest. Each delivery parses all of this, so it is kept short. */
#include "internal.h"

enum { APPLICATION_ID = 0x47424F58 }; /* "GBOX" */

static const char schema[] =
    "CREATE TABLE threads (id INTEGER PRIMARY KEY, repo, number, host, series, type, title, author,"
    " last_actor, state, state_date, last_date, url, done, done_date,"
    " UNIQUE (repo, number, host, series));"
    "CREATE INDEX threads_by_state ON threads (state, last_date);"

    "CREATE TABLE facts (thread INTEGER, kind, value, made_by, copy INTEGER, date,"
    " PRIMARY KEY (thread, kind, value, made_by, copy)) WITHOUT ROWID;"
    "CREATE TABLE learned (thread INTEGER, copy INTEGER, date, source, event, actor, post,"
    " is_incubating, PRIMARY KEY (thread, copy)) WITHOUT ROWID;"

    "CREATE TABLE copies (seq INTEGER PRIMARY KEY, id INTEGER UNIQUE, thread INTEGER,"
    " actor COLLATE NOCASE, post, standing, revision, source, event, date, verdict, ground, cover,"
    " message_id, confirmed, claimed, text_digest, extras_digest, words_digest, words_length,"
    " supersedes, is_edit, job, first_line, paths, is_incubating, former_title, tags, former_tags,"
    " rules, changed, " FILING_COLUMNS ");"
    "CREATE INDEX copies_by_post ON copies (thread, post);"
    "CREATE INDEX copies_by_actor ON copies (thread, actor, standing, post)"
    " WHERE " SIGNIFICANT_COPY ";"
    "CREATE TABLE revisions (copy INTEGER PRIMARY KEY, text);"
    "CREATE VIEW comments AS SELECT thread, post, actor, source, max(revision) AS revision,"
    " id AS current_copy, confirmed AS date FROM copies WHERE revision > 0"
    " GROUP BY thread, post, actor, source;"

    "CREATE TABLE routes (repo PRIMARY KEY, date, notices, authentication, relay, envelope,"
    " own_from) WITHOUT ROWID;"
    "CREATE TABLE doubted (id INTEGER PRIMARY KEY, date, cause, is_discarded);"

    "CREATE TABLE due (copy INTEGER PRIMARY KEY, taker, reach, since);"
    "CREATE INDEX due_by_taker ON due (taker);"
    "CREATE TABLE due_threads (thread INTEGER PRIMARY KEY, taker, times);"

    "CREATE TABLE runs (run INTEGER PRIMARY KEY, mailbox, date);"
    "CREATE TABLE steps (seq INTEGER PRIMARY KEY, status, " STEP_COLUMNS ");"
    "CREATE INDEX steps_by_status ON steps (status, run);"
    "CREATE TABLE originals (copy INTEGER, twin, folder, undo_data, date, flags,"
    " PRIMARY KEY (copy, twin)) WITHOUT ROWID;"

    "CREATE TABLE swept (token INTEGER PRIMARY KEY, folder, stage);"
    "CREATE TABLE cursors (mailbox, folder, stage, cursor, PRIMARY KEY (mailbox, folder, stage))"
    " WITHOUT ROWID;"
    "CREATE TABLE notes (name PRIMARY KEY, value) WITHOUT ROWID;";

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
    else if (format > SCHEMA_FORMAT)
        sql_refuse(ledger, "it is of a newer format", "upgrade gitbox-filter");
    return (int)format;
}

bool schema_create(struct ledger *ledger)
{
    return sql_script(ledger,
                      arena_printf(&ledger->arena,
                                   "%s PRAGMA application_id = %d; PRAGMA user_version = %d",
                                   schema, APPLICATION_ID, SCHEMA_FORMAT));
}

bool schema_bring_up_to_date(struct ledger *ledger)
{
    ledger_begin(ledger);
    /* Read again under the lock: another process may have been first. */
    int format = schema_format(ledger);
    if (format == 0)
        schema_create(ledger);
    else if (format < SCHEMA_FORMAT)
        migrate(ledger, format);
    return ledger_commit(ledger);
}

bool schema_empty_tables(struct ledger *ledger)
{
    struct buf script = {.arena = &ledger->arena};
    struct rows rows =
        QUERY(ledger, "SELECT name FROM sqlite_master WHERE type = 'table'", NO_PARAMETERS);
    while (sql_next(&rows))
        buf_add_string(&script, arena_printf(&ledger->arena, "DELETE FROM \"%s\";",
                                             sql_text(&rows, "name", &ledger->arena)));
    return ledger_begin(ledger) && sql_script(ledger, buf_string(&script)) && ledger_commit(ledger);
}
