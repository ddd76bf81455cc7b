/* The facts of threads. */
#include "internal.h"

static uint64_t key_in_memo(const struct ledger *ledger, const struct thread_key *key)
{
    return memo_key(MEMO_FACTS, key, config_canonical_repo(ledger->config, key));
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

void facts_record(struct ledger *ledger, int64_t thread, const struct notice *notice,
                  const struct thread *told)
{
    facts_write(ledger, thread, notice, told);
    uint64_t key = key_in_memo(ledger, &notice->key);
    struct known_facts *known = memo_get(ledger, key);
    if (!known)
        return;
    if (known->timeline)
        timeline_add_notice(known->timeline, notice, told);
    ARRAY_EACH (fact, &told->facts)
        *ARRAY_PUSH(known->arena, &known->facts) = (struct fact){
            fact->kind, arena_copy(known->arena, fact->value), arena_copy(known->arena, fact->by)};
    memo_set(ledger, key, known, told->facts.count);
}
