#include "template.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "gitbox/base/text.h"
#include "gitbox/mail/folder.h"

enum { MAX_VALUE = 100 };

enum variable {
    HOST,
    OWNER,
    REPO,
    NUMBER,
    TYPE,
    EVENT,
    ACTOR,
    AUTHOR,
    LIST,
    YEAR,
    MONTH,
    PROJECT,
    ITEM,
    REVIEWER,
};
static const char *const variable_names[] = {"host",  "owner",   "repo",   "number",   "type",
                                             "event", "actor",   "author", "list",     "year",
                                             "month", "project", "item",   "reviewer", NULL};

/* "dev.tvm.apache.org" is "tvm-dev". */
static const char *short_list_name(struct arena *arena, const char *list)
{
    struct span rest = span_of(list);
    const char *name = arena_string(arena, span_take_until(&rest, '.'));
    const char *project = arena_string(arena, span_take_until(&rest, '.'));
    return *project ? arena_printf(arena, "%s-%s", project, name) : name;
}

/* All levels but the last. */
static const char *owner_of(struct arena *arena, const char *repo)
{
    struct span owner = span_between(repo, repo_short_name(repo));
    span_take_suffix(&owner, "/");
    return arena_string(arena, owner);
}

static const char *value_of(struct arena *arena, enum variable variable,
                            const struct template_values *values)
{
    const struct notice *notice = values->notice;
    switch (variable) {
    case HOST:
        return notice->key.host;
    case OWNER:
        return owner_of(arena, values->repo);
    case REPO:
        return repo_short_name(values->repo);
    case NUMBER:
        return arena_printf(arena, "%" PRId64, notice->key.number);
    case TYPE:
        return type_names[notice->type];
    case EVENT:
        return event_names[notice->event];
    case ACTOR:
        return person_name(arena, notice->actor);
    case AUTHOR:
        return person_name(arena, values->author);
    case REVIEWER:
        return person_name(arena, values->reviewer);
    case LIST:
        return short_list_name(arena, notice->list);
    case YEAR:
        return text_time(arena, "%Y", notice->date);
    case MONTH:
        return text_time(arena, "%m", notice->date);
    case PROJECT:
        return strcmp(notice->key.host, DEFAULT_HOST) == 0
                   ? repo_short_name(values->repo)
                   : arena_printf(arena, "%s/%s", notice->key.host, values->repo);
    case ITEM:
        return arena_printf(arena, "%s%" PRId64, notice->key.series, notice->key.number);
    }
    return "";
}

static void add_value(struct buf *out, const char *text, enum template_use use)
{
    struct span value = span_head(span_of(*text ? text : "unknown"), MAX_VALUE);
    for (size_t i = 0; i < value.len; i++) {
        char c = value.data[i];
        bool inner_dot = c == '.' && i > 0 && i + 1 < value.len && value.data[i - 1] != '.';
        /* A leading "-" would be an option to doveadm and a removal to notmuch. */
        bool safe = isalnum((unsigned char)c) || (c == '-' && i > 0) ||
                    (inner_dot && use != TEMPLATE_FOLDER);
        buf_add(out, safe ? (struct span){.data = &c, .len = 1} : span_of("_"));
    }
}

static const char *without_reserved_levels(struct arena *arena, struct span name)
{
    struct buf safe = {.arena = arena};
    while (name.len) {
        struct span level = span_take_until(&name, '/');
        buf_add_string(&safe, folder_level_is_reserved(level) ? "_" : "");
        buf_add(&safe, level);
        buf_add_string(&safe, name.len ? "/" : "");
    }
    return buf_string(&safe);
}

const char *template_expand(struct arena *arena, const char *template,
                            const struct template_values *values, enum template_use use)
{
    struct buf out = {.arena = arena};
    for (struct span rest = span_of(template); rest.len;) {
        buf_add(&out, span_take_until(&rest, '{'));
        if (rest.len == 0)
            break;
        int variable = name_index(variable_names, arena_string(arena, span_take_until(&rest, '}')));
        add_value(&out, value_of(arena, (enum variable)variable, values), use);
    }
    if (use == TEMPLATE_TAG)
        return arena_string(arena, span_head(buf_span(&out), TAG_MAX_LENGTH));
    if (use == TEMPLATE_FOLDER_WITH_DOTS)
        return without_reserved_levels(arena, buf_span(&out));
    return buf_string(&out);
}

bool template_has_variables(const char *template)
{
    return strchr(template, '{') != NULL;
}

bool template_names_reviewer(const char *template)
{
    return strcasestr(template, "{reviewer}") != NULL;
}

static int is_keyword_byte(int c)
{
    return isgraph(c) && !strchr("(){}[]%*\"\\", c);
}

static const char *check_tag(struct span tag)
{
    if (tag.len == 0 || tag.len > TAG_MAX_LENGTH)
        return "must have 1 to 50 characters";
    if (span_starts(tag, "-"))
        return "must not start with -";
    span_take_while(&tag, is_keyword_byte);
    return tag.len ? "must be an IMAP keyword: ASCII without spaces or ( ) [ ] % * \" \\" : NULL;
}

const char *template_check(struct arena *arena, const char *template, enum template_use use)
{
    if (span_count(span_of(template), '{') != span_count(span_of(template), '}'))
        return "has unbalanced braces";
    struct buf sample = {.arena = arena};
    for (struct span rest = span_of(template); rest.len;) {
        struct span literal = span_take_until(&rest, '{');
        buf_add(&sample, literal);
        if (span_find(literal, "}"))
            return "has unbalanced braces";
        if (rest.len == 0)
            break;
        const char *name = arena_string(arena, span_take_until(&rest, '}'));
        struct names known = names_of(variable_names);
        if (!names_has(&known, name)) {
            const char *near = name_near(&known, name);
            return arena_printf(arena, "has the unknown variable {%s}; %s {%s}%s", name,
                                near ? "did you mean" : "there are",
                                near ? near : names_join(arena, &known, "}, {"), near ? "?" : "");
        }
        buf_add_byte(&sample, 'x');
    }
    return use == TEMPLATE_TAG ? check_tag(buf_span(&sample)) : folder_check(buf_string(&sample));
}
