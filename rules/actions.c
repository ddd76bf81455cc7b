/* The actions. Each is a function of one value, and a row of the table at the end. */
#include "schema.h"

#include <strings.h>

#include "gitbox/rules/review.h"
#include "template.h"

static struct template_values values_of(struct arena *arena, const struct situation *situation,
                                        const char *template)
{
    const struct config *config = situation->config;
    return (struct template_values){
        .notice = situation->notice,
        .repo = config_canonical_repo(config, &situation->notice->key),
        .author = situation->thread->author,
        .reviewer = template_names_reviewer(template)
                        ? review_of(arena, config, situation->thread).first_reviewer
                        : "",
    };
}

struct folder rules_folder(struct arena *arena, const struct situation *situation,
                           const char *template)
{
    const struct config *config = situation->config;
    struct template_values values = values_of(arena, situation, template);
    bool dots_on_disk = config->spelling.layout == LAYOUT_FS;
    const char *name = template_expand(arena, template, &values,
                                       dots_on_disk ? TEMPLATE_FOLDER_WITH_DOTS : TEMPLATE_FOLDER);
    const char *for_host = dots_on_disk && config->spelling.separator == '.'
                               ? template_expand(arena, template, &values, TEMPLATE_FOLDER)
                               : name;
    return (struct folder){.name = name, .host = folder_host(arena, &config->spelling, for_host)};
}

bool outcome_name_folder(const struct acting *acting, const char *template)
{
    const struct config *config = acting->situation->config;
    struct folder folder = rules_folder(acting->arena, acting->situation, template);
    /* Its variables are the sender's to choose. */
    if ((config->mute_folder && strcasecmp(folder.name, config->mute_folder) == 0) ||
        (config->done_folder && strcasecmp(folder.name, config->done_folder) == 0))
        return false;
    if (acting->outcome->in_doubt &&
        (config_is_folded(acting->arena, acting->situation->config, folder.name) ||
         role_discards(folder_role(&acting->situation->config->trash, folder.name))))
        return false;
    acting->outcome->folder = folder;
    return true;
}

static void name_folder(const struct acting *acting, const struct value *value)
{
    struct outcome *outcome = acting->outcome;
    struct trial *trial = &outcome->trials.items[outcome->trials.count - 1];
    trial->folder_lost = outcome->folder_by_rule;
    if (!outcome->folder_by_rule && outcome_name_folder(acting, value->text)) {
        outcome->folder_by_rule = true;
        outcome->folder_rule = trial->rule;
    }
}

static void add_tag(const struct acting *acting, const struct value *value)
{
    struct template_values values = values_of(acting->arena, acting->situation, value->text);
    const char *tag = template_expand(acting->arena, value->text, &values, TEMPLATE_TAG);
    names_add_once(acting->arena, &acting->outcome->tags, tag);
    if (!template_has_variables(value->text))
        names_add_once(acting->arena, &acting->outcome->keywords, tag);
}

static void mark_seen(const struct acting *acting, const struct value *value)
{
    acting->outcome->seen |= value->number != 0;
}

static void mark_flagged(const struct acting *acting, const struct value *value)
{
    acting->outcome->flag |= value->number != 0;
}

static void fold(const struct acting *acting, const struct value *value)
{
    acting->outcome->fold |= value->number != 0;
}

static void stop(const struct acting *acting, const struct value *value)
{
    acting->outcome->stop |= value->number != 0;
}

static void keep_latest(const struct acting *acting, const struct value *value)
{
    (void)value;
    acting->outcome->keep_latest = true;
}

static const char *const keep_choices[] = {"latest", NULL};

const struct key rule_keys[] = {
    {.name = "name", .type = VALUE_TEXT},
    {.name = "when", .type = VALUE_GROUP, .count = ONE_OR_MORE, .members = condition_keys},
    {.name = "unless", .type = VALUE_GROUP, .count = ONE_OR_MORE, .members = condition_keys},
    {.name = "folder", .type = VALUE_FOLDER, .apply = name_folder},
    {.name = "tags", .type = VALUE_TAG, .count = ANY_NUMBER, .apply = add_tag},
    {.name = "seen", .type = VALUE_BOOL, .apply = mark_seen, .hides = true},
    {.name = "flag", .type = VALUE_BOOL, .apply = mark_flagged},
    {.name = "fold", .type = VALUE_BOOL, .apply = fold, .hides = true},
    {.name = "stop", .type = VALUE_BOOL, .apply = stop},
    {.name = "keep",
     .type = VALUE_CHOICE,
     .choices = keep_choices,
     .apply = keep_latest,
     .hides = true},
    {0},
};
