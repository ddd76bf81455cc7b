/* Finds rules that can never apply. It compares conditions as written, so it may miss one, but
 * never blames a rule wrongly. */
#include "rules/schema.h"

#include <string.h>

static bool lists_value(const struct entry *condition, const struct value *wanted)
{
    ARRAY_EACH (value, &condition->values)
        if (value->number == wanted->number && strcmp(value->text, wanted->text) == 0)
            return true;
    return false;
}

/* Whether `wide` holds whenever `narrow` does. */
static bool includes(const struct group *wide, const struct group *narrow)
{
    ARRAY_EACH (condition, wide) {
        const struct entry *counterpart = group_entry(narrow, condition->name);
        if (counterpart->values.count == 0)
            return false;
        ARRAY_EACH (value, &counterpart->values)
            if (!lists_value(condition, value))
                return false;
    }
    return true;
}

static bool admits_repeats(const struct group *group)
{
    ARRAY_EACH (value, &group_entry(group, "verdict")->values)
        if (verdict_is_repeat((enum verdict)value->number))
            return true;
    return false;
}

/* Whether `earlier` stops all mail for which `group` holds. */
static bool stops_all_of(const struct group *earlier, const struct group *group)
{
    const struct entry *when = group_entry(earlier, "when");
    if (!group_number(earlier, "stop", false) || group_entry(earlier, "unless")->values.count)
        return false;
    ARRAY_EACH (wide, &when->values)
        if (includes(&wide->group, group) &&
            (admits_repeats(&wide->group) || !admits_repeats(group)))
            return true;
    return when->values.count == 0 && !admits_repeats(group);
}

/* Why `rule` never applies through one of its `when` groups, or NULL if it can. */
static const char *obstacle(struct arena *arena, const struct config *config,
                            const struct value *rule, const struct group *group)
{
    ARRAY_EACH (exception, &group_entry(&rule->group, "unless")->values)
        if (includes(&exception->group, group))
            return "its `unless` holds whenever its `when` does";
    for (const struct value *earlier = config->rules->values.items; earlier < rule; earlier++)
        if (stops_all_of(&earlier->group, group))
            return arena_printf(arena, "rule \"%s\" stops all of its mail first",
                                value_title(arena, earlier));
    return NULL;
}

static const char *why_unreachable(struct arena *arena, const struct config *config,
                                   const struct value *rule)
{
    const struct entry *when = group_entry(&rule->group, "when");
    const char *why = when->values.count ? "" : obstacle(arena, config, rule, &(struct group){0});
    ARRAY_EACH (alternative, &when->values)
        why = why ? obstacle(arena, config, rule, &alternative->group) : NULL;
    return why;
}

struct names rules_unreachable(struct arena *arena, const struct config *config)
{
    struct names warnings = {0};
    ARRAY_EACH (rule, &config->rules->values) {
        const char *why = why_unreachable(arena, config, rule);
        if (why)
            names_add(arena, &warnings,
                      arena_printf(arena, "%s:%d: warning: rule \"%s\" is never reached: %s",
                                   config->path, rule->line, value_title(arena, rule), why));
    }
    return warnings;
}
