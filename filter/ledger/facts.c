/* The facts of threads. */
#include "internal.h"

#include "gitbox/ledger/facts.h"
#include "gitbox/rules/review.h"

static uint64_t key_in_memo(const struct ledger *ledger, const struct thread_key *key)
{
    return memo_key(MEMO_FACTS, key, config_canonical_repo(ledger->config, key));
}

/* No thread has the number 0, so that stands for its repository. */
static uint64_t key_of_history(const struct ledger *ledger, struct thread_key key)
{
    key.number = 0;
    key.series = "";
    return key_in_memo(ledger, &key);
}

static void add_to_history(struct repo_history *history, const char *author, int64_t number,
                           time_t date)
{
    uint64_t person = person_digest(0, author);
    int64_t *first = table_get(&history->first_numbers, person);
    if (!first) {
        first = arena_alloc(history->first_numbers.arena, sizeof *first);
        table_set(&history->first_numbers, person, first);
    }
    *first = *first && *first < number ? *first : number;
    history->since = date && (!history->since || date < history->since) ? date : history->since;
}

const struct repo_history *facts_history(struct ledger *ledger, struct arena *arena,
                                         const struct thread_key *key)
{
    struct repo_history *history = memo_get(ledger, key_of_history(ledger, *key));
    if (history)
        return history;
    arena = memo_arena(ledger, arena);
    history = arena_alloc(arena, sizeof *history);
    history->first_numbers.arena = arena;
    struct thread_key name = config_resolve(arena, ledger->config, key);
    for (size_t i = 0; i <= name.aliases.count; i++) {
        /* SQLite takes `id` from the row with the least number. */
        struct rows rows = QUERY(ledger,
                                 "SELECT author, number, coalesce((SELECT min(date) FROM facts"
                                 " WHERE thread = id), last_date) AS date FROM (SELECT id, author,"
                                 " min(number) AS number, last_date FROM threads"
                                 " WHERE repo = :repo AND host = :host GROUP BY author)",
                                 TEXT(":repo", i ? name.aliases.items[i - 1] : name.repo),
                                 TEXT(":host", key->host));
        while (sql_next(&rows))
            add_to_history(history, sql_text(&rows, "author", arena), sql_integer(&rows, "number"),
                           (time_t)sql_integer(&rows, "date"));
    }
    memo_set(ledger, key_of_history(ledger, *key), history, 0);
    return history;
}

struct known_facts *facts_recall(struct ledger *ledger, struct arena *arena,
                                 const struct thread_key *key, const struct thread_ids *ids)
{
    struct known_facts *known = memo_get(ledger, key_in_memo(ledger, key));
    if (known)
        return known;
    arena = memo_arena(ledger, arena);
    known = arena_alloc(arena, sizeof *known);
    known->arena = arena;
    ARRAY_EACH (id, ids) {
        struct rows rows = QUERY(ledger,
                                 "SELECT DISTINCT kind, value, made_by FROM facts"
                                 " WHERE thread = :thread",
                                 INT(":thread", *id));
        while (sql_next(&rows)) {
            struct fact *fact = ARRAY_PUSH(arena, &known->facts);
            fact->kind = (enum fact_kind)sql_choice(&rows, "kind", fact_names);
            fact->value = sql_text(&rows, "value", arena);
            fact->by = sql_text(&rows, "made_by", arena);
        }
    }
    memo_set(ledger, key_in_memo(ledger, key), known, known->facts.count);
    return known;
}

void facts_write(struct ledger *ledger, int64_t thread, const struct notice *notice,
                 const struct thread *told)
{
    ARRAY_EACH (fact, &told->facts)
        EXECUTE(ledger,
                "INSERT OR IGNORE INTO facts (thread, kind, value, made_by, copy, date)"
                " VALUES (:thread, :kind, :value, :made_by, :copy, :date)",
                INT(":thread", thread), TEXT(":kind", fact_names[fact->kind]),
                TEXT(":value", fact->value), TEXT(":made_by", fact->by), INT(":copy", notice->id),
                INT(":date", notice->date));
}

static void remember(struct ledger *ledger, const struct notice *notice, const struct thread *told)
{
    struct repo_history *history = ledger->config->needs & NEEDS_HISTORY
                                       ? memo_get(ledger, key_of_history(ledger, notice->key))
                                       : NULL;
    if (history)
        add_to_history(history, told->author, notice->key.number, notice->date);
    uint64_t key = key_in_memo(ledger, &notice->key);
    struct known_facts *known = memo_get(ledger, key);
    if (!known)
        return;
    if (known->timeline)
        timeline_add_notice(known->timeline, notice, told);
    ARRAY_EACH (fact, &told->facts)
        *ARRAY_PUSH(known->arena, &known->facts) =
            (struct fact){.kind = fact->kind,
                          .value = arena_copy(known->arena, fact->value),
                          .by = arena_copy(known->arena, fact->by)};
    memo_set(ledger, key, known, told->facts.count);
}

void facts_record(struct ledger *ledger, int64_t thread, const struct notice *notice,
                  const struct thread *told)
{
    struct arena arena = {0};
    struct thread all = thread_unknown();
    thread_merge(&arena, &all, told);
    /* A repeat tells nothing. */
    if (all.facts.count)
        review_add_result(&arena, ledger->config, notice, &all);
    facts_write(ledger, thread, notice, &all);
    remember(ledger, notice, &all);
    arena_free(&arena);
}

struct thread_keys facts_waiting_threads(struct ledger *ledger, struct arena *arena, time_t after,
                                         time_t before)
{
    struct thread_keys keys = {0};
    struct rows rows =
        QUERY(ledger,
              "SELECT " KEY_COLUMNS " FROM threads WHERE state IN ('closed', 'merged')"
              " AND last_date >= :after AND last_date < :before AND EXISTS (SELECT 1 FROM facts"
              " WHERE thread = id AND kind = 'question' AND date >= state_date) UNION ALL"
              " SELECT " KEY_COLUMNS " FROM threads WHERE state IN ('unknown', 'open')"
              " AND last_date < :before AND EXISTS (SELECT 1 FROM facts"
              " WHERE thread = id AND kind = 'assignment' AND value = '')",
              INT(":after", after), INT(":before", before));
    while (sql_next(&rows))
        *ARRAY_PUSH(arena, &keys) = threads_read_key(&rows, arena);
    return keys;
}
