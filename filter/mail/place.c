#include "gitbox/mail/place.h"

#include <string.h>

struct place place_nowhere(void)
{
    return (struct place){.folder = "", .key = ""};
}

struct place place_copy(struct arena *arena, const struct place *place)
{
    return (struct place){.folder = arena_copy(arena, place->folder),
                          .key = arena_copy(arena, place->key)};
}

bool place_equal(const struct place *a, const struct place *b)
{
    return strcmp(a->folder, b->folder) == 0 && strcmp(a->key, b->key) == 0;
}

struct found found_copy(struct arena *arena, const struct found *found)
{
    struct found copy = *found;
    copy.place = place_copy(arena, &found->place);
    copy.labels = labels_copy(arena, &found->labels);
    copy.undo_data = arena_copy(arena, found->undo_data);
    return copy;
}

bool found_is_discarded(const struct found *found)
{
    return role_discards(found->role) || (found->labels.flags & FLAG_TRASHED);
}

struct change change_none(struct place at, const char *message_id)
{
    return (struct change){.from = at,
                           .to = at.folder,
                           .message_id = message_id,
                           .arrived = "",
                           .undo_data = "",
                           .place = place_nowhere()};
}

bool change_moves(const struct change *change)
{
    return strcmp(change->from.folder, change->to) != 0;
}

bool change_is_empty(const struct change *change)
{
    return !change_moves(change) && labels_are_empty(&change->add) &&
           labels_are_empty(&change->remove);
}

struct labels change_labels(struct arena *arena, const struct change *change,
                            const struct labels *labels)
{
    struct labels kept = labels_without(arena, labels, &change->remove);
    return labels_with(arena, &kept, &change->add);
}
