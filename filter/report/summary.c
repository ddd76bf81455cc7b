#include "report/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/progress.h"
#include "report/output.h"

enum { MAX_FOLDERS_SHOWN = 20 };

struct folder_counts {
    struct folder_count *items;
    size_t count;
};

static int by_count(const void *a, const void *b)
{
    const struct folder_count *left = a, *right = b;
    if (left->count != right->count)
        return left->count > right->count ? -1 : 1;
    return strcmp(left->name, right->name);
}

static struct folder_counts count_folders(const struct summary *summary)
{
    struct folder_counts counts = {0};
    ARRAY_EACH (folder, &summary->filed)
        if ((*folder)->count > 0)
            *ARRAY_PUSH(summary->arena, &counts) = (struct folder_count){
                text_line(summary->arena, span_of((*folder)->name)), (*folder)->count};
    if (counts.count)
        qsort(counts.items, counts.count, sizeof *counts.items, by_count);
    return counts;
}

json_t *summary_json(const struct summary *summary)
{
    struct folder_counts counts = count_folders(summary);
    json_t *filed = json_object();
    ARRAY_EACH (folder, &counts)
        json_object_set_new(filed, folder->name, json_integer(folder->count));
    const struct field fields[] = {
        {"read", json_integer((json_int_t)summary->read)},
        {"notices", json_integer((json_int_t)summary->notices)},
        {"folded", json_integer((json_int_t)summary->folded)},
        {"unfolded", json_integer((json_int_t)summary->unfolded)},
        {"skipped", json_integer((json_int_t)summary->skipped)},
        {"deleted", json_integer((json_int_t)summary->discarded)},
        {"written", json_integer((json_int_t)summary->written)},
        {"moves", json_integer((json_int_t)summary->changes)},
        {"labelled", json_integer((json_int_t)summary->labelled)},
        {"failed", json_integer((json_int_t)summary->failed)},
        {"filed", filed},
        {"run", summary->run ? json_integer(summary->run) : json_null()},
        {"interrupted", json_boolean(progress_interrupted())},
        {NULL},
    };
    return json_fields(fields);
}

const char *summary_changes(const struct summary *summary)
{
    struct arena *arena = summary->arena;
    size_t moves = summary->changes - summary->labelled;
    const char *moved = counted(arena, (int64_t)moves, "move");
    const char *labelled = counted(arena, (int64_t)summary->labelled, "change");
    if (!summary->labelled)
        return moved;
    return arena_printf(arena, "%s%s%s of flags", moves ? moved : "", moves ? " and " : "",
                        labelled);
}

static const char *if_any(struct arena *arena, size_t count, const char *what)
{
    return count ? arena_printf(arena, ", %zu %s", count, what) : "";
}

static const char *outcome_of(const struct summary *summary, enum summary_kind kind, bool would)
{
    struct arena *arena = summary->arena;
    const char *deleted = if_any(arena, summary->discarded, "deleted or spam");
    if (kind == SUMMARY_LEARN)
        return arena_printf(arena, "%s. Nothing was stored%s.", deleted,
                            would ? " or learned" : "");
    if (kind == SUMMARY_IMPORT)
        return arena_printf(arena, ", %zu %s, %zu there already%s.%s", summary->folded,
                            would ? "to fold" : "folded", summary->skipped, deleted,
                            would ? " Nothing was stored." : "");
    if (kind == SUMMARY_COLLAPSE)
        return arena_printf(arena, ", %zu folded%s%s. Wrote %zu.", summary->folded,
                            if_any(arena, summary->skipped, "seen twice"), deleted,
                            summary->written);
    const char *unfolded = if_any(arena, summary->unfolded, would ? "to unfold" : "unfolded");
    return arena_printf(arena, ". %s %s, %zu %s%s.", would ? "Would make" : "Made",
                        summary_changes(summary), summary->folded, would ? "to fold" : "folded",
                        unfolded);
}

static const char *sentence_of(const struct summary *summary, enum summary_kind kind, bool would)
{
    struct arena *arena = summary->arena;
    if (kind == SUMMARY_UNDO)
        return arena_printf(arena, "%s %s of run %" PRId64 "; %zu moved since and left alone.",
                            would ? "Would reverse" : "Reversed", summary_changes(summary),
                            summary->run, summary->skipped);
    return arena_printf(arena, "Read %s: %s%s", counted(arena, (int64_t)summary->read, "message"),
                        counted(arena, (int64_t)summary->notices, "notice"),
                        outcome_of(summary, kind, would));
}

void report_summary(const struct summary *summary, enum summary_kind kind, bool would, bool json)
{
    if (json) {
        print_json(summary_json(summary), "\n");
        return;
    }
    if (output_is_terminal())
        print_wrapped(sentence_of(summary, kind, would), 0);
    else
        printf("%s\n", sentence_of(summary, kind, would));
    struct folder_counts counts = count_folders(summary);
    for (size_t i = 0; i < counts.count && i < MAX_FOLDERS_SHOWN; i++)
        printf("%8" PRId64 "  %s\n", counts.items[i].count, counts.items[i].name);
    if (counts.count > MAX_FOLDERS_SHOWN)
        printf("          and %s\n",
               counted(summary->arena, (int64_t)counts.count - MAX_FOLDERS_SHOWN, "more folder"));
}
