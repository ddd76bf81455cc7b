#include "ledger/attention.h"

#include "ledger/internal.h"

static void sql_is_me(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    const char *name = (const char *)sqlite3_value_text(arguments[0]);
    sqlite3_result_int(call, name && config_is_me(sqlite3_user_data(call), name));
}

struct thread_keys query_active_threads(struct ledger *ledger, struct arena *arena, time_t since,
                                        const struct config *config)
{
    struct thread_keys keys = {0};
    /* In SQL, since most unfinished threads were abandoned long ago, and by other people. */
    if (ledger_ok(ledger))
        sqlite3_create_function(ledger->db, "is_me", 1, SQLITE_UTF8, (void *)config, sql_is_me,
                                NULL, NULL);
    struct rows rows = QUERY(
        ledger,
        "SELECT " KEY_COLUMNS " FROM threads WHERE last_date >= :since"
        " AND state IN ('unknown', 'open', 'closed', 'merged') UNION ALL"
        " SELECT " KEY_COLUMNS " FROM threads WHERE last_date < :since"
        " AND state IN ('unknown', 'open') AND (EXISTS (SELECT 1 FROM dated_facts"
        " WHERE thread = id AND (kind = 'review_request' OR (kind != 'path' AND is_me(value))))"
        " OR EXISTS (SELECT 1 FROM undated_facts WHERE thread = id"
        " AND (kind = 'review_request' OR (kind = 'participant' AND is_me(value)))))",
        INT(":since", since));
    while (sql_next(&rows))
        *ARRAY_PUSH(arena, &keys) = threads_read_key(&rows, arena);
    return keys;
}

bool query_has_threads(struct ledger *ledger)
{
    return EXECUTE(ledger, "SELECT 1 FROM threads LIMIT 1", NO_PARAMETERS);
}

int64_t ledger_next_serial(struct ledger *ledger)
{
    return EXECUTE(ledger, "SELECT max(seq) FROM copies", NO_PARAMETERS) + 1;
}

void ledger_set_done(struct ledger *ledger, const struct thread_key *key, int64_t serial)
{
    struct arena arena = {0};
    struct thread_ids ids = threads_find(ledger, &arena, key);
    ARRAY_EACH (id, &ids)
        EXECUTE(ledger, "UPDATE threads SET done = :serial WHERE id = :id", INT(":serial", serial),
                INT(":id", *id));
    ledger->memo.is_stale = true;
    arena_free(&arena);
}
