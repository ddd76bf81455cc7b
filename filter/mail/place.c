#include "mail/place.h"

#include <string.h>

struct place place_nowhere(void)
{
    return (struct place){"", ""};
}

struct place place_copy(struct arena *arena, const struct place *place)
{
    return (struct place){arena_copy(arena, place->folder), arena_copy(arena, place->key)};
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
    copy.memento = arena_copy(arena, found->memento);
    return copy;
}

bool found_is_discarded(const struct found *found)
{
    return role_discards(found->role) || (found->labels.flags & FLAG_TRASHED);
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
