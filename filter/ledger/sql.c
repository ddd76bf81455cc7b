#include "ledger/sql.h"

#include "base/complain.h"

bool sql_refuse(struct ledger *ledger, const char *what, const char *advice)
{
    if (!ledger->failed)
        complain("cannot use the ledger %s: %s; %s", ledger->path, what, advice);
    ledger->failed = true;
    return false;
}

static const char *advice_for(int code)
{
    switch (code & 0xFF) {
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
    case SQLITE_PROTOCOL:
        return "if this goes on, look for a stopped process that holds it";
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
    case SQLITE_ERROR:
    case SQLITE_CONSTRAINT:
        return "it is damaged: run `gitbox-filter sweep --rebuild`, or move it away";
    case SQLITE_NOMEM:
        return "raise the memory limit";
    default:
        return "check the permissions and free space of the file and its directory";
    }
}

bool sql_fail(struct ledger *ledger, int code)
{
    ledger->busy |= (code & 0xFF) == SQLITE_BUSY || (code & 0xFF) == SQLITE_PROTOCOL;
    bool detailed = ledger->db && (sqlite3_errcode(ledger->db) & 0xFF) == (code & 0xFF);
    return sql_refuse(ledger, detailed ? sqlite3_errmsg(ledger->db) : sqlite3_errstr(code),
                      advice_for(code));
}

bool sql_script(struct ledger *ledger, const char *sql)
{
    if (ledger->failed)
        return false;
    int code = sqlite3_exec(ledger->db, sql, NULL, NULL, NULL);
    return code == SQLITE_OK || sql_fail(ledger, code);
}

static sqlite3_stmt *prepare(struct ledger *ledger, const char *sql)
{
    ARRAY_EACH (prepared, &ledger->prepared)
        if (prepared->sql == sql)
            return prepared->statement;
    sqlite3_stmt *statement = NULL;
    int code = sqlite3_prepare_v2(ledger->db, sql, -1, &statement, NULL);
    if (code == SQLITE_OK)
        *ARRAY_PUSH(&ledger->arena, &ledger->prepared) = (struct prepared){sql, statement};
    else
        sql_fail(ledger, code);
    return statement;
}

static int bind(sqlite3_stmt *statement, int position, const struct parameter *parameter)
{
    if (parameter->kind == BIND_INTEGER)
        return sqlite3_bind_int64(statement, position, parameter->integer);
    if (parameter->kind == BIND_TEXT)
        return sqlite3_bind_text(statement, position, parameter->text, -1, SQLITE_STATIC);
    return sqlite3_bind_blob64(statement, position, parameter->blob.len ? parameter->blob.data : "",
                               parameter->blob.len, SQLITE_STATIC);
}

struct rows sql_query(struct ledger *ledger, const char *sql, const struct parameter *parameters)
{
    struct rows rows = {ledger, ledger->failed ? NULL : prepare(ledger, sql)};
    for (int i = 0; !ledger->failed && parameters[i].kind != BIND_END; i++) {
        int code = bind(rows.statement, i + 1, &parameters[i]);
        if (code != SQLITE_OK)
            sql_fail(ledger, code);
    }
    return rows;
}

bool sql_next(struct rows *rows)
{
    int code = rows->ledger->failed ? SQLITE_DONE : sqlite3_step(rows->statement);
    rows->column = 0;
    if (code == SQLITE_ROW)
        return true;
    if (code != SQLITE_DONE)
        sql_fail(rows->ledger, code);
    sqlite3_reset(rows->statement);
    return false;
}

int64_t sql_finish(struct rows rows)
{
    int64_t value = 0;
    while (sql_next(&rows))
        value = sql_integer(&rows);
    return value;
}

int64_t sql_integer(struct rows *rows)
{
    return sqlite3_column_int64(rows->statement, rows->column++);
}

struct span sql_blob(struct rows *rows, struct arena *arena)
{
    const char *data = sqlite3_column_blob(rows->statement, rows->column);
    if (!data && sqlite3_errcode(rows->ledger->db) == SQLITE_NOMEM)
        out_of_memory();
    size_t len = (size_t)sqlite3_column_bytes(rows->statement, rows->column++);
    return (struct span){len ? arena_string(arena, (struct span){data, len}) : "", len};
}

const char *sql_text(struct rows *rows, struct arena *arena)
{
    bool is_null = sqlite3_column_type(rows->statement, rows->column) == SQLITE_NULL;
    const char *text = sql_blob(rows, arena).data;
    return is_null ? NULL : text;
}

int sql_choice(struct rows *rows, const char *const *names)
{
    const char *text = (const char *)sqlite3_column_text(rows->statement, rows->column++);
    if (!text && sqlite3_errcode(rows->ledger->db) == SQLITE_NOMEM)
        out_of_memory();
    int index = text ? name_index(names, text) : 0;
    return index < 0 ? 0 : index;
}

int sql_copy_database(sqlite3 *to, sqlite3 *from)
{
    sqlite3_backup *backup = sqlite3_backup_init(to, "main", from, "main");
    if (!backup)
        return sqlite3_errcode(to);
    int code = sqlite3_backup_step(backup, -1);
    sqlite3_backup_finish(backup);
    return code == SQLITE_DONE ? SQLITE_OK : code;
}
