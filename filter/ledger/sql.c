#include "internal.h"

#include <string.h>

#include "gitbox/base/complain.h"

bool sql_refuse(struct ledger *ledger, const char *what, const char *advice)
{
    if (!ledger->failed)
        complain("cannot use the ledger %s: %s; %s", ledger->path, what, advice);
    ledger->failed = true;
    return false;
}

const char *sql_advice(struct ledger *ledger, int code)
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
        break;
    }
    const char *for_limit =
        (code & 0xFF) == SQLITE_IOERR || (code & 0xFF) == SQLITE_FULL ? limit_advice(ledger) : NULL;
    return for_limit ? for_limit
                     : "check the permissions and free space of the file and its directory";
}

bool sql_fail(struct ledger *ledger, int code)
{
    ledger->busy |= (code & 0xFF) == SQLITE_BUSY || (code & 0xFF) == SQLITE_PROTOCOL;
    bool detailed = ledger->db && (sqlite3_errcode(ledger->db) & 0xFF) == (code & 0xFF);
    return sql_refuse(ledger, detailed ? sqlite3_errmsg(ledger->db) : sqlite3_errstr(code),
                      sql_advice(ledger, code));
}

bool sql_script(struct ledger *ledger, const char *sql)
{
    if (ledger->failed)
        return false;
    int code = sqlite3_exec(ledger->db, sql, NULL, NULL, NULL);
    return code == SQLITE_OK || sql_fail(ledger, code);
}

static struct statement *prepare(struct ledger *ledger, const char *sql)
{
    ARRAY_EACH (known, &ledger->statements)
        if ((*known)->sql == sql)
            return *known;
    struct statement *statement = arena_alloc(&ledger->arena, sizeof *statement);
    int code = sqlite3_prepare_v2(ledger->db, sql, -1, &statement->compiled, NULL);
    if (code != SQLITE_OK) {
        sql_fail(ledger, code);
        return NULL;
    }
    for (int i = 0; i < sqlite3_column_count(statement->compiled); i++) {
        const char *name = sqlite3_column_name(statement->compiled, i);
        if (!name)
            out_of_memory();
        names_add(&ledger->arena, &statement->columns, arena_copy(&ledger->arena, name));
    }
    for (int i = 1; i <= sqlite3_bind_parameter_count(statement->compiled); i++)
        names_add(&ledger->arena, &statement->parameters,
                  arena_copy(&ledger->arena, sqlite3_bind_parameter_name(statement->compiled, i)));
    statement->sql = sql;
    return *ARRAY_PUSH(&ledger->arena, &ledger->statements) = statement;
}

/* Names mostly come in order, so the search starts after the last one that was found. They are
 * literals, and once one has been found it is known by its address. */
static int find_name(struct names *names, size_t *next, const char *name)
{
    for (size_t tried = 0;; tried++) {
        INSIST(tried < names->count);
        *next = *next < names->count ? *next : 0;
        const char **known = &names->items[(*next)++];
        if (*known == name || strcmp(*known, name) == 0) {
            *known = name;
            return (int)*next - 1;
        }
    }
}

static int bind(sqlite3_stmt *statement, int position, const struct parameter *parameter)
{
    if (parameter->kind == BIND_INTEGER)
        return sqlite3_bind_int64(statement, position, parameter->integer);
    if (parameter->kind == BIND_TEXT)
        return sqlite3_bind_text(statement, position, parameter->text, -1, SQLITE_STATIC);
    return sqlite3_bind_text64(statement, position, parameter->span.len ? parameter->span.data : "",
                               parameter->span.len, SQLITE_STATIC, SQLITE_UTF8);
}

struct rows sql_query(struct ledger *ledger, const char *sql, const struct parameter *parameters)
{
    struct rows rows = {.ledger = ledger,
                        .statement = ledger->failed ? NULL : prepare(ledger, sql)};
    size_t count = 0, next = 0;
    for (; !ledger->failed && parameters[count].name; count++) {
        int position = 1 + find_name(&rows.statement->parameters, &next, parameters[count].name);
        int code = bind(rows.statement->compiled, position, &parameters[count]);
        if (code != SQLITE_OK)
            sql_fail(ledger, code);
    }
    INSIST(ledger->failed || count == rows.statement->parameters.count);
    return rows;
}

bool sql_next(struct rows *rows)
{
    if (!rows->statement)
        return false;
    int code = rows->ledger->failed ? SQLITE_DONE : sqlite3_step(rows->statement->compiled);
    if (code == SQLITE_ROW)
        return true;
    if (code != SQLITE_DONE)
        sql_fail(rows->ledger, code);
    sqlite3_reset(rows->statement->compiled);
    return false;
}

int64_t sql_finish(struct rows rows)
{
    int64_t value = 0;
    while (sql_next(&rows))
        value = sqlite3_column_int64(rows.statement->compiled, 0);
    return value;
}

static int position_of(struct rows *rows, const char *column)
{
    return find_name(&rows->statement->columns, &rows->next_column, column);
}

bool sql_is_null(struct rows *rows, const char *column)
{
    int position = position_of(rows, column);
    rows->next_column = (size_t)position;
    return sqlite3_column_type(rows->statement->compiled, position) == SQLITE_NULL;
}

int64_t sql_integer(struct rows *rows, const char *column)
{
    return sqlite3_column_int64(rows->statement->compiled, position_of(rows, column));
}

/* Valid until the next row. */
static struct span view(struct rows *rows, const char *column)
{
    sqlite3_value *value =
        sqlite3_column_value(rows->statement->compiled, position_of(rows, column));
    size_t len = (size_t)sqlite3_value_bytes(value);
    const char *data = len ? sqlite3_value_blob(value) : "";
    if (!data)
        out_of_memory();
    return (struct span){.data = data, .len = len};
}

struct span sql_span(struct rows *rows, const char *column, struct arena *arena)
{
    struct span bytes = view(rows, column);
    return (struct span){.data = bytes.len ? arena_string(arena, bytes) : "", .len = bytes.len};
}

const char *sql_text(struct rows *rows, const char *column, struct arena *arena)
{
    return sql_span(rows, column, arena).data;
}

const char *sql_one_text(struct rows rows, struct arena *arena, const char *otherwise)
{
    while (sql_next(&rows))
        otherwise = sql_text(&rows, rows.statement->columns.items[0], arena);
    return otherwise;
}

int sql_choice(struct rows *rows, const char *column, const char *const *names)
{
    struct span text = view(rows, column);
    for (int i = 0; names[i]; i++)
        if (span_is(text, names[i]))
            return i;
    struct arena *arena = &rows->ledger->arena;
    sql_refuse(rows->ledger,
               arena_printf(arena, "its column `%s` holds the unknown value \"%s\"", column,
                            arena_string(arena, span_head(text, 40))),
               sql_advice(rows->ledger, SQLITE_CORRUPT));
    return 0;
}

int64_t sql_last_row(struct ledger *ledger)
{
    return ledger->failed ? 0 : sqlite3_last_insert_rowid(ledger->db);
}

int64_t sql_size(struct ledger *ledger)
{
    return EXECUTE(ledger, "PRAGMA page_count", NO_PARAMETERS) *
           EXECUTE(ledger, "PRAGMA page_size", NO_PARAMETERS);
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
