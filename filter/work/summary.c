#include "gitbox/work/summary.h"

#include "gitbox/base/digest.h"

void summary_count(struct summary *summary, struct folder_counts *counts, const char *folder,
                   int64_t count)
{
    uint64_t key = digest_add(0, span_of(folder));
    struct tally *tally = table_get(&counts->by_name, key);
    if (!tally) {
        tally = *ARRAY_PUSH(summary->arena, counts) = arena_alloc(summary->arena, sizeof *tally);
        tally->name = arena_copy(summary->arena, folder);
        counts->by_name.arena = summary->arena;
        table_set(&counts->by_name, key, tally);
    }
    tally->mails += count;
}
