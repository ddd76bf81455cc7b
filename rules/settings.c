/* The top level of the configuration. */
#include "schema.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "gitbox/base/file.h"
#include "template.h"

static const struct key alias_keys[] = {
    {.name = "from", .type = VALUE_REPO}, {.name = "to", .type = VALUE_REPO}, {0}};
static const struct key trust_keys[] = {{.name = "*", .type = VALUE_PATTERN, .count = ONE_OR_MORE},
                                        {0}};

static const struct key team_keys[] = {{.name = "*", .type = VALUE_LOGIN, .count = ONE_OR_MORE},
                                       {0}};
static const struct key report_keys[] = {
    {.name = "actor", .type = VALUE_LOGIN, .count = ONE_OR_MORE},
    {.name = "pass", .type = VALUE_PATTERN, .count = ONE_OR_MORE},
    {.name = "fail", .type = VALUE_PATTERN, .count = ONE_OR_MORE},
    {0}};

static const struct key setting_keys[] = {
    {.name = "me", .type = VALUE_LOGIN, .count = ANY_NUMBER},
    {.name = "bots", .type = VALUE_LOGIN, .count = ANY_NUMBER},
    {.name = "people", .type = VALUE_LOGIN, .count = ANY_NUMBER},
    {.name = "teams", .type = VALUE_GROUP, .members = team_keys},
    {.name = "reports", .type = VALUE_GROUP, .count = ANY_NUMBER, .members = report_keys},
    {.name = "aliases", .type = VALUE_GROUP, .count = ANY_NUMBER, .members = alias_keys},
    {.name = "sources", .type = VALUE_CHOICE, .count = ONE_OR_MORE, .choices = source_names},
    {.name = "forges", .type = VALUE_HOST, .count = ANY_NUMBER},
    {.name = "forwarders", .type = VALUE_HOST, .count = ANY_NUMBER},
    {.name = "trust", .type = VALUE_GROUP, .count = ANY_NUMBER, .members = trust_keys},
    {.name = "maildir", .type = VALUE_TEXT},
    {.name = "imap", .type = VALUE_GROUP, .members = imap_keys},
    {.name = "ledger", .type = VALUE_TEXT},
    {.name = "layout", .type = VALUE_CHOICE, .choices = layout_names},
    {.name = "folder", .type = VALUE_FOLDER},
    {.name = "folded", .type = VALUE_TEXT},
    {.name = "trash", .type = VALUE_TEXT, .count = ANY_NUMBER},
    {.name = "inboxes", .type = VALUE_TEXT, .count = ANY_NUMBER},
    {.name = "mute_folder", .type = VALUE_TEXT},
    {.name = "done_folder", .type = VALUE_TEXT},
    {.name = "refile", .type = VALUE_BOOL},
    {.name = "separator", .type = VALUE_TEXT},
    {.name = "prefix", .type = VALUE_TEXT},
    {.name = "keywords", .type = VALUE_BOOL},
    {.name = "log", .type = VALUE_TEXT},
    {.name = "doveadm", .type = VALUE_TEXT, .count = ONE_OR_MORE},
    {.name = "rules", .type = VALUE_GROUP, .count = ANY_NUMBER, .members = rule_keys},
    {.name = "tests", .type = VALUE_GROUP, .count = ANY_NUMBER, .members = test_keys},
    {0},
};

static void read_spelling(struct loader *loader, const struct group *top)
{
    struct config *config = loader->config;
    const char *separator = group_text(top, "separator", ".");
    if (strlen(separator) != 1 || !ispunct((unsigned char)*separator) || strchr("-_", *separator))
        loader_error(loader, group_entry(top, "separator")->line,
                     "`separator` must be one character, such as \".\" or \"/\"");
    config->spelling.separator = *separator;
    config->spelling.layout = (enum layout)group_number(top, "layout", LAYOUT_MAILDIRPP);
    const char *prefix = config->spelling.prefix = group_text(top, "prefix", "");
    if (*prefix && prefix[strlen(prefix) - 1] != *separator)
        loader_error(loader, group_entry(top, "prefix")->line,
                     "`prefix` must end with the `separator`, as \"INBOX%s\"", separator);
}

/* NULL for "". */
static const char *read_special_folder(struct loader *loader, const struct group *top,
                                       const char *key, const char *otherwise, const char *if_empty)
{
    const char *name = group_text(top, key, otherwise);
    if (!*name)
        return NULL;
    const char *problem = template_has_variables(name) ? "takes no variables"
                          : folder_is_inbox(name)
                              ? arena_printf(loader->arena, "cannot be INBOX; \"\" %s", if_empty)
                              : folder_check(name);
    if (problem)
        loader_error(loader, group_entry(top, key)->line, "`%s` %s", key, problem);
    return name;
}

static bool is_same(const struct loader *loader, const char *folder, const char *name)
{
    return folder && config_same_folder(loader->arena, loader->config, folder, name);
}

/* A folder in which the reader's putting a mail means something. */
static const char *read_marking_folder(struct loader *loader, const struct group *top,
                                       const char *key, const char *otherwise)
{
    const struct config *config = loader->config;
    const char *name = read_special_folder(loader, top, key, "", "turns it off");
    if (!name)
        return NULL;
    bool is_shared = is_same(loader, config->folded, name) ||
                     is_same(loader, config->folder, name) ||
                     is_same(loader, config->mute_folder, name);
    ARRAY_EACH (rule, &group_entry(top, "rules")->values)
        is_shared |= is_same(loader, group_text(&rule->group, "folder", NULL), name);
    if (is_shared)
        loader_error(loader, group_entry(top, key)->line,
                     "`%s` must be a folder of its own, or mail would %s", key, otherwise);
    return name;
}

static void read_special_folders(struct loader *loader, const struct group *top)
{
    struct config *config = loader->config;
    config->folded =
        read_special_folder(loader, top, "folded", DEFAULT_FOLDED, "leaves mail in place");
    config->mute_folder = read_marking_folder(loader, top, "mute_folder", "mute its own thread");
    config->done_folder = read_marking_folder(loader, top, "done_folder", "end its own turn");
}

/* A name may be copied from a directory, or from a host that has a prefix. */
static const char *read_folder_name(struct loader *loader, const struct value *value)
{
    struct span name = span_of(folder_of_utf7(loader->arena, value->text));
    span_take(&name, loader->config->spelling.prefix);
    return name.data;
}

static void read_trash(struct loader *loader, const struct group *top)
{
    ARRAY_EACH (value, &group_entry(top, "trash")->values) {
        const char *name = read_folder_name(loader, value);
        const char *problem = folder_is_inbox(name) ? "is the inbox" : folder_check(name);
        if (problem)
            loader_error(loader, value->line, "`trash`: \"%s\" %s", value->text, problem);
        names_add(loader->arena, &loader->config->trash, name);
    }
}

static void read_inboxes(struct loader *loader, const struct group *top)
{
    ARRAY_EACH (value, &group_entry(top, "inboxes")->values) {
        const char *name = read_folder_name(loader, value);
        char *sample = arena_copy(loader->arena, name);
        for (char *star = sample; (star = strchr(star, '*'));)
            *star = 'x';
        if (folder_check(sample))
            loader_error(loader, value->line, "`inboxes`: \"%s\" %s", value->text,
                         folder_check(sample));
        names_add(loader->arena, &loader->config->inboxes, name);
    }
}

static void read_alias(struct loader *loader, const struct value *value)
{
    struct config *config = loader->config;
    struct thread_key from, to;
    if (!repo_parse(loader->arena, span_of(group_text(&value->group, "from", "")), &from) ||
        !repo_parse(loader->arena, span_of(group_text(&value->group, "to", "")), &to))
        loader_error(loader, value->line, "an alias needs a repository in `from` and in `to`");
    else if (strcmp(from.host, to.host) != 0)
        loader_error(loader, value->line, "an alias cannot lead to another host");
    else if (strcmp(from.repo, to.repo) == 0)
        return; /* "incubator-x" to "x", which is built in */
    else if (strcmp(config_canonical_repo(config, &from), from.repo) != 0)
        loader_error(loader, value->line, "%s has an alias already", from.repo);
    else if (strcmp(config_canonical_repo(config, &to), from.repo) == 0)
        loader_error(loader, value->line, "the aliases of %s go round in a circle", from.repo);
    else
        aliases_add(loader, &from, &to);
}

static void read_report(struct loader *loader, const struct value *row)
{
    struct names actors = group_names(loader->arena, &row->group, "actor");
    if (!actors.count || row->group.count < 2)
        loader_error(loader, row->line, "a report needs an `actor`, and `pass` or `fail`");
    names_add_all(loader->arena, &loader->config->bots, &actors);
}

static void read_people(struct loader *loader, const struct group *top)
{
    struct config *config = loader->config;
    config->me = group_names(loader->arena, top, "me");
    config->bots = group_names(loader->arena, top, "bots");
    config->people = group_names(loader->arena, top, "people");
    config->reports = group_entry(top, "reports");
    ARRAY_EACH (row, &config->reports->values)
        read_report(loader, row);
    if (names_has(&config->me, "@me"))
        loader_error(loader, group_entry(top, "me")->line, "`me` must name your login");
    loader_check_me(loader);
}

static const char *read_ledger(struct loader *loader, const struct group *top)
{
    const char *path = group_path(loader, top, "ledger", NULL);
    if (path && *path && path[strlen(path) - 1] == '/')
        loader_error(loader, group_entry(top, "ledger")->line,
                     "`ledger` must name a file, not a directory");
    return path;
}

static unsigned read_sources(const struct group *top)
{
    unsigned named = 0, by_default = 0;
    ARRAY_EACH (value, &group_entry(top, "sources")->values)
        named |= 1U << value->number;
    for (unsigned source = 0; source_names[source]; source++)
        by_default |= source_traits[source].by_default ? 1U << source : 0;
    return named ? named : by_default;
}

static void read_settings(struct loader *loader, const struct group *top)
{
    struct config *config = loader->config;
    read_people(loader, top);
    ARRAY_EACH (value, &group_entry(top, "aliases")->values)
        read_alias(loader, value);
    config->sources = read_sources(top);
    config->forges = group_names(loader->arena, top, "forges");
    config->forwarders = group_names(loader->arena, top, "forwarders");
    for (enum source source = 0; config->forges.count && source_names[source]; source++)
        config->sources |= (config->sources >> source_family(source) & 1U) << source;
    if (config->forges.count && config->needs & NEEDS_ATTENTION)
        config->needs |= NEEDS_TIMELINE;

    config->maildir = group_path(loader, top, "maildir", "~/Maildir");
    config->ledger = read_ledger(loader, top);
    ARRAY_EACH (value, &group_entry(top, "imap")->values)
        account_read(loader, value);
    config->log = group_path(loader, top, "log", NULL);
    config->folder = group_text(top, "folder", NULL);
    config->refile = group_number(top, "refile", false);
    config->keywords = group_number(top, "keywords", false);
    config->doveadm = group_names(loader->arena, top, "doveadm");
    if (config->doveadm.count == 0)
        names_add(loader->arena, &config->doveadm, "doveadm");
    read_spelling(loader, top);
    read_trash(loader, top);
    read_inboxes(loader, top);
    read_special_folders(loader, top);

    config->trust = group_entry(top, "trust");
    config->tests = group_entry(top, "tests");
    config->rules = group_entry(top, "rules");
    ARRAY_EACH (rule, &config->rules->values)
        config->has_keep |= group_entry(&rule->group, "keep")->values.count > 0;
}

struct config *config_parse(struct arena *arena, const char *path, struct span text)
{
    struct config *config = arena_alloc(arena, sizeof *config);
    config->path = path;
    struct loader loader = {.arena = arena, .config = config};
    struct group top = {0};
    text.data = arena_string(arena, text);
    if (text.len)
        top = schema_load(&loader, text, setting_keys);
    config->teams = group_entry(&top, "teams");
    teams_expand(arena, config->teams, &top);
    read_settings(&loader, &top);
    return config;
}

struct config *config_load(struct arena *arena, const char *path, bool must_exist)
{
    struct span text = span_of("");
    int error = file_read_text(arena, path, &text) ? 0 : errno;
    struct config *config = config_parse(arena, path, text);
    if (error && (must_exist || (error != ENOENT && error != ENOTDIR)))
        names_add(arena, &config->errors, arena_printf(arena, "%s: %s", path, strerror(error)));
    return config;
}
