#include "cli.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gitbox/base/file.h"
#include "gitbox/embedded.h"
#include "init.h"

static const char *const preset_names[] = {"contributor", "reviewer", "maintainer", "archiver",
                                           NULL};
static const char *const agent_names[] = {"procmail", "sieve", "maildrop", NULL};

/* In the order of agent_names. */
static const struct agent {
    const char *script; /* in the home directory; if it is there, the agent is in use */
    const char *recipe;
    bool is_dovecot;
} agents[] = {
    {.script = ".procmailrc", .recipe = "deliver.procmailrc"},
    {.script = ".dovecot.sieve", .recipe = "filter.sieve", .is_dovecot = true},
    {.script = ".mailfilter", .recipe = "deliver.mailfilter"},
};

static const char *const *embedded_lines(const char *name)
{
    const struct embedded *file = embedded_files;
    while (file[1].name && strcmp(file->name, name) != 0)
        file++;
    return file->lines;
}

const char *init_quoted(struct arena *arena, const char *text)
{
    struct buf out = {.arena = arena};
    buf_add_byte(&out, '"');
    for (; *text; text++) {
        buf_add_string(&out, *text == '"' || *text == '\\' ? "\\" : "");
        buf_add_byte(&out, *text);
    }
    buf_add_byte(&out, '"');
    return buf_string(&out);
}

const char *init_list(struct arena *arena, const struct names *items)
{
    struct names quoted = {0};
    ARRAY_EACH (item, items)
        names_add(arena, &quoted, init_quoted(arena, *item));
    return arena_printf(arena, "[%s]", names_join(arena, &quoted, ", "));
}

static const char *quoted_list(struct arena *arena, const char *with_commas)
{
    struct names items = names_split(arena, with_commas, ',');
    return init_list(arena, &items);
}

const char *init_path_setting(struct arena *arena, const char *name, const char *path)
{
    if (!path)
        return "";
    path = path_absolute(arena, path);
    struct span rest = span_of(path);
    if (path_home() && span_take(&rest, path_home()) && span_starts(rest, "/"))
        path = arena_printf(arena, "~%s", rest.data);
    return arena_printf(arena, "%s = %s;\n", name, init_quoted(arena, path));
}

/* Those that name the mailbox and its ledger, or "" if the defaults do. */
static const char *mailbox_settings(const struct invocation *call)
{
    struct arena *arena = call->arena;
    bool is_hosted = call->option[OPT_IMAP];
    const char *ledger = cli_option_path(call, OPT_LEDGER);
    const char *listed = call->option[OPT_INBOX];
    struct names named = names_split(arena, listed ? listed : "", ','), watched = {0},
                 inboxes = {0};
    names_add(arena, &watched, "INBOX");
    ARRAY_EACH (name, &named) /* `imap.watch` takes no patterns */
        names_add_once(arena, is_hosted && !strchr(*name, '*') ? &watched : &inboxes, *name);
    const char *mailbox =
        is_hosted ? init_imap_group(call, &watched)
                  : init_path_setting(arena, "maildir", cli_option_path(call, OPT_MAILDIR));
    if (inboxes.count)
        mailbox = arena_printf(arena, "%sinboxes = %s;\n", mailbox, init_list(arena, &inboxes));
    if (is_hosted && !ledger)
        ledger = init_imap_ledger(call);
    return arena_printf(arena, "%s%s", mailbox, init_path_setting(arena, "ledger", ledger));
}

/* A preset is a whole configuration; its `me`, `sources` and `forges` lines are filled in, and the
 * mailbox's settings go before its `folder`. */
static struct span fill_in(const struct invocation *call, const char *preset)
{
    struct arena *arena = call->arena;
    const char *me = call->option[OPT_ME], *sources = call->option[OPT_SOURCES];
    struct buf text = {.arena = arena};
    const char *const *lines = embedded_lines(arena_printf(arena, "%s.conf", preset));
    const char *mailbox = mailbox_settings(call);
    for (; *lines; lines++) {
        const char *line = call->option[OPT_IMAP] ? init_imap_adapt(call, *lines) : *lines;
        if (*mailbox && span_starts(span_of(line), "folder = "))
            buf_add_string(&text, arena_printf(arena, "%s\n", mailbox));
        if (me && (span_starts(span_of(line), "me = ") || span_starts(span_of(line), "# me = ")))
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
    printf("%s:\n\n", introduction);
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

static void print_recipe(const struct invocation *call)
{
    const struct agent *agent = &agents[name_index(agent_names, call->option[OPT_AGENT])];
    print_file(
        arena_printf(call->arena, "Put this above your list rules, as in ~/%s", agent->script),
        agent->recipe);
    if (agent->is_dovecot) {
        print_file("\nAn administrator must enable that, in Dovecot 2.3 with", "dovecot-2.3.conf");
        print_file("\nor in Dovecot 2.4 with", "dovecot-2.4.conf");
    }
}

static const char *likely_agent(struct arena *arena)
{
    for (size_t i = 0; path_home() && i < COUNT_OF(agents); i++)
        if (file_exists(path_join(arena, path_home(), agents[i].script)))
            return agent_names[i];
    return agent_names[0];
}

static void print_steps(const struct invocation *call)
{
    const char *places = cli_places(call);
    printf("\n1. Tidy the mail that you have, after seeing the plan:\n"
           "    gitbox-filter sweep --refile%s\n\n2. File new mail as it arrives",
           places);
    if (call->option[OPT_IMAP]) {
        printf(":\n    gitbox-filter watch%s\n", places);
    } else if (call->option[OPT_AGENT]) {
        printf(".\n");
        print_recipe(call);
    } else {
        printf(". This prints the lines for procmail, sieve or\n   maildrop:\n"
               "    gitbox-filter init --agent %s\n",
               likely_agent(call->arena));
    }
    if (call->option[OPT_CONFIG] && !call->option[OPT_IMAP])
        printf("   Those lines read this configuration only if you add -c and its full path.\n");
    printf("\n3. See which threads wait for you:\n    gitbox-filter status%s\n", places);
}

/* Any other option is for a configuration, and must not be dropped in silence. */
static bool wants_only_recipe(const struct invocation *call)
{
    for (int id = 0; id < OPTION_COUNT; id++)
        if (call->option[id] && id != OPT_AGENT)
            return false;
    return call->option[OPT_AGENT];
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
    if (call->option[OPT_INBOX] && !text_is_line(span_of(call->option[OPT_INBOX]))) {
        cli_usage_error(call, "give the folders' names, as in --inbox Lists/Hadoop,Lists/Ant");
        return false;
    }
    struct names listed = names_split(call->arena, sources ? sources : "", ',');
    ARRAY_EACH (source, &listed)
        if (!is_choice(call, "source", source_names, *source))
            return false;
    return is_choice(call, "preset", preset_names, preset);
}

static bool write_new(struct arena *arena, const char *path, struct span text, bool is_public)
{
    if (file_make_directories(path_parent(arena, path)) && file_put(path, O_EXCL, text))
        return !is_public || chmod(path, 0644) == 0 || complain_errno("let users read", path);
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

static int write_config(const struct invocation *call)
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
    bool is_for_site = strcmp(path_absolute(call->arena, path), SITE_CONFIG) == 0;
    if (!write_new(call->arena, path, text, is_for_site))
        return EX_CANTCREAT;
    printf("Wrote the %s preset to %s\n", preset, path);
    if (is_for_site)
        return EX_OK;
    if (file_exists(SITE_CONFIG))
        printf("It is read instead of %s; copy from there what you need.\n", SITE_CONFIG);
    if (has_self_hosted_source(config) && !config->forges.count)
        printf("Name your forges' hosts in `forges` there; until then their mail is ordinary.\n");
    if (call->option[OPT_IMAP])
        init_imap_advise(call);
    else
        printf("The Maildir is %s; the setting `maildir` changes that.\n", config->maildir);
    print_steps(call);
    return EX_OK;
}

int run_init(struct invocation *call)
{
    if (!is_choice(call, "agent", agent_names, call->option[OPT_AGENT]))
        return EX_USAGE;
    if (!wants_only_recipe(call))
        return write_config(call);
    print_recipe(call);
    return EX_OK;
}
