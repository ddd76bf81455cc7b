/* The facts of threads. Reading all of a long thread's for each of its mails would take quadratic
 * time, so those stay in memory, with what we add, for as long as no other process writes. */
#include "ledger/internal.h"

#include "base/digest.h"

enum { LONG_THREAD = 64, MAX_KEPT = 30000 }; /* in facts */

static uint64_t digest_key(const struct ledger *ledger, const struct thread_key *key)
{
    const char *repo = config_canonical_repo(ledger->config, key);
    uint64_t digest = digest_add((uint64_t)key->number, span_of(repo));
    return digest_add(digest_add(digest, span_of(key->host)), span_of(key->series));
}

static int64_t data_version(struct ledger *ledger)
{
    return EXECUTE(ledger, "PRAGMA data_version", NO_PARAMETERS);
}

void facts_refresh(struct ledger *ledger)
{
    /* One thread is kept however long it is. */
    bool is_full = ledger->known_count > MAX_KEPT && ledger->known_facts.count > 1;
    if (ledger->known_facts.count &&
        (is_full || ledger->facts_are_stale || ledger->data_version != data_version(ledger))) {
        arena_free(&ledger->facts_arena);
        ledger->known_facts = (struct table){0};
        ledger->known_count = 0;
    }
    ledger->facts_are_stale = false;
}

static void keep_fact(struct ledger *ledger, struct known_facts *known, const struct fact *fact)
{
    *ARRAY_PUSH(known->arena, &known->facts) = (struct fact){
        fact->kind, arena_copy(known->arena, fact->value), arena_copy(known->arena, fact->by)};
    ledger->known_count++;
}

static struct known_facts *keep(struct ledger *ledger, const struct thread_key *key,
                                const struct known_facts *read)
{
    struct known_facts *known = arena_alloc(&ledger->facts_arena, sizeof *known);
    known->arena = ledger->known_facts.arena = &ledger->facts_arena;
    ARRAY_EACH (fact, &read->facts)
        keep_fact(ledger, known, fact);
    if (ledger->known_facts.count == 0)
        ledger->data_version = data_version(ledger);
    table_set(&ledger->known_facts, digest_key(ledger, key), known);
    return known;
}

struct known_facts *facts_recall(struct ledger *ledger, struct arena *arena,
                                 const struct thread_key *key, const struct thread_ids *ids)
{
    struct known_facts *known = table_get(&ledger->known_facts, digest_key(ledger, key));
    if (known)
        return known;
    known = arena_alloc(arena, sizeof *known);
    known->arena = arena;
    int64_t rows_read = 0;
    ARRAY_EACH (id, ids) {
        struct rows rows = QUERY(ledger,
                                 "SELECT kind, value, made_by, count(*) AS times FROM dated_facts"
                                 " WHERE thread = :thread GROUP BY kind, value, made_by UNION ALL"
                                 " SELECT kind, value, made_by, 1 FROM undated_facts"
                                 " WHERE thread = :thread",
                                 INT(":thread", *id));
        while (sql_next(&rows)) {
            struct fact *fact = ARRAY_PUSH(arena, &known->facts);
            fact->kind = (enum fact_kind)sql_choice(&rows, "kind", fact_names);
            fact->value = sql_text(&rows, "value", arena);
            fact->by = sql_text(&rows, "made_by", arena);
            rows_read += sql_integer(&rows, "times");
        }
    }
    return rows_read >= LONG_THREAD ? keep(ledger, key, known) : known;
}

void facts_record(struct ledger *ledger, const struct thread_key *key, int64_t thread,
                  const struct notice *notice, const struct thread *told)
{
    struct known_facts *known =
        key ? table_get(&ledger->known_facts, digest_key(ledger, key)) : NULL;
    if (known && known->timeline)
        timeline_add_notice(known->timeline, notice, told);
    ARRAY_EACH (fact, &told->facts) {
        EXECUTE(ledger,
                "INSERT OR IGNORE INTO dated_facts (thread, kind, value, made_by, copy, date)"
                " VALUES (:thread, :kind, :value, :made_by, :copy, :date)",
                INT(":thread", thread), TEXT(":kind", fact_names[fact->kind]),
                TEXT(":value", fact->value), TEXT(":made_by", fact->by), INT(":copy", notice->id),
                INT(":date", notice->date));
        if (known)
            keep_fact(ledger, known, fact);
    }
}
