/* A thin layer over SQLite for the ledger's own files. Values are always bound, never spliced, and
 * parameters and columns go by their names. A name that a statement lacks stops the program. */
#ifndef GITBOX_SQL_H
#define GITBOX_SQL_H

#include <sqlite3.h>

#include "gitbox/base/table.h"
#include "gitbox/ledger.h"

struct statement {
    const char *sql;
    sqlite3_stmt *compiled;
    struct names columns, parameters;
};

/* See memo.c. */
struct memo {
    struct arena arena;
    struct table entries;
    size_t weight;        /* roughly, in facts */
    int64_t data_version; /* SQLite's, since before the entries were read; or 0 */
    bool is_stale;        /* set by whatever changes threads or facts behind its back */
};

struct ledger {
    struct arena arena;
    const char *path;
    const struct config *config;
    const struct marks *marks; /* or NULL */
    sqlite3 *db;
    bool failed;
    bool busy; /* it failed for want of a lock */
    ARRAY_OF(struct statement *) statements;

    bool is_file;          /* it is the real one, open for writing */
    bool is_snapshot;      /* it is in one reading transaction for good */
    int lock;              /* of writers, or -1 until it is needed */
    bool for_host;         /* which waits, so nothing may take long */
    int64_t limit;         /* on the size of files, in bytes; or 0 */
    int64_t size_at_begin; /* kept only under a limit */
    bool has_lock, has_written;
    bool keeps_log; /* copying it back has failed */
    struct memo memo;
};

struct parameter {
    const char *name; /* with its colon; NULL ends a list */
    enum { BIND_INTEGER, BIND_TEXT, BIND_SPAN } kind;
    int64_t integer;
    const char *text; /* NULL is SQL's NULL */
    struct span span; /* text that may hold any bytes */
};

/* clang-format off */
#define INT(parameter, value) {.name = (parameter), .kind = BIND_INTEGER, .integer = (int64_t)(value)}
#define TEXT(parameter, value) {.name = (parameter), .kind = BIND_TEXT, .text = (value)}
#define SPAN(parameter, value) {.name = (parameter), .kind = BIND_SPAN, .span = (value)}
#define NO_PARAMETERS {NULL}
/* clang-format on */

/* A statement's rows. Read them to the end. */
struct rows {
    struct ledger *ledger;
    struct statement *statement;
    size_t next_column; /* where the search for a name starts */
};

/* `sql` and all names must be literals: they are kept by their addresses. Values are borrowed. */
#define QUERY(ledger, sql, ...) \
    sql_query(ledger, sql, (const struct parameter[]){__VA_ARGS__, {NULL}})
#define EXECUTE(ledger, sql, ...) sql_finish(QUERY(ledger, sql, __VA_ARGS__))

struct rows sql_query(struct ledger *ledger, const char *sql, const struct parameter *parameters);
bool sql_next(struct rows *rows);

/* Runs to the end. Returns the first column of the last row, or 0. */
int64_t sql_finish(struct rows rows);

/* Runs to the end. Returns the text of the only column in the last row, if there is a row. */
const char *sql_one_text(struct rows rows, struct arena *arena, const char *otherwise);

/* SQL's NULL reads as 0 or as empty. */
bool sql_is_null(struct rows *rows, const char *column);
int64_t sql_integer(struct rows *rows, const char *column);
struct span sql_span(struct rows *rows, const char *column, struct arena *arena);
const char *sql_text(struct rows *rows, const char *column, struct arena *arena);

/* The position of the column's text in a table of spellings. If it is not there the ledger has
 * failed, and the result is 0. */
int sql_choice(struct rows *rows, const char *column, const char *const *names);

/* The row that the last INSERT made, or 0 after a failure. */
int64_t sql_last_row(struct ledger *ledger);

/* Runs statements that have no parameters. */
bool sql_script(struct ledger *ledger, const char *sql);

/* In bytes, once its log is copied back. */
int64_t sql_size(struct ledger *ledger);

/* Replaces the whole of one database with another. Returns SQLite's result code. */
int sql_copy_database(sqlite3 *to, sqlite3 *from);

/* Marks the ledger as failed, and reports it if it is the first time. Return false. */
bool sql_fail(struct ledger *ledger, int code);
bool sql_refuse(struct ledger *ledger, const char *what, const char *advice);

/* What the user can do about one of SQLite's result codes. */
const char *sql_advice(struct ledger *ledger, int code);

#endif
