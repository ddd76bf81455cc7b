/* The ledger as a file. It uses SQLite's write-ahead log, in which a commit needs no sync and a
 * power cut cannot damage the file. */
#include "internal.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "gitbox/base/file.h"
#include "gitbox/base/timeout.h"

int ledger_wait_for_lock(void *unused, int tries)
{
    (void)unused;
    (void)tries;
    return timeout_wait();
}

static int sleep_within_timeout(sqlite3_vfs *vfs, int microseconds)
{
    (void)vfs;
    timeout_wait();
    return microseconds;
}

/* SQLite waits for some of the log's locks by sleeping, for up to ten seconds, without asking the
 * busy handler. This makes those sleeps count against our timeout too. */
static const char *vfs_with_timeout(void)
{
    static sqlite3_vfs vfs;
    if (vfs.zName)
        return vfs.zName;
    sqlite3_config(SQLITE_CONFIG_SINGLETHREAD); /* before any other use of SQLite */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    const sqlite3_vfs *standard = sqlite3_vfs_find(NULL);
    if (standard) {
        vfs = *standard;
        vfs.zName = "gitbox";
        vfs.xSleep = sleep_within_timeout;
        sqlite3_vfs_register(&vfs, false);
    }
    return vfs.zName;
}

/* Otherwise SQLite compiles a statement anew for each value that might suit a partial index. */
static void keep_query_plans(sqlite3 *db)
{
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_QPSG, 1, NULL);
}

static bool open_database(struct ledger *ledger, const char *name, int flags)
{
    int code = sqlite3_open_v2(name, &ledger->db, flags | SQLITE_OPEN_NOMUTEX, vfs_with_timeout());
    if (code != SQLITE_OK)
        return sql_fail(ledger, code);
    sqlite3_busy_handler(ledger->db, ledger_wait_for_lock, NULL);
    keep_query_plans(ledger->db);
    /* transaction.c says when the log is copied back. */
    sqlite3_wal_autocheckpoint(ledger->db, 0);
    sqlite3_db_config(ledger->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    return true;
}

const char *ledger_beside(struct ledger *ledger, const char *suffix)
{
    return arena_printf(&ledger->arena, "%s%s", ledger->path, suffix);
}

/* Changing the journal mode fails at once if the file is in use, without the busy handler. */
static bool start_logging(struct ledger *ledger)
{
    int code;
    do
        code = sqlite3_exec(ledger->db, "PRAGMA page_size = 2048; PRAGMA journal_mode = WAL", NULL,
                            NULL, NULL);
    while (code == SQLITE_BUSY && timeout_wait());
    return code == SQLITE_OK || sql_fail(ledger, code);
}

static void open_for_writing(struct ledger *ledger)
{
    if (!file_make_directories(path_parent(&ledger->arena, ledger->path))) {
        sql_refuse(ledger, strerror(errno), "check that its directory can be made");
        return;
    }
    /* SQLite settles for reading if it must, and would say so only after the verdict. */
    if (open_database(ledger, ledger->path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE) &&
        sqlite3_db_readonly(ledger->db, "main") == 1)
        sql_fail(ledger, SQLITE_READONLY);
    int format = schema_format(ledger);
    ledger->is_file = true;
    sql_script(ledger, "PRAGMA secure_delete = FAST");
    if (ledger_ok(ledger) && format != SCHEMA_FORMAT && start_logging(ledger))
        schema_bring_up_to_date(ledger);
    sql_script(ledger, "PRAGMA synchronous = NORMAL");
}

static void close_database(struct ledger *ledger)
{
    ARRAY_EACH (statement, &ledger->statements)
        sqlite3_finalize((*statement)->compiled);
    ledger->statements.count = 0;
    sqlite3_close(ledger->db);
    ledger->db = NULL;
}

/* Even a reader rewrites the log's index, unless it is told to leave it alone. Then it cannot start
 * a transaction while the index needs repair: after a crash, or for a moment whenever a delivery
 * opens the ledger. So it starts one here, where failure has a remedy, and keeps it to the end. */
static bool open_snapshot(struct ledger *ledger)
{
    struct buf uri = {.arena = &ledger->arena};
    buf_add_string(&uri, "file:");
    for (const unsigned char *c = (const unsigned char *)ledger->path; *c; c++)
        buf_add_string(&uri, arena_printf(&ledger->arena, "%%%02X", *c));
    buf_add_string(&uri, "?readonly_shm=1");
    if (open_database(ledger, buf_string(&uri), SQLITE_OPEN_READONLY | SQLITE_OPEN_URI) &&
        sqlite3_exec(ledger->db, "BEGIN; PRAGMA user_version", NULL, NULL, NULL) == SQLITE_OK)
        return true;
    close_database(ledger);
    return false;
}

/* Without a log, a lasting transaction would lock deliveries out. */
static void open_for_reading(struct ledger *ledger)
{
    if (!file_exists(ledger_beside(ledger, "-wal")) || !open_snapshot(ledger))
        open_database(ledger, ledger->path, SQLITE_OPEN_READWRITE);
}

/* Swaps the connection, if there is one, for a temporary copy of the current format. */
static void move_to_scratch(struct ledger *ledger)
{
    sqlite3 *scratch = NULL;
    int code = sqlite3_open_v2("", &scratch, SQLITE_OPEN_READWRITE, vfs_with_timeout());
    if (code == SQLITE_OK && ledger->db)
        code = sql_copy_database(scratch, ledger->db);
    if (code != SQLITE_OK)
        sql_fail(ledger, code);
    close_database(ledger);
    ledger->db = scratch;
    if (scratch)
        keep_query_plans(scratch);
    sql_script(ledger, "PRAGMA journal_mode = MEMORY; PRAGMA secure_delete = OFF");
    schema_bring_up_to_date(ledger);
}

struct ledger *ledger_open(const char *path, enum ledger_mode mode, const struct config *config)
{
    struct arena arena = {0};
    struct ledger *ledger = arena_alloc(&arena, sizeof *ledger);
    *ledger = (struct ledger){.path = arena_copy(&arena, path), .config = config, .lock = -1};
    ledger->arena = arena;
    if (mode != LEDGER_BLANK)
        limit_warn(ledger, mode == LEDGER_WRITE);
    if (mode == LEDGER_WRITE) {
        open_for_writing(ledger);
        return ledger;
    }
    int format = 0;
    if (mode != LEDGER_BLANK && (file_exists(path) || errno != ENOENT)) {
        open_for_reading(ledger);
        format = schema_format(ledger);
    }
    if (ledger_ok(ledger) && (mode != LEDGER_READ || format != SCHEMA_FORMAT))
        move_to_scratch(ledger);
    else
        ledger->is_snapshot = ledger->db && !sqlite3_get_autocommit(ledger->db);
    return ledger;
}

void ledger_close(struct ledger *ledger)
{
    if (!ledger)
        return;
    close_database(ledger);
    if (ledger->lock >= 0)
        close(ledger->lock);
    arena_free(&ledger->memo.arena);
    struct arena arena = ledger->arena;
    arena_free(&arena);
}

bool ledger_ok(const struct ledger *ledger)
{
    return !ledger->failed;
}

bool ledger_is_shared(const struct ledger *ledger)
{
    return ledger->is_file;
}

void ledger_use_marks(struct ledger *ledger, const struct marks *marks)
{
    ledger->marks = marks;
}
