#include "cli/cli.h"

#include <stdlib.h>
#include <string.h>

#include "base/progress.h"

enum { MAX_FOLDERS_SHOWN = 20 };

struct folder_count {
    const char *name;
    size_t count;
};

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

static struct folder_counts count_folders(struct arena *arena, struct names *filed)
{
    struct folder_counts counts = {0};
    names_sort(filed);
    ARRAY_EACH (name, filed) {
        if (name == filed->items || strcmp(name[-1], *name) != 0)
            ARRAY_PUSH(arena, &counts)->name = *name;
        counts.items[counts.count - 1].count++;
    }
    if (counts.count)
        qsort(counts.items, counts.count, sizeof *counts.items, by_count);
    return counts;
}

json_t *summary_json(struct arena *arena, struct summary *summary)
{
    struct folder_counts counts = count_folders(arena, &summary->filed);
    json_t *filed = json_object();
    ARRAY_EACH (folder, &counts)
        json_object_set_new(filed, text_line(arena, span_of(folder->name)),
                            json_integer((json_int_t)folder->count));
    const struct field fields[] = {
        {"read", json_integer((json_int_t)summary->read)},
        {"notices", json_integer((json_int_t)summary->notices)},
        {"folded", json_integer((json_int_t)summary->folded)},
        {"skipped", json_integer((json_int_t)summary->skipped)},
        {"moves", json_integer((json_int_t)summary->moves)},
        {"failed", json_integer((json_int_t)summary->failed)},
        {"filed", filed},
        {"run", summary->run ? json_integer(summary->run) : json_null()},
        {"interrupted", json_boolean(progress_interrupted())},
        {NULL},
    };
    return json_fields(fields);
}

void summary_print_folders(struct arena *arena, struct summary *summary)
{
    struct folder_counts counts = count_folders(arena, &summary->filed);
    for (size_t i = 0; i < counts.count && i < MAX_FOLDERS_SHOWN; i++)
        printf("%8zu  %s\n", counts.items[i].count,
               text_line(arena, span_of(counts.items[i].name)));
    if (counts.count > MAX_FOLDERS_SHOWN)
        printf("          and %s\n",
               counted(arena, (int64_t)counts.count - MAX_FOLDERS_SHOWN, "more folder"));
}

int summary_status(const struct summary *summary, bool completed)
{
    if (progress_interrupted())
        complain("interrupted; run it again to go on");
    else if (!completed)
        complain("stopped early; nothing is lost, and it is safe to run again");
    else if (summary->failed)
        complain("%zu could not be handled, as named above", summary->failed);
    return progress_interrupted() || !completed ? EX_TEMPFAIL : summary->failed ? EX_IOERR : EX_OK;
}
