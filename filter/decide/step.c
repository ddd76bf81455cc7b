#include "gitbox/decide/step.h"

#include <string.h>

const char *const action_names[] = {"fold",    "unfold",  "refile", "label",
                                    "inherit", "restore", NULL};

bool step_is_idle(const struct step *step)
{
    return change_is_empty(&step->change) &&
           (step->is_twin || filing_equal(&step->before, &step->after));
}

struct step step_copy(struct arena *arena, const struct step *step)
{
    struct step copy = *step;
    copy.message_id = arena_copy(arena, step->message_id);
    copy.found = found_copy(arena, &step->found);
    copy.before = filing_copy(arena, &step->before);
    copy.after = filing_copy(arena, &step->after);
    copy.change = (struct change){copy.found.place, arena_copy(arena, step->change.to),
                                  labels_copy(arena, &step->change.add),
                                  labels_copy(arena, &step->change.remove)};
    return copy;
}

struct step step_reverse(struct arena *arena, const struct step *step, const struct found *found,
                         const struct filing *now)
{
    const struct filing *before = &step->before, *after = &step->after;
    struct filing filing = before->folded != after->folded ? *before : *now;
    struct labels gained = labels_without(arena, &after->given, &before->given);
    struct labels kept = labels_without(arena, &now->given, &gained);
    filing.given = labels_with(arena, &kept, &before->given);
    filing.custody = change_moves(&step->change) ? PLACED_BY_US : now->custody;
    filing.place = step->change.from;
    return (struct step){
        ACTION_RESTORE,
        step->id,
        step->is_twin,
        step->message_id,
        *found,
        {found->place, step->change.from.folder, step->change.remove, step->change.add},
        *now,
        filing,
    };
}

struct filing step_result(struct arena *arena, const struct step *step, const struct filing *now,
                          const char *key)
{
    const struct change *change = &step->change;
    struct filing filing = *now;
    struct labels meanwhile = labels_without(arena, &now->given, &step->before.given);
    filing.given = labels_with(arena, &step->after.given, &meanwhile);

    /* A cover inherits wherever it is found, and that says nothing of where it belongs. */
    bool is_there = *now->place.folder ? strcmp(now->place.folder, change->from.folder) == 0
                                       : step->action != ACTION_INHERIT;
    if (!change_moves(change) && (!is_there || now->folded != step->before.folded))
        return filing;
    filing.place = (struct place){change->to, *key ? key : now->place.key};
    filing.origin = step->after.origin;
    filing.folded = step->after.folded;
    filing.was_read = step->after.was_read;
    if (*filing.place.key && (change_moves(change) || now->custody == PLACED_BY_HOST))
        filing.custody = PLACED_BY_US;
    return filing;
}
