#include "cli.h"

#include <getopt.h>
#include <string.h>

enum { ARGUMENT = 1, FIRST_CODE = 256 }; /* from getopt_long(), besides the short options */
enum { HELP_COLUMN = 19 };

static const uint64_t common_options =
    OPTION(OPT_CONFIG) | OPTION(OPT_LEDGER) | OPTION(OPT_MAILDIR) | OPTION(OPT_HELP);

/* An option without `help` means something else to each command, whose row in main.c words it. */
static const struct {
    const char *name, *value, *help;
} options[OPTION_COUNT] = {
    [OPT_CONFIG] = {.name = "config",
                    .value = "FILE",
                    .help = "or -c; default ~/.config/gitbox-filter/config, or the site's"},
    [OPT_LEDGER] = {.name = "ledger",
                    .value = "FILE",
                    .help = "default: the setting `ledger`, or under ~/.local/state"},
    [OPT_MAILDIR] = {.name = "maildir",
                     .value = "DIR",
                     .help = "default: the setting `maildir`, or ~/Maildir"},
    [OPT_NOTICES_ONLY] = {.name = "notices-only", .help = "hand ordinary mail back, by exiting 75"},
    [OPT_ME] = {.name = "me",
                .value = "LOGIN",
                .help = "your GitHub login, or several with commas between"},
    [OPT_PRESET] = {.name = "preset",
                    .value = "NAME",
                    .help = "contributor (default), reviewer, maintainer or archiver"},
    [OPT_SOURCES] = {.name = "sources",
                     .value = "LIST",
                     .help = "the senders to recognise, as gitbox,github,gerrit"},
    [OPT_FORGES] = {.name = "forges", .value = "LIST", .help = "the hosts of the self-hosted ones"},
    [OPT_AGENT] = {.name = "agent",
                   .value = "NAME",
                   .help = "print the lines for procmail, sieve or maildrop"},
    [OPT_INBOX] = {.name = "inbox",
                   .value = "LIST",
                   .help = "the folders besides INBOX where new mail arrives"},
    [OPT_IMAP] = {.name = "imap",
                  .value = "ADDRESS",
                  .help = "work on this account's server, not on a Maildir"},
    [OPT_HOST] = {.name = "host",
                  .value = "HOST",
                  .help = "its IMAP server, if the address does not tell"},
    [OPT_PORT] = {.name = "port",
                  .value = "NUMBER",
                  .help = "its port, if not 993; 143 means STARTTLS"},
    [OPT_CA_FILE] = {.name = "ca-file",
                     .value = "FILE",
                     .help = "the authority that signed its certificate"},
    [OPT_PASSWORD_COMMAND] = {.name = "password-command",
                              .value = "CMD",
                              .help = "prints its password or token"},
    [OPT_LEARN] = {.name = "learn", .help = "store nothing; only learn about the threads"},
    [OPT_FOLDED] = {.name = "folded",
                    .value = "FILE",
                    .help = "write what is left out to this mbox"},
    [OPT_REFILE] = {.name = "refile", .help = "also move mail to the folders that the rules name"},
    [OPT_DRY_RUN] = {.name = "dry-run", .help = "say what would happen, and change nothing"},
    [OPT_YES] = {.name = "yes", .help = "do not ask first"},
    [OPT_NEW] = {.name = "new", .help = "look only at mail that no sweep has seen"},
    [OPT_UNDO] = {.name = "undo"},
    [OPT_REBUILD] = {.name = "rebuild",
                     .help = "set the ledger aside and make a new one from the mail"},
    [OPT_RESTORE] = {.name = "restore",
                     .help = "put all mail back, and delivered mail in FOLDER or INBOX"},
    [OPT_MATCHES] = {.name = "matches", .help = "count what each rule matches in your mail"},
    [OPT_LIST] = {.name = "list"},
    [OPT_MINE] = {.name = "mine", .help = "only threads that involve you"},
    [OPT_IS] = {.name = "is",
                .value = "STATE",
                .help = "merged, closed, or open: not known to have ended"},
    [OPT_WHERE] = {.name = "where",
                   .value = "COND",
                   .help = "only threads that meet a rule's conditions: 'ready = true'"},
    [OPT_UNLESS] = {.name = "unless", .value = "COND", .help = "only those that do not meet these"},
    [OPT_SINCE] = {.name = "since", .value = "WHEN"},
    [OPT_REPO] = {.name = "repo", .value = "NAME", .help = "only this repository"},
    [OPT_OLDER_THAN] = {.name = "older-than",
                        .value = "AGE",
                        .help = "how old a text must be, as 180d"},
    [OPT_ALL] = {.name = "all", .help = "list every thread, not just a screenful"},
    [OPT_STDOUT] = {.name = "stdout",
                    .help = "print it instead; the next digest tells the same again"},
    [OPT_JSON] = {.name = "json", .help = "report as JSON"},
    [OPT_HELP] = {.name = "help", .help = "show this text"},
};

_Static_assert(OPTION_COUNT <= 64, "a set of options is a uint64_t");

static bool takes(const struct command *command, int id)
{
    return (command->options | common_options) & OPTION(id);
}

void options_print_help(const struct command *command)
{
    printf("usage: gitbox-filter %s [OPTION...]%s%s\n\n%s: %s\n\n", command->name,
           command->arguments ? " " : "", command->arguments ? command->arguments : "",
           command->name, command->summary);
    for (int id = 0; id < OPTION_COUNT; id++) {
        const char *help = command->help[id] ? command->help[id] : options[id].help;
        if (!takes(command, id) || !help || !*help)
            continue;
        int width =
            printf("  --%s %s", options[id].name, options[id].value ? options[id].value : "");
        printf("%*s %s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 1, "", help);
    }
    if (takes(command, OPT_SINCE))
        printf("\nWHEN is an age such as 12h, 7d or 2w, or a date such as 2025-10-31.\n");
    if (command->arguments && strstr(command->arguments, "THREAD"))
        printf("\nTHREAD is a name such as tvm#9126, or a link. Without one, pipe in its mail.\n");
}

static void report_unknown(const struct invocation *call, const char *word)
{
    struct names known = {0}, begun = {0};
    struct span name = span_of(word + strspn(word, "-"));
    const char *typed = arena_string(call->arena, span_take_until(&name, '='));
    for (int id = 0; id < OPTION_COUNT; id++) {
        if (takes(call->command, id))
            names_add(call->arena, &known, options[id].name);
        if (takes(call->command, id) && span_starts(span_of(options[id].name), typed))
            names_add(call->arena, &begun, options[id].name);
    }
    const char *near = name_near(&known, typed);
    if (begun.count > 1)
        cli_usage_error(call, "%s could be --%s", word, names_join(call->arena, &begun, " or --"));
    else if (near)
        cli_usage_error(call, "unknown option %s; did you mean --%s?", word, near);
    else
        cli_usage_error(call, "unknown option %s", word);
}

static void list_options(const struct command *command, struct option *list)
{
    for (int id = 0; id < OPTION_COUNT; id++)
        if (takes(command, id))
            *list++ =
                (struct option){.name = options[id].name,
                                .has_arg = options[id].value ? required_argument : no_argument,
                                .val = FIRST_CODE + id};
    *list = (struct option){0};
}

static bool read_when(struct invocation *call)
{
    enum option_id id = call->option[OPT_SINCE] ? OPT_SINCE : OPT_OLDER_THAN;
    time_t seconds;
    if (!call->option[id] || call->option[OPT_HELP] || text_date(call->option[id], &call->when))
        return true;
    if (!text_duration(call->option[id], &seconds)) {
        cli_usage_error(call,
                        "--%s takes an age such as 12h, 7d or 2w, or a date such as 2025-10-31",
                        options[id].name);
        return false;
    }
    call->when = time(NULL) - seconds;
    return true;
}

/* Of two files the last counts, so that an alias can be overruled. Dropping one of two filters
 * would give a wrong answer. */
static bool set_option(struct invocation *call, int id, const char *value)
{
    const char *earlier = call->option[id];
    if (earlier && id == OPT_INBOX) {
        value = arena_printf(call->arena, "%s,%s", earlier, value);
    } else if (earlier && strcmp(earlier, value) != 0 && !(common_options & OPTION(id))) {
        cli_usage_error(call, "--%s is given twice%s", options[id].name,
                        id == OPT_WHERE ? "; put both in one, with a semicolon between" : "");
        return false;
    }
    call->option[id] = value;
    return true;
}

bool options_parse(struct invocation *call, int argc, char **argv)
{
    static const char letters[] = "-:c:h"; /* "-" lets options follow arguments everywhere */
    struct option accepted[OPTION_COUNT + 1];
    list_options(call->command, accepted);
    for (int code; (code = getopt_long(argc, argv, letters, accepted, NULL)) != -1;) {
        if (code == ARGUMENT) {
            names_add(call->arena, &call->arguments, optarg);
            continue;
        }
        int id = code == 'c' ? OPT_CONFIG : code == 'h' ? OPT_HELP : code - FIRST_CODE;
        if (code == '?') {
            report_unknown(call, argv[optind - 1]);
            return false;
        }
        if (code == ':' || (options[id].value && !*optarg)) {
            cli_usage_error(call, "%s needs a value",
                            code == ':' ? argv[optind - 1] : options[id].name);
            return false;
        }
        if (!set_option(call, id, options[id].value ? optarg : ""))
            return false;
    }
    for (int i = optind; i < argc; i++)
        names_add(call->arena, &call->arguments, argv[i]);
    if (call->arguments.count <= call->command->max_arguments)
        return read_when(call);
    cli_usage_error(call, "unexpected argument %s",
                    call->arguments.items[call->command->max_arguments]);
    return false;
}

int cli_usage_error(const struct invocation *call, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    complain("%s", arena_vprintf(call->arena, format, args));
    va_end(args);
    complain("see `gitbox-filter %s --help`", call->command->name);
    return EX_USAGE;
}
