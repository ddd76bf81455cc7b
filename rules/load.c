/* From text to a tree of checked values. The only user of libconfig. */
#include "schema.h"

#include <libconfig.h>
#include <string.h>

void loader_error(struct loader *loader, int line, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *what = arena_vprintf(loader->arena, format, args);
    va_end(args);
    names_add(loader->arena, &loader->config->errors,
              arena_printf(loader->arena, "%s:%d: %s", loader->config->path, line, what));
}

void loader_check_me(struct loader *loader)
{
    if (loader->uses_me_at && loader->config->me.count == 0)
        loader_error(loader, loader->uses_me_at, "\"@me\" needs the setting me = [\"LOGIN\"];");
}

static struct group load_group(struct loader *loader, const config_setting_t *setting,
                               const struct key *keys);

/* How libconfig must have read a value. */
struct form {
    int type;
    const char *description;
};

static struct form form_of(enum value_type type)
{
    switch (type) {
    case VALUE_NUMBER:
        return (struct form){.type = CONFIG_TYPE_INT,
                             .description = "a whole number, without quotes"};
    case VALUE_BOOL:
        return (struct form){.type = CONFIG_TYPE_BOOL,
                             .description = "true or false, without quotes"};
    case VALUE_GROUP:
        return (struct form){.type = CONFIG_TYPE_GROUP, .description = "a group in { }"};
    case VALUE_DURATION:
        return (struct form){.type = CONFIG_TYPE_STRING,
                             .description = "a duration in quotes, such as \"14d\""};
    default:
        return (struct form){.type = CONFIG_TYPE_STRING,
                             .description = "a string in double quotes"};
    }
}

static void load_value(struct loader *loader, const config_setting_t *setting, struct entry *entry)
{
    const struct key *key = entry->key;
    struct form form = form_of(key->type);
    int type = config_setting_type(setting);
    /* libconfig gives the last scalar of a list the line of the closing bracket. */
    int line =
        config_setting_is_group(setting) ? (int)config_setting_source_line(setting) : entry->line;
    if (type != form.type) {
        loader_error(loader, line, "`%s` must be %s%s", entry->name, form.description,
                     key->count == ONE ? "" : ", or a list of them");
        return;
    }

    struct value value = {.text = "", .line = line};
    if (type == CONFIG_TYPE_GROUP) {
        value.group = load_group(loader, setting, key->members);
    } else if (type == CONFIG_TYPE_BOOL) {
        value.number = config_setting_get_bool(setting);
    } else if (type == CONFIG_TYPE_INT) {
        value.number = config_setting_get_int(setting);
    } else {
        const char *written = config_setting_get_string(setting);
        const char *problem = value_compile(loader, key, span_of(written), &value);
        if (problem) {
            loader_error(loader, line, "`%s`: \"%s\" %s", entry->name, written, problem);
            return;
        }
    }
    if (key->search) {
        value.answer = loader->config->patterns.count;
        *ARRAY_PUSH(loader->arena, &loader->config->patterns) =
            (struct pattern_use){.key = key, .pattern = value.pattern};
    }
    *ARRAY_PUSH(loader->arena, &entry->values) = value;
}

static void load_values(struct loader *loader, const config_setting_t *setting, struct entry *entry)
{
    bool is_list = config_setting_is_list(setting) || config_setting_is_array(setting);
    if (!is_list || entry->key->count == ONE) {
        load_value(loader, setting, entry);
        return;
    }
    int length = config_setting_length(setting);
    if (length == 0 && entry->key->count == ONE_OR_MORE)
        loader_error(loader, entry->line, "`%s` must not be an empty list", entry->name);
    for (int i = 0; i < length; i++)
        load_value(loader, config_setting_get_elem(setting, (unsigned)i), entry);
}

static const struct key *find_key(const struct key *keys, const char *name)
{
    for (const struct key *key = keys; key->name; key++)
        if (*key->name == '*' || (*key->name == *name && strcmp(key->name, name) == 0))
            return key;
    return NULL;
}

static struct group load_group(struct loader *loader, const config_setting_t *setting,
                               const struct key *keys)
{
    struct group group = {0};
    for (int i = 0; i < config_setting_length(setting); i++) {
        const config_setting_t *member = config_setting_get_elem(setting, (unsigned)i);
        const char *name = config_setting_name(member);
        int line = (int)config_setting_source_line(member);
        const struct key *key = find_key(keys, name);
        if (!key) {
            loader_error(loader, line, "%s", advice_on_key(loader->arena, keys, name));
            continue;
        }
        struct entry entry = {.key = key,
                              .name =
                                  *key->name == '*' ? arena_copy(loader->arena, name) : key->name,
                              .line = line};
        load_values(loader, member, &entry);
        loader->config->needs |= key->needs;
        *ARRAY_PUSH(loader->arena, &group) = entry;
    }
    return group;
}

static void report_syntax_error(struct loader *loader, const config_t *parsed, struct slip hint)
{
    int line = config_error_line(parsed);
    if (hint.line && hint.line <= line)
        loader_error(loader, hint.line, "%s: %s", config_error_text(parsed), hint.what);
    else
        loader_error(loader, line, "%s", config_error_text(parsed));
}

struct group schema_load(struct loader *loader, struct span text, const struct key *keys)
{
    struct group group = {0};
    struct slips slips = syntax_scan(loader->arena, text);
    if (slips.hazard.line) {
        loader_error(loader, slips.hazard.line, "%s", slips.hazard.what);
        return group;
    }
    config_t parsed;
    config_init(&parsed);
    if (config_read_string(&parsed, slips.portable))
        group = load_group(loader, config_root_setting(&parsed), keys);
    else
        report_syntax_error(loader, &parsed, slips.hint);
    config_destroy(&parsed);
    return group;
}
