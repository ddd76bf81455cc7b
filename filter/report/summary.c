#include "gitbox/report.h"

#include <inttypes.h>

#include "gitbox/base/progress.h"

enum { MAX_FOLDERS_SHOWN = 20 };

static struct tallies count_folders(struct arena *arena, const struct folder_counts *folders)
{
    struct tallies counts = {0};
    ARRAY_EACH (folder, folders)
        if ((*folder)->mails > 0)
            *ARRAY_PUSH(arena, &counts) = (struct tally){.name = printable(arena, (*folder)->name),
                                                         .mails = (*folder)->mails};
    tallies_sort(&counts);
    return counts;
}

json_t *summary_folders_json(struct arena *arena, const struct folder_counts *folders)
{
    struct tallies counts = count_folders(arena, folders);
    json_t *object = json_object();
    ARRAY_EACH (folder, &counts)
        json_object_set_new(object, folder->name, json_integer(folder->mails));
    return object;
}

json_t *summary_json(const struct summary *summary)
{
    const struct field fields[] = {
        {"read", json_count(summary->read)},
        {"notices", json_count(summary->notices)},
        {"folded", json_count(summary->folded)},
        {"unfolded", json_count(summary->unfolded)},
        {"skipped", json_count(summary->skipped)},
        {"deleted", json_count(summary->discarded)},
        {"written", json_count(summary->written)},
        {"moves", json_count(summary->changes)},
        {"labelled", json_count(summary->labelled)},
        {"failed", json_count(summary->failed)},
        {"doubted", json_count(summary->doubted)},
        {"filed", summary_folders_json(summary->arena, &summary->filed)},
        {"taken", summary_folders_json(summary->arena, &summary->taken)},
        {"spared", summary_folders_json(summary->arena, &summary->spared)},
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
    if (kind == SUMMARY_RESTORE)
        return arena_printf(arena, ". %s %s to put them back.", would ? "Would make" : "Made",
                            summary_changes(summary));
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

void summary_print_spared(const struct summary *summary, int64_t sample)
{
    struct tallies counts = count_folders(summary->arena, &summary->spared);
    if (counts.count)
        printf("These folders are your own, so their notices are only folded and tagged:\n");
    ARRAY_EACH (folder, &counts)
        printf("%8" PRId64 "%c %s\n", folder->mails, sample && folder->mails >= sample ? '+' : ' ',
               folder->name);
    if (counts.count)
        printf("To have the rules file one, name it in the setting `inboxes`.\n");
}

static void print_folders(struct arena *arena, const struct folder_counts *folders, const char *how)
{
    struct tallies counts = count_folders(arena, folders);
    for (size_t i = 0; i < counts.count && i < MAX_FOLDERS_SHOWN; i++)
        printf("%8" PRId64 "  %s%s\n", counts.items[i].mails, how, counts.items[i].name);
    if (counts.count > MAX_FOLDERS_SHOWN)
        printf("          and %s\n",
               counted(arena, (int64_t)counts.count - MAX_FOLDERS_SHOWN, "more folder"));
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
    print_folders(summary->arena, &summary->filed, "");
    print_folders(summary->arena, &summary->taken, "out of ");
    if (kind != SUMMARY_RESTORE)
        summary_print_spared(summary, 0);
    if (summary->doubted)
        printf("%s not believed; `gitbox-filter explain` says why.\n",
               summary->doubted == 1
                   ? "1 more notice was"
                   : arena_printf(summary->arena, "%zu more notices were", summary->doubted));
}
