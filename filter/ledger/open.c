/* The ledger as a file. It uses SQLite's write-ahead log, in which a commit needs no sync and a
 * power cut cannot damage the file. */
#include "internal.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "gitbox/base/file.h"
#include "gitbox/base/timeout.h"

/* Up to this size, converting a ledger or making room in it takes a fraction of a second. */
enum { SMALL_BYTES = 4 << 20 };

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

static void close_database(struct ledger *ledger)
{
    ARRAY_EACH (statement, &ledger->statements)
        sqlite3_finalize((*statement)->compiled);
    ledger->statements.count = 0;
    sqlite3_close(ledger->db);
    ledger->db = NULL;
}

/* Returns its format. */
static int open_file(struct ledger *ledger)
{
    /* SQLite settles for reading if it must, and would say so only after the verdict. */
    if (open_database(ledger, ledger->path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE) &&
        sqlite3_db_readonly(ledger->db, "main") == 1)
        sql_fail(ledger, SQLITE_READONLY);
    int format = schema_format(ledger);
    ledger->is_file = true;
    sql_script(ledger, "PRAGMA secure_delete = FAST; PRAGMA synchronous = NORMAL");
    if (ledger_ok(ledger) && format != SCHEMA_FORMAT)
        start_logging(ledger);
    return format;
}

/* A host ends a delivery that takes long, and some users run nothing else. So a process that the
 * host does not wait for opens the ledger, which does the work. This closes our own connection, as
 * none may cross a fork. */
static pid_t rewrite_in_background(struct ledger *ledger)
{
    enum { MAX_DESCRIPTORS = 1024 };
    close_database(ledger);
    pid_t child = fork();
    if (child != 0)
        return child;
    setsid();
    for (int fd = 0; fd < MAX_DESCRIPTORS; fd++)
        close(fd);
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (open("/dev/null", O_RDWR) != fd)
            _exit(1);
    timeout_renew();
    ledger_close(ledger_open(ledger->path, LEDGER_WRITE, ledger->config));
    _exit(0);
}

static bool is_unusable(struct ledger *ledger, int format)
{
    return ledger_ok(ledger) && (format < SCHEMA_FORMAT || limit_is_passed(ledger, 100));
}

static void wait_for_rewrite(struct ledger *ledger)
{
    pid_t child = rewrite_in_background(ledger);
    while (child > 0 && waitpid(child, NULL, WNOHANG) == 0 && timeout_wait())
        continue;
    if (is_unusable(ledger, open_file(ledger)))
        sql_refuse(ledger, "it is being converted or made smaller",
                   "if this goes on, run `gitbox-filter status`");
}

static void open_for_writing(struct ledger *ledger)
{
    if (!file_make_directories(path_parent(&ledger->arena, ledger->path))) {
        sql_refuse(ledger, strerror(errno), "check that its directory can be made");
        return;
    }
    int format = open_file(ledger);
    if (!ledger_ok(ledger))
        return;
    ledger->limit = limit_find(ledger);
    if (format == 0)
        schema_bring_up_to_date(ledger);
    else if (format == SCHEMA_FORMAT && !room_is_short(ledger))
        return;
    else if (!ledger->for_host || sql_size(ledger) <= SMALL_BYTES)
        transaction_rewrite(ledger);
    else if (is_unusable(ledger, format))
        wait_for_rewrite(ledger);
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

static struct ledger *new_ledger(const char *path, const struct config *config)
{
    struct arena arena = {0};
    struct ledger *ledger = arena_alloc(&arena, sizeof *ledger);
    *ledger = (struct ledger){.path = arena_copy(&arena, path), .config = config, .lock = -1};
    ledger->arena = arena;
    return ledger;
}

struct ledger *ledger_copy_privately(const struct ledger *ledger)
{
    struct ledger *copy = new_ledger(ledger->path, ledger->config);
    copy->limit = ledger->limit;
    /* A limit on the size of files holds for temporary ones too. */
    bool in_memory = limit_own() != 0;
    if (!open_database(copy, in_memory ? ":memory:" : "", SQLITE_OPEN_READWRITE))
        return copy;
    int code = ledger->db ? sql_copy_database(copy->db, ledger->db) : SQLITE_OK;
    if (code != SQLITE_OK)
        sql_fail(copy, code);
    if (in_memory)
        sql_script(copy, "PRAGMA temp_store = MEMORY");
    sql_script(copy, "PRAGMA secure_delete = OFF");
    schema_bring_up_to_date(copy);
    return copy;
}

struct ledger *ledger_open(const char *path, enum ledger_mode mode, const struct config *config)
{
    struct ledger *ledger = new_ledger(path, config);
    ledger->for_host = mode == LEDGER_DELIVER;
    if (mode == LEDGER_WRITE || mode == LEDGER_DELIVER) {
        open_for_writing(ledger);
        return ledger;
    }
    int format = 0;
    if (mode != LEDGER_BLANK && (file_exists(path) || errno != ENOENT)) {
        open_for_reading(ledger);
        format = schema_format(ledger);
    }
    if (!ledger_ok(ledger) || (mode == LEDGER_READ && format == SCHEMA_FORMAT)) {
        ledger->is_snapshot = ledger->db && !sqlite3_get_autocommit(ledger->db);
        return ledger;
    }
    /* Converting a large one privately at each command would be slow. */
    bool converts =
        mode == LEDGER_READ && format && sql_size(ledger) > SMALL_BYTES && access(path, W_OK) == 0;
    struct ledger *copy = converts ? NULL : ledger_copy_privately(ledger);
    ledger_close(ledger);
    return converts ? ledger_open(path, LEDGER_WRITE, config) : copy;
}

void ledger_close(struct ledger *ledger)
{
    if (!ledger)
        return;
    bool has_grown = ledger->is_file && ledger->has_written && ledger_ok(ledger);
    if (has_grown && !ledger->for_host)
        transaction_tidy(ledger);
    else if (has_grown && room_is_short(ledger) && sql_size(ledger) > SMALL_BYTES)
        rewrite_in_background(ledger);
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
