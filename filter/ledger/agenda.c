/* The small tables: what is due, and how far sweeps have come. */
#include "gitbox/ledger/journal.h"

#include "internal.h"

void pending_add(struct ledger *ledger, uint64_t copy, bool for_delivery)
{
    pending_remove(ledger, copy);
    EXECUTE(ledger,
            "INSERT INTO pending (by_name, copy, since) VALUES (:for_delivery, :copy, :now)",
            INT(":for_delivery", for_delivery), INT(":copy", copy), INT(":now", time(NULL)));
}

void pending_remove(struct ledger *ledger, uint64_t copy)
{
    EXECUTE(ledger, "DELETE FROM pending WHERE by_name IN (0, 1) AND copy = :copy",
            INT(":copy", copy));
}

bool pending_exists(struct ledger *ledger, bool only_for_delivery)
{
    return EXECUTE(ledger, "SELECT 1 FROM pending WHERE by_name >= :least LIMIT 1",
                   INT(":least", only_for_delivery));
}

struct pendings pending_list(struct ledger *ledger, struct arena *arena, bool only_for_delivery)
{
    struct pendings pendings = {0};
    struct rows rows =
        QUERY(ledger, "SELECT copy, since, by_name FROM pending WHERE by_name >= :least",
              INT(":least", only_for_delivery));
    while (sql_next(&rows)) {
        struct pending *pending = ARRAY_PUSH(arena, &pendings);
        pending->copy = (uint64_t)sql_integer(&rows, "copy");
        pending->since = (time_t)sql_integer(&rows, "since");
        pending->for_delivery = sql_integer(&rows, "by_name");
    }
    return pendings;
}

void unsettled_add(struct ledger *ledger, const struct thread_key *key)
{
    struct arena arena = {0};
    struct thread_ids ids = threads_find(ledger, &arena, key);
    if (ids.count)
        EXECUTE(ledger,
                "INSERT INTO unsettled (thread, times) VALUES (:thread, 1)"
                " ON CONFLICT (thread) DO UPDATE SET times = times + 1",
                INT(":thread", ids.items[0]));
    arena_free(&arena);
}

struct unsettled_threads unsettled_list(struct ledger *ledger, struct arena *arena)
{
    struct unsettled_threads threads = {0};
    struct rows rows = QUERY(ledger,
                             "SELECT thread, times, " KEY_COLUMNS
                             " FROM unsettled CROSS JOIN threads ON id = thread",
                             NO_PARAMETERS);
    while (sql_next(&rows)) {
        struct unsettled *thread = ARRAY_PUSH(arena, &threads);
        thread->row = sql_integer(&rows, "thread");
        thread->times = sql_integer(&rows, "times");
        thread->key = threads_read_key(&rows, arena);
    }
    return threads;
}

void unsettled_remove(struct ledger *ledger, const struct unsettled *thread)
{
    EXECUTE(ledger, "DELETE FROM unsettled WHERE thread = :thread AND times = :times",
            INT(":thread", thread->row), INT(":times", thread->times));
}

const char *ledger_note(struct ledger *ledger, struct arena *arena, const char *name)
{
    return sql_one_text(
        QUERY(ledger, "SELECT value FROM notes WHERE name = :name", TEXT(":name", name)), arena,
        "");
}

void ledger_set_note(struct ledger *ledger, const char *name, const char *value)
{
    EXECUTE(ledger, "INSERT OR REPLACE INTO notes (name, value) VALUES (:name, :value)",
            TEXT(":name", name), TEXT(":value", value));
}

const char *ledger_mailbox(struct ledger *ledger, struct arena *arena)
{
    return ledger_note(ledger, arena, "mailbox");
}

void ledger_set_mailbox(struct ledger *ledger, const char *mailbox, bool replace)
{
    EXECUTE(ledger,
            replace ? "INSERT OR REPLACE INTO notes (name, value) VALUES ('mailbox', :mailbox)"
                    : "INSERT OR IGNORE INTO notes (name, value) VALUES ('mailbox', :mailbox)",
            TEXT(":mailbox", mailbox));
}

const char *swept_cursor(struct ledger *ledger, struct arena *arena, const char *mailbox,
                         const char *folder)
{
    return sql_one_text(
        QUERY(ledger, "SELECT cursor FROM cursors WHERE mailbox = :mailbox AND folder = :folder",
              TEXT(":mailbox", mailbox), TEXT(":folder", folder)),
        arena, "");
}

void swept_set_cursor(struct ledger *ledger, const char *mailbox, const char *folder,
                      const char *cursor)
{
    EXECUTE(ledger,
            "INSERT OR REPLACE INTO cursors (mailbox, folder, cursor)"
            " VALUES (:mailbox, :folder, :cursor)",
            TEXT(":mailbox", mailbox), TEXT(":folder", folder), TEXT(":cursor", cursor));
}

bool swept_has(struct ledger *ledger, uint64_t token)
{
    return EXECUTE(ledger, "SELECT 1 FROM swept WHERE file = :token", INT(":token", token));
}

void swept_add(struct ledger *ledger, uint64_t token)
{
    EXECUTE(ledger, "INSERT OR IGNORE INTO swept (file) VALUES (:token)", INT(":token", token));
}
