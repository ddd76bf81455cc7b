/* Finds rules, folders and conditions that can never apply. It compares conditions as written, so
 * it may miss one, but never blames a rule wrongly. */
#include "schema.h"

#include <ctype.h>
#include <string.h>

static bool value_includes(const struct key *key, const struct value *wide,
                           const struct value *narrow)
{
    bool has_wildcards = key->type == VALUE_LOGIN || key->type == VALUE_LIST ||
                         key->type == VALUE_HOST || key->type == VALUE_REPO;
    if (!has_wildcards || strcmp(narrow->text, "@me") == 0)
        return wide->number == narrow->number && strcmp(wide->text, narrow->text) == 0;
    if (key->type != VALUE_REPO)
        return name_matches(wide->text, narrow->text);
    return name_matches(wide->text,
                        strchr(wide->text, '/') ? narrow->text : repo_short_name(narrow->text));
}

static bool lists_value(const struct entry *condition, const struct value *wanted)
{
    ARRAY_EACH (value, &condition->values)
        if (value_includes(condition->key, value, wanted))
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

static bool excepts(const struct group *rule, const struct group *group)
{
    ARRAY_EACH (exception, &group_entry(rule, "unless")->values)
        if (includes(&exception->group, group))
            return true;
    return false;
}

/* Whether `earlier` matches all mail that `rule` does through `group`, one of its `when`. */
static bool takes_all_of(const struct group *earlier, const struct group *rule,
                         const struct group *group)
{
    const struct entry *when = group_entry(earlier, "when");
    ARRAY_EACH (exception, &group_entry(earlier, "unless")->values)
        if (!excepts(rule, &exception->group))
            return false;
    ARRAY_EACH (wide, &when->values)
        if (includes(&wide->group, group) &&
            (admits_repeats(&wide->group) || !admits_repeats(group)))
            return true;
    return when->values.count == 0 && !admits_repeats(group);
}

/* Why nothing comes of a rule, or of its folder, through one of its `when` groups; or NULL. */
typedef const char *cause_finder(struct arena *, const struct config *, const struct value *rule,
                                 const struct group *group);

static const char *why_rule_is_unused(struct arena *arena, const struct config *config,
                                      const struct value *rule, const struct group *group)
{
    if (excepts(&rule->group, group))
        return "its `unless` holds whenever its `when` does";
    for (const struct value *earlier = config->rules->values.items; earlier < rule; earlier++)
        if (group_number(&earlier->group, "stop", false) &&
            takes_all_of(&earlier->group, &rule->group, group))
            return arena_printf(arena, "rule \"%s\" stops all of its mail first",
                                value_title(arena, earlier));
    return NULL;
}

static const char *why_folder_is_unused(struct arena *arena, const struct config *config,
                                        const struct value *rule, const struct group *group)
{
    for (const struct value *earlier = config->rules->values.items; earlier < rule; earlier++)
        if (group_text(&earlier->group, "folder", NULL) &&
            takes_all_of(&earlier->group, &rule->group, group))
            return arena_printf(arena, "rule \"%s\" names one first for all of its mail",
                                value_title(arena, earlier));
    return why_rule_is_unused(arena, config, rule, group);
}

static const char *why_never(struct arena *arena, const struct config *config,
                             const struct value *rule, cause_finder *find_cause)
{
    const struct entry *when = group_entry(&rule->group, "when");
    const char *why = when->values.count ? "" : find_cause(arena, config, rule, &(struct group){0});
    ARRAY_EACH (alternative, &when->values)
        why = why ? find_cause(arena, config, rule, &alternative->group) : NULL;
    return why;
}

static bool source_can_meet(unsigned source, const struct entry *condition,
                            const struct value *value)
{
    static const char *const unrelayed[] = {"reason", "label", NULL};
    static const char *const relayed_events[] = {"opened",  "closed", "merged",
                                                 "comment", "review", NULL};
    if (condition->key->choices == source_names)
        return value->number == source;
    if (!source_traits[source].is_relay)
        return true;
    return condition->key->choices == event_names ? name_index(relayed_events, value->text) >= 0
                                                  : name_index(unrelayed, condition->name) < 0;
}

/* A test that names a source shows that the rule is meant for the day when that is on. */
static bool is_tested_with_source(const struct config *config, const struct entry *condition)
{
    ARRAY_EACH (test, &config->tests->values)
        ARRAY_EACH (notice, &group_entry(&test->group, "notice")->values)
            ARRAY_EACH (value, &group_entry(&notice->group, condition->name)->values)
                if (group_text(&notice->group, "source", NULL) && lists_value(condition, value))
                    return true;
    return false;
}

/* The sources of which one must be turned on before a condition can hold; or none. */
static struct names missing_sources(struct arena *arena, const struct config *config,
                                    const struct entry *condition)
{
    struct names missing = {0};
    for (unsigned source = 0; source_names[source]; source++)
        ARRAY_EACH (value, &condition->values) {
            if (!source_can_meet(source, condition, value))
                continue;
            if (config->sources & 1U << source)
                return (struct names){0};
            names_add_once(arena, &missing, source_names[source_family(source)]);
        }
    return is_tested_with_source(config, condition) ? (struct names){0} : missing;
}

static const char *warning(struct arena *arena, const struct config *config, int line,
                           const struct value *rule, const char *what)
{
    return arena_printf(arena, "%s:%d: warning: rule \"%s\" %s", config->path, line,
                        value_title(arena, rule), what);
}

static void warn_of_sources(struct arena *arena, const struct config *config,
                            const struct value *rule, const struct group *group,
                            struct names *warnings)
{
    ARRAY_EACH (condition, group) {
        struct names missing = missing_sources(arena, config, condition);
        if (!missing.count)
            continue;
        const char *what = arena_printf(
            arena, "has a condition that never holds: its `%s` needs \"%s\" in `sources`",
            condition->name, names_join(arena, &missing, "\" or \""));
        names_add_once(arena, warnings, warning(arena, config, condition->line, rule, what));
    }
}

static bool is_action_that_is_off(const struct entry *entry, const struct value *value)
{
    return entry->key->apply && entry->key->type == VALUE_BOOL && !value->number;
}

/* Why a value does not do what it seems to; or NULL. */
static const char *what_misleads(struct arena *arena, const struct entry *entry,
                                 const struct value *value)
{
    const char *text = value->text, *name = entry->name;
    bool is_login = entry->key->type == VALUE_LOGIN, is_glob = entry->key->type == VALUE_GLOB;
    if (is_action_that_is_off(entry, value))
        return arena_printf(arena,
                            "has `%s = false`, which does nothing: to spare some mail, "
                            "give `unless` to the rule that has `%s = true`",
                            name, name);
    if (is_login && strpbrk(text, "{}"))
        return arena_printf(arena, "has `%s = \"%s\"`, but a condition takes no variables%s", name,
                            text, strstr(text, "{author}") ? "; there is `by_author`" : "");
    if (is_login && value->has_at && strcmp(name, "mentions") != 0)
        return arena_printf(arena,
                            "has `%s = \"@%s\"`, but `teams` has no such team; "
                            "write a login without the @",
                            name, text);
    if (is_glob && (*text == '/' || span_starts(span_of(text), "./")))
        return arena_printf(arena, "has `%s = \"%s\"`, but no path starts with / or ./", name,
                            text);
    if (is_glob && *text == '*' && !strchr(text, '/') && !strstr(text, "**"))
        return arena_printf(arena,
                            "has `%s = \"%s\"`, which fits no file in a directory; "
                            "\"**/%s\" does",
                            name, text, text);
    return NULL;
}

static void warn_of_values(struct arena *arena, const struct config *config,
                           const struct value *rule, const struct group *group,
                           struct names *warnings)
{
    ARRAY_EACH (entry, group)
        ARRAY_EACH (value, &entry->values) {
            const char *what = what_misleads(arena, entry, value);
            if (what)
                names_add_once(arena, warnings, warning(arena, config, entry->line, rule, what));
            warn_of_values(arena, config, rule, &value->group, warnings);
        }
}

static const char *what_is_futile(struct arena *arena, const struct config *config,
                                  const struct value *rule)
{
    const char *why = why_never(arena, config, rule, why_rule_is_unused);
    if (why)
        return arena_printf(arena, "is never reached: %s", why);
    if (group_text(&rule->group, "folder", NULL))
        why = why_never(arena, config, rule, why_folder_is_unused);
    return why ? arena_printf(arena, "has a folder that never wins: %s", why) : NULL;
}

struct names rules_warnings(struct arena *arena, const struct config *config)
{
    struct names warnings = {0};
    ARRAY_EACH (rule, &config->rules->values) {
        const char *what = what_is_futile(arena, config, rule);
        if (what)
            names_add(arena, &warnings, warning(arena, config, rule->line, rule, what));
        warn_of_values(arena, config, rule, &rule->group, &warnings);
        ARRAY_EACH (entry, &rule->group)
            ARRAY_EACH (value, &entry->values)
                warn_of_sources(arena, config, rule, &value->group, &warnings);
    }
    return warnings;
}

/* "[JDK17]" looks like the start of a title, but is any one of five characters. */
static bool has_bracketed_word(const char *pattern)
{
    for (const char *open = pattern; (open = strchr(open, '[')); open++) {
        struct span rest = span_of(open + 1);
        if ((open == pattern || open[-1] != '\\') && span_take_while(&rest, isalpha).len > 1 &&
            strchr(rest.data, ']'))
            return true;
    }
    return false;
}

struct rule_outline rules_outline(struct arena *arena, const struct config *config, size_t index)
{
    const struct value *rule = &config->rules->values.items[index];
    struct rule_outline outline = {.name = value_title(arena, rule), .line = rule->line};
    ARRAY_EACH (entry, &rule->group)
        ARRAY_EACH (alternative, &entry->values)
            ARRAY_EACH (condition, &alternative->group) {
                outline.has_conditions = true;
                ARRAY_EACH (value, &condition->values)
                    if (condition->key->type == VALUE_PATTERN && has_bracketed_word(value->text))
                        outline.bracketed = value->text;
            }
    return outline;
}
