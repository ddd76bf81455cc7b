#include "cli/cli.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

static const char *const preset_names[] = {"contributor", "reviewer", "maintainer", "archiver",
                                           NULL};
static const char *const agent_names[] = {"procmail", "sieve", "maildrop", NULL};

/* In the order of agent_names. */
static const struct agent {
    const char *sign; /* a file in the home directory that shows it to be in use */
    const char *where, *recipe;
    bool is_dovecot;
} agents[] = {
    {".procmailrc", "With procmail, put this above your list rules in ~/.procmailrc",
     "deliver.procmailrc"},
    {".dovecot.sieve", "With Dovecot, put this above your list rules in your Sieve script",
     "filter.sieve", true},
    {".mailfilter", "With maildrop, put this above your list rules in ~/.mailfilter",
     "deliver.mailfilter"},
};

static const char *const *embedded_lines(const char *name)
{
    const struct embedded *file = embedded_files;
    while (file[1].name && strcmp(file->name, name) != 0)
        file++;
    return file->lines;
}

static const char *quoted_list(struct arena *arena, const char *with_commas)
{
    struct names items = names_split(arena, with_commas, ',');
    return arena_printf(arena, "[\"%s\"]", names_join(arena, &items, "\", \""));
}

/* A preset is a whole configuration; its `me`, `sources` and `forges` lines are filled in, and a
 * server's settings go before its `folder`. */
static struct span fill_in(const struct invocation *call, const char *preset)
{
    struct arena *arena = call->arena;
    const char *me = call->option[OPT_ME], *sources = call->option[OPT_SOURCES];
    struct buf text = {arena};
    const char *const *lines = embedded_lines(arena_printf(arena, "%s.conf", preset));
    const char *server = call->option[OPT_IMAP] ? init_imap_settings(call) : NULL;
    for (; *lines; lines++) {
        const char *line = call->option[OPT_IMAP] ? init_imap_adapt(call, *lines) : *lines;
        if (server && span_starts(span_of(line), "folder = ")) {
            buf_add_string(&text, arena_printf(arena, "%s\n", server));
            server = NULL;
        }
        if (span_starts(span_of(line), "me = "))
            line = arena_printf(arena, "me = %s;", quoted_list(arena, me));
        if (sources && span_starts(span_of(line), "# sources = "))
            line = arena_printf(arena, "sources = %s;", quoted_list(arena, sources));
        if (call->option[OPT_FORGES] && span_starts(span_of(line), "# forges = "))
            line =
                arena_printf(arena, "forges = %s;", quoted_list(arena, call->option[OPT_FORGES]));
        buf_add_string(&text, arena_printf(arena, "%s\n", line));
    }
    return buf_span(&text);
}

static void print_file(const char *introduction, const char *name)
{
    printf("\n%s:\n\n", introduction);
    const char *const *lines = embedded_lines(name);
    while (**lines == '#' || !**lines)
        lines++;
    for (; *lines; lines++) {
        static const char shipped[] = "/usr/lib/dovecot";
        const char *directory = strstr(*lines, shipped);
        if (directory)
            printf("    %.*s%s%s\n", (int)(directory - *lines), *lines, SIEVEDIR,
                   directory + strlen(shipped));
        else
            printf("%s%s\n", **lines ? "    " : "", *lines);
    }
}

static bool is_in_use(struct arena *arena, const struct agent *agent)
{
    return path_home() && file_exists(path_join(arena, path_home(), agent->sign));
}

static void print_recipes(const struct invocation *call)
{
    const char *chosen = call->option[OPT_AGENT];
    bool any_in_use = false;
    for (size_t i = 0; i < COUNT_OF(agents); i++)
        any_in_use |= is_in_use(call->arena, &agents[i]);
    for (size_t i = 0; i < COUNT_OF(agents); i++) {
        if (chosen ? name_index(agent_names, chosen) != (int)i
                   : any_in_use && !is_in_use(call->arena, &agents[i]))
            continue;
        print_file(agents[i].where, agents[i].recipe);
        if (agents[i].is_dovecot) {
            print_file("An administrator must enable it first, in Dovecot 2.3 with",
                       "dovecot-2.3.conf");
            print_file("or in Dovecot 2.4 with", "dovecot-2.4.conf");
        }
    }
}

static int is_list_byte(int c)
{
    return isalnum(c) || c > 0x7F || (c && strchr("-_[]@,.+' ", c));
}

static bool is_choice(const struct invocation *call, const char *what, const char *const *choices,
                      const char *value)
{
    struct names names = names_of(choices);
    if (!value || names_has(&names, value))
        return true;
    cli_usage_error(call, "%s is no %s; choose from %s", value, what,
                    names_join(call->arena, &names, ", "));
    return false;
}

static bool has_valid_options(const struct invocation *call, const char *preset)
{
    const char *me = call->option[OPT_ME], *sources = call->option[OPT_SOURCES];
    struct span odd = span_of(me ? me : "");
    span_take_while(&odd, is_list_byte);
    if (odd.len || (!me && strcmp(preset, "archiver") != 0)) {
        cli_usage_error(call, "give your GitHub login, as in --me octocat");
        return false;
    }
    const char *forges = call->option[OPT_FORGES];
    if (forges && strpbrk(forges, "\"\\")) {
        cli_usage_error(call,
                        "give the forges' hosts, as in --forges review.example,forge.example");
        return false;
    }
    struct names listed = names_split(call->arena, sources ? sources : "", ',');
    ARRAY_EACH (source, &listed)
        if (!is_choice(call, "source", source_names, *source))
            return false;
    return is_choice(call, "preset", preset_names, preset) &&
           is_choice(call, "agent", agent_names, call->option[OPT_AGENT]);
}

static bool write_new(struct arena *arena, const char *path, struct span text)
{
    if (file_make_directories(path_parent(arena, path)) && file_put(path, O_EXCL, text))
        return true;
    if (errno == EEXIST)
        return complain("%s exists already, and is left as it is", path);
    complain_errno("write", path);
    unlink(path);
    return false;
}

static bool has_self_hosted_source(const struct config *config)
{
    for (unsigned source = 0; source_names[source]; source++)
        if (config->sources & (1U << source) && source_traits[source].is_self_hosted)
            return true;
    return false;
}

int run_init(struct invocation *call)
{
    const char *named = call->option[OPT_PRESET];
    const char *preset = named ? text_lower(call->arena, span_of(named)) : preset_names[0];
    if (!has_valid_options(call, preset) || !init_imap_is_valid(call))
        return EX_USAGE;
    const char *path = cli_config_path(call);
    struct span text = fill_in(call, preset);
    const struct config *config = config_parse(call->arena, path, text);
    if (config->errors.count)
        return cli_usage_error(call, "that would not load: %s", config->errors.items[0]);
    if (strchr(names_join(call->arena, &config->me, ""), ' ') && !has_self_hosted_source(config))
        return cli_usage_error(call, "put commas between your logins, as in --me octocat,ocat");
    if (!write_new(call->arena, path, text))
        return EX_CANTCREAT;
    printf("Wrote the %s preset to %s\n", preset, path);
    if (has_self_hosted_source(config) && !config->forges.count)
        printf("Name your forges' hosts in `forges` there; until then their mail is ordinary.\n");
    if (call->option[OPT_IMAP]) {
        init_imap_advise(call);
        return EX_OK;
    }
    print_recipes(call);
    printf("\n`deliver` files notices under ~/Maildir, unless you set `maildir`. After a\n"
           "change to the configuration, run `gitbox-filter check`. For the mail that you\n"
           "have already, try `gitbox-filter sweep --dry-run`.\n");
    return EX_OK;
}
