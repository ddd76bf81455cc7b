/* Transactions, and copying the log back into the file.
 *
 * Each delivery is a new process, and SQLite would copy the log back, with its syncs, whenever the
 * last one exits. So the log is left in place, and copied back by whichever writer finds it long:
 * before it starts, where a crash cannot make a finished delivery look failed.
 *
 * SQLite before 3.51.3 can damage the file if that races another process's commit, and it goes
 * ahead even when it cannot get the write lock. So all writers hold a lock of our own as well. */
#include "internal.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "gitbox/base/complain.h"
#include "gitbox/base/lock.h"
#include "gitbox/base/timeout.h"

/* Each process reads the whole log as it opens the ledger, so it must stay short. One that goes on
 * writing would spend its time on syncs if it were as strict. */
enum { LONG_LOG_BYTES = 256 << 10, LONG_LOG_BYTES_IN_BULK = 16 << 20, LOGS_IN_LIMIT = 20 };

static bool exclude_writers(struct ledger *ledger)
{
    if (!ledger->is_file || ledger->failed)
        return !ledger->failed;
    if (ledger->lock < 0)
        ledger->lock = open(ledger_beside(ledger, "-write"), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    ledger->has_lock = ledger->lock >= 0 && lock_take(ledger->lock);
    if (!ledger->has_lock && errno == EWOULDBLOCK)
        return sql_fail(ledger, SQLITE_BUSY);
    return ledger->has_lock ||
           sql_refuse(ledger, strerror(errno), sql_advice(ledger, SQLITE_CANTOPEN));
}

static void admit_writers(struct ledger *ledger)
{
    if (ledger->has_lock)
        lock_release(ledger->lock);
    ledger->has_lock = false;
}

/* Does not wait for readers: if there are any, a later writer will do it. */
static bool copy_log_back(struct ledger *ledger)
{
    /* This waits for a writer that knows nothing of our lock, such as the sqlite3 shell. */
    if (!sql_script(ledger, "BEGIN IMMEDIATE; ROLLBACK"))
        return false;
    sqlite3_busy_handler(ledger->db, NULL, NULL);
    int code = sqlite3_wal_checkpoint_v2(ledger->db, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    sqlite3_busy_handler(ledger->db, ledger_wait_for_lock, NULL);
    return code == SQLITE_OK || code == SQLITE_BUSY ||
           complain("cannot empty the log of the ledger %s: %s; %s", ledger->path,
                    sqlite3_errstr(code), sql_advice(ledger, code));
}

static bool log_is_long(struct ledger *ledger, int64_t bytes)
{
    struct stat log;
    const char *path = sqlite3_filename_wal(sqlite3_db_filename(ledger->db, "main"));
    /* Under a limit, the log must have room for the whole ledger besides. */
    int64_t share = ledger->limit / LOGS_IN_LIMIT;
    return stat(path, &log) == 0 && log.st_size >= (share && share < bytes ? share : bytes);
}

/* The log of a ledger that is past this process's limit cannot be copied back, and may be too long
 * to take a whole ledger besides. One that has shed much more gets both emptied first. */
static int replace_in_two_steps(struct ledger *ledger, struct ledger *copy)
{
    struct ledger *smaller = ledger_copy_privately(copy);
    smaller->limit = copy->limit / 4;
    room_make(smaller);
    int code = smaller->failed ? SQLITE_NOMEM : sql_copy_database(ledger->db, smaller->db);
    ledger_close(smaller);
    if (!ledger->for_host)
        timeout_renew(); /* this once it waits for readers */
    if (code == SQLITE_OK)
        code = sqlite3_wal_checkpoint_v2(ledger->db, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    return code == SQLITE_OK ? sql_copy_database(ledger->db, copy->db) : code;
}

/* The work is done on a private copy, which then replaces the file's content in one transaction.
 * So processes that have the file open can go on, and a limit on size applies only to the result.
 */
static void rewrite(struct ledger *ledger)
{
    int64_t own_limit = limit_own();
    bool is_past_limit = own_limit && sql_size(ledger) > own_limit;
    if (!is_past_limit)
        copy_log_back(ledger);
    struct ledger *copy = ledger_copy_privately(ledger);
    room_make(copy);
    ledger->failed |= copy->failed;
    int code = ledger->failed ? SQLITE_OK : sql_copy_database(ledger->db, copy->db);
    if ((code & 0xFF) == SQLITE_IOERR && is_past_limit)
        code = replace_in_two_steps(ledger, copy);
    ledger_close(copy);
    if (code != SQLITE_OK)
        sql_fail(ledger, code);
    ledger->memo.is_stale = true;
    ledger->keeps_log = !copy_log_back(ledger);
    if (room_is_short(ledger))
        ledger->limit = 0; /* or each transaction would try again */
}

bool transaction_rewrite(struct ledger *ledger)
{
    if (exclude_writers(ledger) && (schema_format(ledger) < SCHEMA_FORMAT || room_is_short(ledger)))
        rewrite(ledger);
    admit_writers(ledger);
    return ledger_ok(ledger);
}

void transaction_tidy(struct ledger *ledger)
{
    ledger_roll_back(ledger);
    ledger->has_written = false;
    if (room_is_short(ledger) || log_is_long(ledger, LONG_LOG_BYTES)) {
        ledger_begin(ledger);
        ledger_commit(ledger);
    }
}

bool ledger_begin(struct ledger *ledger)
{
    bool has_file = exclude_writers(ledger) && ledger->is_file;
    if (has_file && !ledger->for_host && room_is_short(ledger))
        rewrite(ledger);
    bool is_long =
        has_file && !ledger->keeps_log &&
        log_is_long(ledger, ledger->has_written ? LONG_LOG_BYTES_IN_BULK : LONG_LOG_BYTES);
    /* A failure leaves the ledger sound, with all commits in its log. Once is enough to say so. */
    if (is_long)
        ledger->keeps_log = !copy_log_back(ledger);
    ledger->has_written = true;
    if (sql_script(ledger, "BEGIN IMMEDIATE"))
        memo_refresh(ledger);
    else
        admit_writers(ledger);
    ledger->size_at_begin = ledger->limit ? sql_size(ledger) : 0;
    if (is_long) /* which is seldom enough, and keeps pace with all writing */
        upkeep_expire(ledger);
    return ledger_ok(ledger);
}

bool ledger_should_commit(struct ledger *ledger)
{
    return ledger->has_lock && ledger->limit &&
           sql_size(ledger) - ledger->size_at_begin > ledger->limit / LOGS_IN_LIMIT;
}

bool ledger_look(struct ledger *ledger)
{
    if (!ledger->is_snapshot && sql_script(ledger, "BEGIN"))
        memo_refresh(ledger);
    return ledger_ok(ledger);
}

void ledger_roll_back(struct ledger *ledger)
{
    if (ledger->db && !ledger->is_snapshot && !sqlite3_get_autocommit(ledger->db))
        sqlite3_exec(ledger->db, "ROLLBACK", NULL, NULL, NULL);
    ledger->memo.is_stale = true;
    admit_writers(ledger);
}

bool ledger_commit(struct ledger *ledger)
{
    if (!ledger->is_snapshot && !sql_script(ledger, "COMMIT"))
        ledger_roll_back(ledger);
    admit_writers(ledger);
    return ledger_ok(ledger);
}

bool ledger_sync(struct ledger *ledger)
{
    if (!ledger_ok(ledger) || !ledger->is_file)
        return ledger_ok(ledger);
    /* No open log means a rollback journal, with which every commit is synced anyway. */
    sqlite3_file *log = NULL;
    int code = sqlite3_file_control(ledger->db, "main", SQLITE_FCNTL_JOURNAL_POINTER, &log);
    if (code == SQLITE_OK && log && log->pMethods)
        code = log->pMethods->xSync(log, SQLITE_SYNC_NORMAL);
    return code == SQLITE_OK || sql_fail(ledger, code);
}

bool transaction_compact(struct ledger *ledger)
{
    bool ok = exclude_writers(ledger) && sql_script(ledger, "VACUUM") && copy_log_back(ledger);
    admit_writers(ledger);
    return ok;
}
