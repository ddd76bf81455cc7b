#include "gitbox/work/summary.h"

#include "gitbox/base/digest.h"

void summary_file(struct summary *summary, const char *folder, int64_t count)
{
    uint64_t key = digest_add(0, span_of(folder));
    struct folder_count *filed = table_get(&summary->filed_by_name, key);
    if (!filed) {
        filed = *ARRAY_PUSH(summary->arena, &summary->filed) =
            arena_alloc(summary->arena, sizeof *filed);
        filed->name = arena_copy(summary->arena, folder);
        summary->filed_by_name.arena = summary->arena;
        table_set(&summary->filed_by_name, key, filed);
    }
    filed->count += count;
}
