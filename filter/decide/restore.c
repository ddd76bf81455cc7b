#include "gitbox/decide/restore.h"

#include <string.h>

struct original original_before(const struct step *step)
{
    const struct filing *before = &step->before;
    struct original original = {.folder = "", .undo_data = "", .date = step->date};
    if (step->action == ACTION_RESTORE)
        return original;
    original.flags = step->after.given.flags & ~before->given.flags & ~step->change.add.flags;
    if (before->placed_by == PLACED_BY_UNKNOWN && !before->folded &&
        !change_is_empty(&step->change)) {
        original.folder = step->change.from.folder;
        original.undo_data = step->found.undo_data;
    }
    return original;
}

struct filing restore_twins_filing(const struct folding *folding, const struct found *found,
                                   const struct original *original, bool was_delivered)
{
    struct filing filing = {.placed_by = was_delivered ? PLACED_BY_US : PLACED_BY_UNKNOWN,
                            .place = found->place,
                            .origin = ""};
    if (folding_has_folder(folding, found->place.folder) || was_delivered || *original->folder ||
        names_has(&found->labels.keywords, FOLDED_KEYWORD)) {
        filing.folded = CAUSE_FOUND_FOLDED;
        filing.given.flags = FLAG_SEEN;
    }
    return filing;
}

static const char *destination(const struct folding *folding, const struct filing *filing,
                               const char *now, const struct original *original, const char *inbox)
{
    /* What lies in the folder for folded mail is ours, even if this ledger only found it there. */
    if (filing->placed_by == PLACED_BY_UNKNOWN && !folding_has_folder(folding, now))
        return now;
    return *original->folder ? original->folder : inbox;
}

struct step restore_step(struct arena *arena, const struct folding *folding,
                         const struct copy *copy, const struct found *found,
                         const struct original *original, const char *inbox)
{
    const struct filing *filing = &copy->filing;
    struct step step = step_begin(ACTION_RESTORE, copy, found);
    if (!is_where_it_was_put(filing, found))
        return step;
    struct labels ours = labels_copy(arena, &filing->given);
    ours.flags &= ~original->flags;
    if (filing->folded)
        names_add_once(arena, &ours.keywords, FOLDED_KEYWORD);
    step.change.remove = labels_common(arena, &ours, &found->labels);
    step.change.to = destination(folding, filing, found->place.folder, original, inbox);
    if (strcmp(step.change.to, original->folder) == 0) {
        step.change.undo_data = original->undo_data;
        step.change.since = original->date;
    }
    /* What the reader has removed stays given, and so is not set again by a later sweep. */
    step.after =
        (struct filing){.placed_by = PLACED_BY_UNKNOWN,
                        .place = {.folder = step.change.to, .key = found->place.key},
                        .origin = "",
                        .given = labels_without(arena, &filing->given, &step.change.remove),
                        .is_undone = true};
    return step;
}
