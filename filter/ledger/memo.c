/* What has been read of threads stays in memory, with what we add, for as long as no other process
 * writes. Reading all of a thread's facts for each of its mails would take quadratic time. */
#include "internal.h"

#include "gitbox/base/digest.h"

enum { MAX_WEIGHT = 10000 };

/* Only a transaction starts with memo_refresh(), and a report comes to each thread just once. */
static bool is_usable(const struct ledger *ledger)
{
    return ledger->has_written && !ledger->failed && !ledger->memo.is_stale &&
           !sqlite3_get_autocommit(ledger->db);
}

uint64_t memo_key(enum memo_kind kind, const struct thread_key *key, const char *repo)
{
    uint64_t digest = digest_add((uint64_t)key->number * 2 + kind, span_of(repo));
    return digest_add(digest_add(digest, span_of(key->host)), span_of(key->series));
}

void *memo_get(const struct ledger *ledger, uint64_t key)
{
    return is_usable(ledger) ? table_get(&ledger->memo.entries, key) : NULL;
}

struct arena *memo_arena(struct ledger *ledger, struct arena *otherwise)
{
    return is_usable(ledger) ? &ledger->memo.arena : otherwise;
}

void memo_set(struct ledger *ledger, uint64_t key, void *entry, size_t weight)
{
    struct memo *memo = &ledger->memo;
    if (!is_usable(ledger))
        return;
    memo->entries.arena = &memo->arena;
    table_set(&memo->entries, key, entry);
    memo->weight += weight;
}

void memo_refresh(struct ledger *ledger)
{
    struct memo *memo = &ledger->memo;
    /* Most deliveries have one transaction, and need not ask. */
    int64_t version = memo->entries.count ? EXECUTE(ledger, "PRAGMA data_version", NO_PARAMETERS)
                                          : memo->data_version;
    /* One thread, its row and its facts, is kept however long it is. */
    bool is_full = memo->weight > MAX_WEIGHT && memo->entries.count > 2;
    if (memo->is_stale || is_full || version != memo->data_version) {
        arena_free(&memo->arena);
        *memo = (struct memo){.data_version = version};
    }
}
