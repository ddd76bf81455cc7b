#include "schema.h"

#include <string.h>

#include "gitbox/base/file.h"

const struct entry *group_entry(const struct group *group, const char *name)
{
    static const struct entry absent;
    ARRAY_EACH (entry, group)
        if (*entry->name == *name && strcmp(entry->name, name) == 0)
            return entry;
    return &absent;
}

const char *group_text(const struct group *group, const char *name, const char *otherwise)
{
    const struct entry *entry = group_entry(group, name);
    return entry->values.count ? entry->values.items[0].text : otherwise;
}

int64_t group_number(const struct group *group, const char *name, int64_t otherwise)
{
    const struct entry *entry = group_entry(group, name);
    return entry->values.count ? entry->values.items[0].number : otherwise;
}

struct names group_names(struct arena *arena, const struct group *group, const char *name)
{
    const struct entry *entry = group_entry(group, name);
    struct names names = {0};
    ARRAY_EACH (value, &entry->values)
        names_add(arena, &names, value->text);
    return names;
}

const char *group_path(struct loader *loader, const struct group *group, const char *name,
                       const char *otherwise)
{
    const char *text = group_text(group, name, otherwise);
    if (!text || text[0] == '/')
        return text;
    const char *home = path_home();
    if (span_starts(span_of(text), "~/"))
        return path_join(loader->arena, home ? home : "/nonexistent", text + 2);
    loader_error(loader, group_entry(group, name)->line, "`%s` must start with / or ~/", name);
    return text;
}

const char *value_title(struct arena *arena, const struct value *value)
{
    const char *name = group_text(&value->group, "name", NULL);
    return name ? name : arena_printf(arena, "line %d", value->line);
}
