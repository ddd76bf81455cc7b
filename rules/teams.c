/* The setting `teams`. A team's name is replaced by its members once all has been loaded, so
 * nothing else need know of teams. */
#include "schema.h"

static void expand_entry(struct arena *arena, const struct group *teams, struct entry *entry)
{
    struct entry expanded = {.key = entry->key, .name = entry->name, .line = entry->line};
    ARRAY_EACH (value, &entry->values) {
        const struct entry *team = NULL;
        ARRAY_EACH (candidate, teams)
            if (value->has_at && span_is_nocase(span_of(candidate->name), value->text))
                team = candidate;
        if (!team) {
            *ARRAY_PUSH(arena, &expanded.values) = *value;
            continue;
        }
        ARRAY_EACH (member, &team->values)
            *ARRAY_PUSH(arena, &expanded.values) =
                (struct value){.text = member->text, .line = value->line};
    }
    *entry = expanded;
}

void teams_expand(struct arena *arena, const struct entry *teams, struct group *group)
{
    if (!teams->values.count)
        return;
    ARRAY_EACH (entry, group) {
        if (entry->key->type == VALUE_LOGIN)
            expand_entry(arena, &teams->values.items[0].group, entry);
        ARRAY_EACH (value, &entry->values)
            teams_expand(arena, teams, &value->group);
    }
}
