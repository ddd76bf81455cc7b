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

/* Each process reads the whole log as it opens the ledger, so it must stay short. One that goes on
 * writing would spend its time on syncs if it were as strict. */
enum { LONG_LOG_BYTES = 256 << 10, LONG_LOG_BYTES_IN_BULK = 16 << 20 };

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

static bool log_is_long(struct ledger *ledger)
{
    struct stat log;
    const char *path = sqlite3_filename_wal(sqlite3_db_filename(ledger->db, "main"));
    return stat(path, &log) == 0 &&
           log.st_size >= (ledger->has_written ? LONG_LOG_BYTES_IN_BULK : LONG_LOG_BYTES);
}

bool ledger_begin(struct ledger *ledger)
{
    /* A failure leaves the ledger sound, with all commits in its log. Once is enough to say so. */
    if (exclude_writers(ledger) && ledger->is_file && !ledger->keeps_log && log_is_long(ledger))
        ledger->keeps_log = !copy_log_back(ledger);
    ledger->has_written = true;
    if (sql_script(ledger, "BEGIN IMMEDIATE"))
        memo_refresh(ledger);
    else
        admit_writers(ledger);
    return ledger_ok(ledger);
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
