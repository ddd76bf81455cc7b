/* Threads and their facts. */
#include "ledger/threads.h"

/* Returns the thread's row, or 0 if it has none. */
static int64_t read_thread(struct ledger *ledger, struct arena *arena, const char *repo,
                           int64_t number, struct thread *thread)
{
    int64_t id = 0;
    *thread = thread_unknown();
    struct rows rows = QUERY(ledger,
                             "SELECT id, type, title, author, last_actor, state, state_date,"
                             " last_date FROM threads WHERE repo = ? AND number = ?",
                             TEXT(repo), INT(number));
    while (sql_next(&rows)) {
        id = sql_integer(&rows);
        thread->type = (enum thread_type)sql_choice(&rows, type_names);
        thread->title = sql_text(&rows, arena);
        thread->author = sql_text(&rows, arena);
        thread->last_actor = sql_text(&rows, arena);
        thread->state = (enum state)sql_choice(&rows, state_names);
        thread->state_date = (time_t)sql_integer(&rows);
        thread->last_date = (time_t)sql_integer(&rows);
    }
    return id;
}

static void read_facts(struct ledger *ledger, struct arena *arena, int64_t id,
                       struct thread *thread)
{
    struct rows rows =
        QUERY(ledger, "SELECT kind, value, made_by FROM facts WHERE thread = ?", INT(id));
    while (sql_next(&rows)) {
        struct fact *fact = ARRAY_PUSH(arena, &thread->facts);
        fact->kind = (enum fact_kind)sql_choice(&rows, fact_names);
        fact->value = sql_text(&rows, arena);
        fact->by = sql_text(&rows, arena);
    }
}

struct thread_rows threads_find(struct ledger *ledger, struct arena *arena,
                                const struct thread_key *key, unsigned wanted)
{
    struct thread_rows found = {.thread = thread_unknown()};
    ARRAY_EACH (repo, &key->spellings) {
        struct thread part;
        int64_t id = read_thread(ledger, arena, *repo, key->number, &part);
        if (!id)
            continue;
        if (wanted & RECALL_FACTS)
            read_facts(ledger, arena, id, &part);
        thread_merge(arena, &found.thread, &part);
        *ARRAY_PUSH(arena, &found.ids) = id;
    }
    return found;
}

struct thread ledger_thread(struct ledger *ledger, struct arena *arena,
                            const struct thread_key *key, unsigned wanted)
{
    return threads_find(ledger, arena, key, wanted).thread;
}

static int64_t write_thread(struct ledger *ledger, int64_t id, const struct notice *notice,
                            const struct thread *thread)
{
    const char *sql = id ? "UPDATE threads SET type = ?3, title = ?4, author = ?5, last_actor = ?6,"
                           " state = ?7, state_date = ?8, last_date = ?9"
                           " WHERE repo = ?1 AND number = ?2"
                         : "INSERT INTO threads VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
    EXECUTE(ledger, sql, TEXT(notice->repo), INT(notice->number), TEXT(type_names[thread->type]),
            TEXT(thread->title), TEXT(thread->author), TEXT(thread->last_actor),
            TEXT(state_names[thread->state]), INT(thread->state_date), INT(thread->last_date));
    return id || !ledger_ok(ledger) ? id : sqlite3_last_insert_rowid(ledger->db);
}

int64_t threads_record(struct ledger *ledger, const struct notice *notice, bool learn)
{
    struct arena arena = {0};
    struct thread thread;
    int64_t id = read_thread(ledger, &arena, notice->repo, notice->number, &thread);
    if (!id)
        thread.type = notice->type;
    if (learn) {
        struct thread told = thread_of_notice(&arena, notice);
        thread_merge(&arena, &thread, &told);
    }
    if (learn || !id)
        id = write_thread(ledger, id, notice, &thread);
    ARRAY_EACH (fact, &thread.facts)
        EXECUTE(ledger, "INSERT OR IGNORE INTO facts VALUES (?, ?, ?, ?)", INT(id),
                TEXT(fact_names[fact->kind]), TEXT(fact->value), TEXT(fact->by));
    arena_free(&arena);
    return id;
}

void ledger_learn(struct ledger *ledger, const struct notice *notice)
{
    threads_record(ledger, notice, true);
}
