/* A thin layer over SQLite for the ledger's own files. Values are always bound, never spliced. */
#ifndef GITBOX_SQL_H
#define GITBOX_SQL_H

#include <sqlite3.h>

#include "ledger/ledger.h"

struct prepared {
    const char *sql;
    sqlite3_stmt *statement;
};

struct ledger {
    struct arena arena;
    const char *path;
    sqlite3 *db;
    bool failed;
    bool busy; /* it failed for want of a lock */
    ARRAY_OF(struct prepared) prepared;
};

struct parameter {
    enum { BIND_END, BIND_INTEGER, BIND_TEXT, BIND_BLOB } kind;
    int64_t integer;
    const char *text; /* NULL is SQL's NULL */
    struct span blob;
};

#define INT(value)                                \
    {                                             \
        BIND_INTEGER, .integer = (int64_t)(value) \
    }
#define TEXT(value)                \
    {                              \
        BIND_TEXT, .text = (value) \
    }
#define BLOB(value)                \
    {                              \
        BIND_BLOB, .blob = (value) \
    }

/* A statement's rows. Read columns in order, and rows to the end. */
struct rows {
    struct ledger *ledger;
    sqlite3_stmt *statement;
    int column;
};

/* `sql` must be a literal: statements are kept by its address. Parameters are borrowed. */
#define QUERY(ledger, sql, ...) \
    sql_query(ledger, sql, (const struct parameter[]){__VA_ARGS__, {BIND_END}})
#define EXECUTE(ledger, sql, ...) sql_finish(QUERY(ledger, sql, __VA_ARGS__))
#define NO_PARAMETERS \
    {                 \
        BIND_END      \
    }

struct rows sql_query(struct ledger *ledger, const char *sql, const struct parameter *parameters);
bool sql_next(struct rows *rows);

/* Runs to the end. Returns the first column of the last row, or 0. */
int64_t sql_finish(struct rows rows);

int64_t sql_integer(struct rows *rows);
struct span sql_blob(struct rows *rows, struct arena *arena);
const char *sql_text(struct rows *rows, struct arena *arena); /* NULL for SQL's NULL */

/* The position of the column's text in a table of spellings; 0 if it is not there. */
int sql_choice(struct rows *rows, const char *const *names);

/* Runs statements that have no parameters. */
bool sql_script(struct ledger *ledger, const char *sql);

/* Replaces the whole of one database with another. Returns SQLite's result code. */
int sql_copy_database(sqlite3 *to, sqlite3 *from);

/* Marks the ledger as failed, and reports it if it is the first time. Return false. */
bool sql_fail(struct ledger *ledger, int code);
bool sql_refuse(struct ledger *ledger, const char *what, const char *advice);

/* The format of an open ledger: 0 if it is empty. One that is not ours, or is newer, fails. */
int schema_format(struct ledger *ledger);
bool schema_is_current(int format);
bool schema_migrate(struct ledger *ledger);
bool schema_empty_tables(struct ledger *ledger);

#endif
