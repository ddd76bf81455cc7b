/* Converting formats 1 and 2. No other file knows them.
 *
 * Format 2 took format 1 over lazily, so it may still hold copies without `custody`, facts without
 * a date, and the old journal as `moves_1`. Format 1 is given that shape, and then both go one way.
 */
#include "internal.h"

#include "gitbox/rules/review.h"

#include <ctype.h>
#include <string.h>

#include "gitbox/base/complain.h"
#include "gitbox/decide/settle.h"

/* Lists of names, for instr(). */
#define TABLES_OF_2 " dated_facts learned runs steps cursors unsettled notes "
#define OLD_TABLES " threads copies revisions undated_facts moves_1 pending swept" TABLES_OF_2
#define TABLES_OF_3 " routes doubted due due_threads originals "
#define OLD_INDEXES " copies_by_post copies_by_actor threads_by_state steps_by_status "

static const char from_1_to_2[] =
    "ALTER TABLE facts RENAME TO undated_facts; ALTER TABLE moves RENAME TO moves_1;"
    "ALTER TABLE threads ADD host DEFAULT 'github.com'; ALTER TABLE threads ADD series DEFAULT '';"
    "ALTER TABLE threads ADD done DEFAULT 0; ALTER TABLE threads ADD url DEFAULT '';"
    "ALTER TABLE copies ADD claimed; ALTER TABLE copies ADD custody; ALTER TABLE copies ADD place;"
    "ALTER TABLE copies ADD origin; ALTER TABLE copies ADD was_read; ALTER TABLE copies ADD given;"
    "ALTER TABLE copies ADD paths;"
    "CREATE TABLE dated_facts (thread, kind, value, made_by, copy, date);"
    "CREATE TABLE learned (thread, copy, date, source, event, actor, post);"
    "CREATE TABLE runs AS SELECT DISTINCT run, '' AS mailbox FROM moves_1;"
    "CREATE TABLE steps (seq, run, status, date, reverses, action, copy, is_twin, message_id,"
    " from_folder, from_key, memento, to_folder, to_key, added, removed, origin_before,"
    " folded_before, was_read_before, given_before, origin_after, folded_after, was_read_after,"
    " given_after);"
    "CREATE TABLE cursors (mailbox, folder, cursor); CREATE TABLE unsettled (thread, times);"
    "CREATE TABLE notes (name, value)";

/* Format 1 kept labels as the bits of a file's letters, in which 18 is S, and those from
 * 26 up are keywords. */
static const char copies[] =
    "INSERT INTO copies SELECT seq, id, thread, actor, post, standing, revision, source, event,"
    " date, verdict, ground, cover, message_id, confirmed, coalesce(claimed, confirmed),"
    " text_digest, extras_digest, words_digest, words_length, supersedes, verdict = 'revised', 0, "
    "0,"
    /* It also lacked the file that a review is on, and any text without a comment id. */
    " coalesce(paths, CASE WHEN event != 'review' AND post != '' THEN '' END),"
    " NULL, NULL, tags, NULL, rules, changed,"
    " CASE coalesce(custody, CASE base WHEN '' THEN 'handed' ELSE 'filed' END)"
    "  WHEN 'handed' THEN 'host' WHEN 'arriving' THEN 'delivery' WHEN 'moved' THEN 'reader'"
    "  WHEN 'filed' THEN 'unknown' ELSE custody END,"
    " CASE WHEN custody NOT NULL THEN place WHEN base = '' THEN folder_of_host(folder)"
    "  ELSE folder_of_dir(dir) END, base, coalesce(origin, ''), folded, coalesce(was_read, 0),"
    " CASE WHEN custody NOT NULL THEN given"
    "  ELSE labels(letters | ((folded = 'found') << 18),"
    "   CASE WHEN letters >> 26 THEN tags ELSE '' END"
    "   || CASE WHEN folded != '' THEN ' " FOLDED_KEYWORD "' ELSE '' END) END, 0, 0"
    " FROM old_copies;"
    "INSERT INTO revisions SELECT copy, CAST(text AS TEXT) FROM old_revisions";

static const char threads[] =
    "INSERT INTO threads SELECT id, repo, number, host, series, type, title, author, last_actor,"
    " state, state_date, last_date, url, done, CASE WHEN done THEN (SELECT max(date) FROM copies"
    " WHERE thread = old_threads.id AND seq < done) END FROM old_threads;"
    "INSERT INTO facts SELECT thread, kind, value, made_by, copy, date FROM old_dated_facts"
    " UNION ALL SELECT thread, kind, value, made_by, 0, NULL FROM old_undated_facts;"
    "INSERT INTO learned SELECT thread, copy, date, source, event, actor, post, NULL"
    " FROM old_learned";

/* Of format 1's moves, the one that folded a copy tells where that was, and if it had been read. */
static const char journal[] =
    "INSERT INTO steps SELECT seq, status, run, date, reverses, action, copy, is_twin, message_id,"
    " from_folder, from_key, memento, to_folder, to_key, added, removed, '', origin_before,"
    " folded_before, was_read_before, given_before, 0, '', origin_after, folded_after,"
    " was_read_after, given_after, 0 FROM old_steps;"

    "CREATE TEMP TABLE moves AS SELECT move.*, coalesce(message_id, '') AS message_id, folded,"
    " folder_of_dir(from_dir) AS from_folder, folder_of_dir(to_dir) AS to_folder,"
    " from_name GLOB '*[^0-9A-Za-z=]2,*S*' AS is_read, status IN ('planned', 'done')"
    "  AND folded != '' AND was_folded = '' AND place = folder_of_dir(to_dir) AS folds"
    " FROM old_moves_1 AS move LEFT JOIN copies ON id = copy;"
    "INSERT INTO steps SELECT NULL, status, run, date, 0,"
    " CASE WHEN folds THEN 'fold' WHEN from_folder = to_folder THEN 'label' ELSE 'refile' END,"
    " copy, copy = 0, message_id, from_folder, key_of(from_name), from_name, to_folder,"
    " key_of(from_name), labels(flags, keywords), '', '', '', was_folded, 0,"
    " labels(was_letters, ''), 0, '', CASE WHEN folds THEN from_folder ELSE '' END,"
    " CASE WHEN folds THEN folded ELSE was_folded END, folds IS 1 AND is_read,"
    " labels(was_letters | flags, keywords), 0 FROM temp.moves ORDER BY seq;"
    "CREATE INDEX temp.moves_by_copy ON moves (copy);"
    "UPDATE copies SET given = trim(given || ' ' || (SELECT group_concat(keywords, ' ')"
    "  FROM temp.moves WHERE copy = id AND status = 'done'))"
    " WHERE id IN (SELECT copy FROM temp.moves WHERE keywords != '' AND status = 'done');"
    "UPDATE copies SET (origin, was_read) = (SELECT from_folder, is_read FROM temp.moves"
    " WHERE copy = id AND folds ORDER BY seq DESC)"
    " WHERE id IN (SELECT copy FROM temp.moves WHERE folds);"

    "INSERT INTO runs SELECT run, mailbox, coalesce(date / 1000000000, 0) FROM old_runs"
    " LEFT JOIN (SELECT run, max(date) AS date FROM steps GROUP BY run) USING (run)";

/* The old formats did not tell what we had put somewhere from what we had found there. Taking mail
 * back to where it came from does not make that folder ours. */
static const char placers[] =
    "CREATE INDEX steps_by_copy ON steps (copy);"
    "UPDATE steps SET placed_after = 'us' WHERE to_folder NOT IN (from_folder, origin_before)"
    " AND action != 'restore';"
    "UPDATE steps SET placed_before = CASE WHEN folded_before != ''"
    " OR instr(from_key, printf('%016x', copy)) OR (NOT is_twin AND EXISTS (SELECT 1 FROM steps AS"
    "  earlier WHERE earlier.copy = steps.copy AND date < steps.date AND +status = 'done'"
    "  AND placed_after = 'us' AND to_folder = steps.from_folder)) THEN 'us' ELSE 'unknown' END;"
    "UPDATE copies SET placed_by = 'us' WHERE placed_by = 'unknown' AND (folded != ''"
    " OR instr(key, printf('%016x', id)) OR EXISTS (SELECT 1 FROM steps WHERE copy = id"
    "  AND NOT is_twin AND +status = 'done' AND placed_after = 'us'));"
    "UPDATE steps SET placed_after = CASE to_folder WHEN from_folder THEN placed_before"
    " ELSE 'unknown' END WHERE placed_after = '';"
    "UPDATE copies SET is_undone = 1 WHERE (SELECT status = 'undone' AND from_folder = place"
    " AND folded_before = folded FROM steps WHERE copy = id AND NOT is_twin"
    " AND +status IN ('done', 'undone') AND action != 'restore' ORDER BY date DESC, seq DESC);"

    /* Format 1 recorded a copy's new place before the move. */
    "UPDATE copies SET (placed_by, place, key, origin, folded, was_read, given) ="
    " (SELECT placed_before, from_folder, from_key, origin_before, folded_before, was_read_before,"
    "  given_before FROM steps WHERE copy = id AND +status = 'planned' ORDER BY seq)"
    " WHERE EXISTS (SELECT 1 FROM steps WHERE copy = id AND +status = 'planned' AND run"
    "  AND NOT is_twin AND to_folder = place AND folded_after = folded);"

    /* Which rule chose a folder is not known, only whether any matched. */
    "UPDATE copies SET by_rule = 1 WHERE rules != '' AND folded = ''"
    " AND placed_by IN ('us', 'delivery', 'host') AND place NOT IN ('', 'INBOX');"
    "UPDATE steps SET by_rule_after = 1 WHERE action = 'refile' AND placed_after = 'us'"
    " AND to_folder IN (SELECT place FROM copies WHERE id = copy AND by_rule)";

/* A delivery left no step. What counted as given includes flags that were there already, and in
 * format 1 all of a file's, so any that no step has added is taken for the reader's. That is not
 * needed for what format 2 delivered. */
static const char originals[] =
    "INSERT INTO originals SELECT copy, CASE WHEN is_twin THEN to_key ELSE '' END AS twin,"
    " from_folder, undo_data, min(date), 0 FROM steps WHERE status = 'done' AND action != 'restore'"
    " AND placed_before = 'unknown' GROUP BY copy, twin;"
    "INSERT OR IGNORE INTO originals SELECT id, '', CASE WHEN folded = ''"
    " OR instr(key, printf('%016x', id)) THEN '' ELSE origin END, '', 0, 0 FROM copies"
    " WHERE given != '' OR (folded != '' AND (origin != '' OR was_read));"
    "UPDATE originals SET flags = (SELECT (CASE WHEN instr(key, printf('%016x', id))"
    "  AND NOT EXISTS (SELECT 1 FROM old_moves_1) AND (SELECT custody NOT NULL FROM old_copies"
    "   WHERE seq = copies.seq) THEN 0 ELSE flags(given) END"
    "  & ~((folded != '') << 18) | (was_read << 18))"
    "  & ~flags((SELECT group_concat(added, ' ') FROM steps WHERE copy = id AND NOT is_twin"
    "   AND +status = 'done' AND action != 'fold'))"
    " FROM copies WHERE id = originals.copy) WHERE twin = '' AND copy IN (SELECT id FROM copies);"
    "DELETE FROM originals WHERE folder = '' AND flags = 0;"
    "DROP INDEX steps_by_copy";

/* The numbers are those of enum taker and enum stage. */
static const char bookkeeping[] =
    "INSERT OR REPLACE INTO due SELECT copy, CASE WHEN by_name THEN 3 ELSE 2 END, 'cover', since"
    " FROM old_pending;"
    "INSERT INTO due_threads SELECT thread, 3, times FROM old_unsettled;"
    "INSERT INTO swept SELECT file, 0, 2 FROM old_swept;"
    "INSERT INTO cursors SELECT mailbox, folder, stage, cursor FROM old_cursors,"
    " (SELECT 1 AS stage UNION SELECT 2);"
    "INSERT INTO notes SELECT name, value FROM old_notes WHERE name = 'mailbox' UNION ALL"
    " SELECT 'digest_date', substr(value, 1, instr(value, ' ') - 1) FROM old_notes"
    " WHERE name = 'digest' UNION ALL"
    " SELECT 'digest_serial', substr(value, instr(value, ' ') + 1) FROM old_notes"
    " WHERE name = 'digest';"
    "DROP TABLE temp.moves";

static const char *text_of(sqlite3_value *value)
{
    const unsigned char *text = sqlite3_value_text(value);
    return text ? (const char *)text : "";
}

/* Of a name such as "cur/KEY,U=7:2,S". */
static const char *key_of(struct arena *arena, const char *name)
{
    struct span stem = span_head(span_of(name), strcspn(name, strchr(name, ':') ? ":" : ";!"));
    span_take_until(&stem, '/');
    const char *uid = span_find(stem, ",U=");
    struct span rest = span_between(uid ? uid + strlen(",U=") : span_end(stem), span_end(stem));
    span_take_while(&rest, isdigit);
    return arena_printf(arena, "%s%s",
                        arena_string(arena, span_between(stem.data, uid ? uid : rest.data)),
                        arena_string(arena, rest));
}

/* These five are functions for the scripts above. */
static void sql_flags(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    struct arena arena = {0};
    sqlite3_result_int64(call, (int64_t)labels_from_text(&arena, text_of(arguments[0])).flags);
    arena_free(&arena);
}

static void sql_folder_of_dir(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    struct arena arena = {0};
    sqlite3_result_text(call, folder_of_dir(&arena, text_of(arguments[0])), -1, SQLITE_TRANSIENT);
    arena_free(&arena);
}

static void sql_folder_of_host(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    struct arena arena = {0};
    const struct config *config = sqlite3_user_data(call);
    const char *folder =
        config ? folder_of_host(&arena, &config->spelling, text_of(arguments[0])) : "";
    sqlite3_result_text(call, folder, -1, SQLITE_TRANSIENT);
    arena_free(&arena);
}

static void sql_key_of(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    struct arena arena = {0};
    sqlite3_result_text(call, key_of(&arena, text_of(arguments[0])), -1, SQLITE_TRANSIENT);
    arena_free(&arena);
}

static void sql_labels(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    struct arena arena = {0};
    struct labels labels = {.flags = (uint64_t)sqlite3_value_int64(arguments[0]) & ALL_FLAGS,
                            .keywords = names_split(&arena, text_of(arguments[1]), ' ')};
    sqlite3_result_text(call, labels_text(&arena, &labels), -1, SQLITE_TRANSIENT);
    arena_free(&arena);
}

/* Works out what a copy's text tells. Paths, and requests known only from a header, are in no text.
 */
static void derive_from_text(struct ledger *ledger, struct arena *arena, struct rows *rows)
{
    struct notice notice = {.id = (uint64_t)sql_integer(rows, "id"), .reason = ""};
    notice.key = threads_read_key(rows, arena);
    notice.source = (enum source)sql_choice(rows, "source", source_names);
    notice.event = (enum event)sql_choice(rows, "event", event_names);
    notice.actor = sql_text(rows, "actor", arena);
    notice.post = sql_text(rows, "post", arena);
    notice.date = (time_t)sql_integer(rows, "date");
    notice.type = (enum thread_type)sql_choice(rows, "type", type_names);
    notice_restore(arena, &notice, sql_span(rows, "text", arena), sql_span(rows, "paths", arena));
    if (post_position(notice.post) && notice.text.len) {
        EXECUTE(ledger, "UPDATE copies SET job = :job, first_line = :first_line WHERE id = :id",
                INT(":job", (int32_t)notice.kind.job),
                INT(":first_line", (int32_t)notice.kind.first_line), INT(":id", notice.id));
    }
    if (verdict_is_repeat((enum verdict)sql_choice(rows, "verdict", verdict_names)))
        return;
    /* Some of what used to be a mention only names a person. */
    if (notice.text.len)
        EXECUTE(ledger,
                "DELETE FROM facts WHERE thread = :thread AND kind = 'mention' AND copy = :id",
                INT(":thread", sql_integer(rows, "thread")), INT(":id", notice.id));
    struct thread told = thread_of_notice(arena, &notice);
    if (ledger->config)
        review_add_result(arena, ledger->config, &notice, &told);
    facts_write(ledger, sql_integer(rows, "thread"), &notice, &told);
}

static void derive_from_texts(struct ledger *ledger)
{
    struct rows rows =
        QUERY(ledger,
              "SELECT old_copies.id AS id, " KEY_COLUMNS ", source, event, actor,"
              " type, post, date, text, paths, verdict, thread FROM old_copies CROSS JOIN threads"
              " ON threads.id = thread LEFT JOIN revisions ON copy = seq",
              NO_PARAMETERS);
    while (sql_next(&rows)) {
        struct arena arena = {0};
        derive_from_text(ledger, &arena, &rows);
        arena_free(&arena);
    }
}

/* Runs a statement, a format for SQLite's printf(), for each of these names that is of this type.
 */
static void for_each(struct ledger *ledger, const char *type, const char *names, const char *format)
{
    struct rows rows =
        QUERY(ledger,
              "SELECT group_concat(printf(:format, name, name), ';') AS script FROM"
              " sqlite_master WHERE type = :type AND instr(:names, ' ' || name || ' ')",
              TEXT(":format", format), TEXT(":type", type), TEXT(":names", names));
    sql_script(ledger, sql_one_text(rows, &ledger->arena, ""));
}

/* A trigger that names a column which has gone would make each write to its table fail. */
static bool can_write(struct ledger *ledger, const char *table)
{
    struct rows rows =
        QUERY(ledger,
              "SELECT printf('EXPLAIN INSERT INTO %Q DEFAULT VALUES; EXPLAIN DELETE"
              " FROM %Q; EXPLAIN UPDATE %Q SET %s', :table, :table, :table,"
              " group_concat(name || ' = 0')) AS script FROM pragma_table_info(:table)",
              TEXT(":table", table));
    return sqlite3_exec(ledger->db, sql_one_text(rows, &ledger->arena, ""), NULL, NULL, NULL) ==
           SQLITE_OK;
}

/* The user's indexes and triggers have gone with the old tables. */
static void restore_additions(struct ledger *ledger)
{
    struct names tables = {0}, scripts = {0};
    struct rows rows = QUERY(ledger,
                             "SELECT tbl_name, sql FROM temp.additions"
                             " WHERE name NOT IN (SELECT name FROM sqlite_master)",
                             NO_PARAMETERS);
    while (sql_next(&rows)) {
        *ARRAY_PUSH(&ledger->arena, &tables) = sql_text(&rows, "tbl_name", &ledger->arena);
        *ARRAY_PUSH(&ledger->arena, &scripts) = sql_text(&rows, "sql", &ledger->arena);
    }
    for (size_t i = 0; i < scripts.count && sql_script(ledger, "SAVEPOINT addition"); i++) {
        bool is_made = sqlite3_exec(ledger->db, scripts.items[i], NULL, NULL, NULL) == SQLITE_OK;
        if (is_made && can_write(ledger, tables.items[i]))
            continue;
        sql_script(ledger, "ROLLBACK TO addition");
        complain("the ledger's new format cannot keep this: %s", scripts.items[i]);
    }
}

void migrate(struct ledger *ledger, int format)
{
    sqlite3 *db = ledger->db;
    void *config = (void *)ledger->config;
    sqlite3_create_function(db, "folder_of_dir", 1, SQLITE_UTF8, NULL, sql_folder_of_dir, NULL,
                            NULL);
    sqlite3_create_function(db, "folder_of_host", 1, SQLITE_UTF8, config, sql_folder_of_host, NULL,
                            NULL);
    sqlite3_create_function(db, "flags", 1, SQLITE_UTF8, NULL, sql_flags, NULL, NULL);
    sqlite3_create_function(db, "key_of", 1, SQLITE_UTF8, NULL, sql_key_of, NULL, NULL);
    sqlite3_create_function(db, "labels", 2, SQLITE_UTF8, NULL, sql_labels, NULL, NULL);
    /* In this mode the user's views do not follow a table that is renamed. */
    sql_script(ledger, "PRAGMA legacy_alter_table = ON; CREATE TEMP TABLE additions AS SELECT name,"
                       " tbl_name, sql FROM sqlite_master WHERE type IN ('index', 'trigger')"
                       " AND sql NOT NULL AND name != 'moves_by_status'");
    for_each(ledger, "table", format == 1 ? TABLES_OF_2 TABLES_OF_3 : TABLES_OF_3,
             "ALTER TABLE %s RENAME TO my_%s");
    if (format == 1)
        sql_script(ledger, from_1_to_2);
    for_each(ledger, "view", " comments facts moves ", "DROP VIEW %s");
    for_each(ledger, "index", OLD_INDEXES, "DROP INDEX %s");
    for_each(ledger, "table", OLD_TABLES, "ALTER TABLE %s RENAME TO old_%s");
    schema_create(ledger);

    static const char *const scripts[] = {copies,  threads,   journal,
                                          placers, originals, bookkeeping};
    for (size_t i = 0; i < COUNT_OF(scripts); i++)
        sql_script(ledger, scripts[i]);
    derive_from_texts(ledger);

    struct names tables = names_split(&ledger->arena, OLD_TABLES, ' ');
    ARRAY_EACH (table, &tables)
        sql_script(ledger, arena_printf(&ledger->arena, "DROP TABLE old_%s", *table));
    restore_additions(ledger);
    sql_script(ledger, "DROP TABLE temp.additions; PRAGMA legacy_alter_table = OFF");
}
