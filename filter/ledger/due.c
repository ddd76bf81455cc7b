#include "gitbox/ledger/due.h"

#include "internal.h"

void due_add(struct ledger *ledger, uint64_t copy, enum reach reach, enum taker taker)
{
    if (taker)
        EXECUTE(ledger,
                "INSERT OR REPLACE INTO due (copy, taker, reach, since)"
                " VALUES (:copy, :taker, :reach, :now)",
                INT(":copy", copy), INT(":taker", taker), TEXT(":reach", reach_names[reach]),
                INT(":now", time(NULL)));
}

void due_remove(struct ledger *ledger, uint64_t copy)
{
    EXECUTE(ledger, "DELETE FROM due WHERE copy = :copy", INT(":copy", copy));
}

struct dues due_list(struct ledger *ledger, struct arena *arena, enum taker taker, int limit)
{
    struct dues dues = {0};
    struct rows rows = QUERY(
        ledger, "SELECT copy, taker, reach, since FROM due WHERE taker >= :taker LIMIT :limit",
        INT(":taker", taker), INT(":limit", limit));
    while (sql_next(&rows)) {
        struct due *due = ARRAY_PUSH(arena, &dues);
        due->copy = (uint64_t)sql_integer(&rows, "copy");
        due->taker = (enum taker)sql_integer(&rows, "taker");
        due->reach = (enum reach)sql_choice(&rows, "reach", reach_names);
        due->since = (time_t)sql_integer(&rows, "since");
    }
    return dues;
}

void due_add_thread(struct ledger *ledger, const struct thread_key *key, enum taker taker)
{
    struct arena arena = {0};
    struct thread_ids ids = taker ? threads_find(ledger, &arena, key) : (struct thread_ids){0};
    if (ids.count)
        EXECUTE(ledger,
                "INSERT INTO due_threads (thread, taker, times) VALUES (:thread, :taker, 1)"
                " ON CONFLICT (thread) DO UPDATE SET taker = max(taker, :taker), times = times + 1",
                INT(":thread", ids.items[0]), INT(":taker", taker));
    arena_free(&arena);
}

struct due_threads due_list_threads(struct ledger *ledger, struct arena *arena, enum taker taker)
{
    struct due_threads threads = {0};
    struct rows rows = QUERY(ledger,
                             "SELECT thread, times, " KEY_COLUMNS " FROM due_threads"
                             " CROSS JOIN threads ON id = thread WHERE taker >= :taker",
                             INT(":taker", taker));
    while (sql_next(&rows)) {
        struct due_thread *thread = ARRAY_PUSH(arena, &threads);
        thread->row = sql_integer(&rows, "thread");
        thread->times = sql_integer(&rows, "times");
        thread->key = threads_read_key(&rows, arena);
    }
    return threads;
}

void due_remove_thread(struct ledger *ledger, const struct due_thread *thread)
{
    EXECUTE(ledger, "DELETE FROM due_threads WHERE thread = :thread AND times = :times",
            INT(":thread", thread->row), INT(":times", thread->times));
}
