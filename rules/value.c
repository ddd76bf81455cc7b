/* Checks and compiles the strings of a configuration. Each function returns what is wrong, as the
 * end of a sentence that starts with the string, or NULL. */
#include "schema.h"

#include <ctype.h>
#include <string.h>

#include "gitbox/base/text.h"
#include "template.h"

static const char *compile_login(struct loader *loader, struct value *value)
{
    if (strcmp(value->text, "@me") == 0) {
        loader->uses_me_at = loader->uses_me_at ? loader->uses_me_at : value->line;
        return NULL;
    }
    value->has_at = value->text[0] == '@';
    value->text += value->has_at;
    if (*value->text && !strpbrk(value->text, ",;<>\"") && !strstr(value->text, " @"))
        return NULL;
    return "is not a login, name or address; several go in a list, as [\"alice\", \"bob\"]";
}

/* People paste the site's URL. */
static const char *compile_host(struct arena *arena, const struct key *key, struct value *value)
{
    struct span rest = span_of(text_lower(arena, span_of(value->text)));
    if (!span_take(&rest, "https://"))
        span_take(&rest, "http://");
    rest = span_take_until(&rest, '/');
    value->text = arena_string(arena, span_take_until(&rest, ':'));
    return host_is_valid(span_of(value->text)) || (key->holds && strchr(value->text, '*'))
               ? NULL
               : "is not a host's full name, such as \"forge.example\"";
}

/* Mailman and ezmlm make a list's id of its address, with a dot for the "@". */
static const char *compile_list(struct arena *arena, const struct key *key, struct value *value)
{
    struct span name = span_after_last(span_of(value->text), '<');
    if (name.data != value->text)
        span_take_suffix(&name, ">");
    span_take(&name, "@");
    char *id = arena_string(arena, name), *at = strchr(id, '@');
    if (at)
        *at = '.';
    value->text = id;
    if (key->holds && (strpbrk(id, " ,;@") || !*id))
        return "is not a list's address or List-Id; several go in a list, as [\"a\", \"b\"]";
    return NULL;
}

static int is_repo_byte(int c)
{
    return isalnum(c) || (c && strchr("-_*/.+~", c));
}

static const char *compile_repo(struct arena *arena, struct value *value)
{
    struct span name = span_of(text_lower(arena, span_of(value->text))), rest = name;
    span_take_while(&rest, is_repo_byte);
    if (name.len == 0 || rest.len || span_find(name, "//"))
        return "is not a repository; write it as \"tvm\", \"apache/tvm\" or \"HOST/PATH\"";
    const char *owner = span_take(&name, "apache/") ? "apache/" : "";
    if (!span_is(name, "incubator-*"))
        span_take(&name, "incubator-");
    value->text = arena_printf(arena, "%s%s", owner, name.data);
    return NULL;
}

static const char *compile_choice(struct arena *arena, const struct key *key, struct value *value)
{
    struct names choices = names_of(key->choices);
    value->number = name_index(key->choices, value->text);
    if (value->number < 0)
        return arena_printf(arena, "is not one of: %s", names_join(arena, &choices, ", "));
    value->text = key->choices[value->number];
    return NULL;
}

static const char *compile_duration(struct value *value)
{
    time_t seconds;
    if (!text_duration(value->text, &seconds))
        return "is not a duration such as \"90m\", \"12h\", \"14d\" or \"2w\"";
    value->number = seconds;
    return NULL;
}

static const char *compile_pattern(struct arena *arena, enum value_type type, struct value *value)
{
    const char *problem;
    value->pattern = type == VALUE_GLOB ? pattern_compile_glob(arena, value->text, &problem)
                                        : pattern_compile(arena, value->text, &problem);
    return value->pattern ? NULL : arena_printf(arena, "is not a pattern: %s", problem);
}

const char *value_compile(struct loader *loader, const struct key *key, struct span written,
                          struct value *value)
{
    struct arena *arena = loader->arena;
    if (key->type != VALUE_PROSE && !text_is_line(written))
        return "holds a control character or is not UTF-8; a backslash is written \\\\";
    bool is_verbatim = key->type == VALUE_PROSE || key->type == VALUE_PATTERN;
    value->text = arena_string(arena, is_verbatim ? written : span_trim(written));

    if ((key->type == VALUE_FOLDER || key->type == VALUE_TAG) &&
        template_names_reviewer(value->text)) {
        loader->config->needs |= NEEDS_THREAD | NEEDS_FACTS | NEEDS_TIMELINE;
        loader->config->names_reviewer = true;
    }
    switch (key->type) {
    case VALUE_LOGIN:
        return compile_login(loader, value);
    case VALUE_LIST:
        return compile_list(arena, key, value);
    case VALUE_HOST:
        return compile_host(arena, key, value);
    case VALUE_REPO:
        return compile_repo(arena, value);
    case VALUE_CHOICE:
        return compile_choice(arena, key, value);
    case VALUE_DURATION:
        return compile_duration(value);
    case VALUE_GLOB:
    case VALUE_PATTERN:
        return compile_pattern(arena, key->type, value);
    case VALUE_FOLDER:
        return template_check(arena, value->text, TEMPLATE_FOLDER);
    case VALUE_TAG:
        return template_check(arena, value->text, TEMPLATE_TAG);
    default:
        return NULL;
    }
}
