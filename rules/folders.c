/* Which folders the configuration names. */
#include "schema.h"

bool config_same_folder(struct arena *arena, const struct config *config, const char *a,
                        const char *b)
{
    enum layout layout = config->spelling.layout;
    return strcmp(folder_plain_dir(arena, layout, a), folder_plain_dir(arena, layout, b)) == 0;
}

bool config_is_folded(struct arena *arena, const struct config *config, const char *folder)
{
    return config->folded && config_same_folder(arena, config, config->folded, folder);
}

bool template_names_folder(struct arena *arena, const struct situation *situation,
                           const char *template, const char *folder)
{
    struct thread unknown = thread_unknown();
    struct situation earlier = *situation;
    earlier.thread = &unknown;
    const struct config *config = situation->config;
    return template && (config_same_folder(arena, config, folder,
                                           rules_folder(arena, situation, template).name) ||
                        config_same_folder(arena, config, folder,
                                           rules_folder(arena, &earlier, template).name));
}

bool rules_name_folder(struct arena *arena, const struct situation *situation, const char *folder)
{
    ARRAY_EACH (rule, &situation->config->rules->values)
        if (template_names_folder(arena, situation, group_text(&rule->group, "folder", NULL),
                                  folder))
            return true;
    return false;
}
