#include "gitbox/decide/step.h"

#include <string.h>

const char *const action_names[] = {"fold",    "unfold",  "refile", "label",
                                    "inherit", "restore", NULL};

struct step step_begin(enum action action, const struct copy *copy, const struct found *found)
{
    return (struct step){.action = action,
                         .id = copy->id,
                         .found = *found,
                         .change = change_none(found->place, copy->message_id),
                         .before = copy->filing,
                         .after = copy->filing};
}

bool step_is_idle(const struct step *step)
{
    return change_is_empty(&step->change) &&
           (step->is_twin || filing_equal(&step->before, &step->after));
}

struct step step_copy(struct arena *arena, const struct step *step)
{
    struct step copy = *step;
    copy.found = found_copy(arena, &step->found);
    copy.before = filing_copy(arena, &step->before);
    copy.after = filing_copy(arena, &step->after);
    copy.change.from = copy.found.place;
    copy.change.to = arena_copy(arena, step->change.to);
    copy.change.add = labels_copy(arena, &step->change.add);
    copy.change.remove = labels_copy(arena, &step->change.remove);
    copy.change.undo_data = arena_copy(arena, step->change.undo_data);
    copy.change.message_id = arena_copy(arena, step->change.message_id);
    return copy;
}

/* A flag or an answered mark may have been inherited, and so be the reader's. */
static struct labels given_since(struct arena *arena, const struct step *step,
                                 const struct filing *now)
{
    struct labels since = labels_without(arena, &now->given, &step->after.given);
    since.flags &= FLAG_SEEN;
    return since;
}

struct step step_reverse(struct arena *arena, const struct step *step, const struct found *found,
                         const struct filing *now)
{
    const struct filing *before = &step->before, *after = &step->after;
    bool moves = change_moves(&step->change);
    bool has_moved_on = moves && strcmp(found->place.folder, step->change.to) != 0;
    struct labels since = has_moved_on ? given_since(arena, step, now) : (struct labels){0};
    struct labels gained = labels_without(arena, &after->given, &before->given);
    struct labels kept = labels_without(arena, &now->given, &gained);
    kept = labels_without(arena, &kept, &since);

    struct step back = {.action = ACTION_RESTORE,
                        .id = step->id,
                        .is_twin = step->is_twin,
                        .found = *found,
                        .change = change_none(found->place, step->change.message_id),
                        .before = *now,
                        .after = moves || before->folded != after->folded ? *before : *now,
                        .reverses = step->seq};
    back.change.to = moves ? step->change.from.folder : found->place.folder;
    back.change.add = step->change.remove;
    back.change.remove = labels_with(arena, &step->change.add, &since);
    back.change.undo_data = step->found.undo_data;
    back.change.since = step->date;
    /* What the reader has removed meanwhile stays given, and so is not set again. */
    struct labels removed = labels_without(arena, &step->change.add, &found->labels);
    kept = labels_with(arena, &kept, &removed);
    back.after.given = labels_with(arena, &kept, &before->given);
    back.after.place = moves ? step->change.from : found->place;
    back.after.is_undone = true;
    return back;
}

struct filing step_result(struct arena *arena, const struct step *step, const struct filing *now,
                          const char *key)
{
    const struct change *change = &step->change;
    struct labels meanwhile = labels_without(arena, &now->given, &step->before.given);
    /* A cover inherits wherever it is found, and that says nothing of where it belongs. */
    bool is_there = *now->place.folder ? strcmp(now->place.folder, change->from.folder) == 0
                                       : step->action != ACTION_INHERIT;
    bool holds = change_moves(change) || (is_there && now->folded == step->before.folded);
    struct filing filing = holds ? step->after : *now;
    filing.given = labels_with(arena, &step->after.given, &meanwhile);
    if (!holds)
        return filing;
    filing.place = (struct place){.folder = change->to, .key = *key ? key : now->place.key};
    if (change_moves(change) ? !*filing.place.key : filing.placed_by != PLACED_BY_READER)
        filing.placed_by = now->placed_by;
    return filing;
}
