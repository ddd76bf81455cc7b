#include "cli.h"

#include <getopt.h>
#include <string.h>

enum { ARGUMENT = 1, FIRST_CODE = 256 }; /* from getopt_long(), besides the short options */
enum { HELP_COLUMN = 19 };

static const uint64_t common_options =
    OPTION(OPT_CONFIG) | OPTION(OPT_LEDGER) | OPTION(OPT_MAILDIR) | OPTION(OPT_HELP);

/* Those of the first release. They are tried first, so that a later option cannot spoil an
 * abbreviation in someone's recipe. */
static const uint64_t first_options =
    OPTION(OPT_CONFIG) | OPTION(OPT_LEDGER) | OPTION(OPT_MAILDIR) | OPTION(OPT_NOTICES_ONLY) |
    OPTION(OPT_ME) | OPTION(OPT_PRESET) | OPTION(OPT_SOURCES) | OPTION(OPT_FORGES) |
    OPTION(OPT_AGENT) | OPTION(OPT_LEARN) | OPTION(OPT_REFILE) | OPTION(OPT_DRY_RUN) |
    OPTION(OPT_YES) | OPTION(OPT_NEW) | OPTION(OPT_UNDO) | OPTION(OPT_REBUILD) | OPTION(OPT_MINE) |
    OPTION(OPT_SINCE) | OPTION(OPT_REPO) | OPTION(OPT_OLDER_THAN) | OPTION(OPT_JSON) |
    OPTION(OPT_HELP);

static const struct {
    const char *name, *value, *help;
} options[OPTION_COUNT] = {
    [OPT_CONFIG] = {"config", "FILE", "or -c; default ~/.config/gitbox-filter/config"},
    [OPT_LEDGER] = {"ledger", "FILE", "default: the setting `ledger`, or under ~/.local/state"},
    [OPT_MAILDIR] = {"maildir", "DIR", "default: the setting `maildir`, or ~/Maildir"},
    [OPT_NOTICES_ONLY] = {"notices-only", NULL, "hand ordinary mail back, by exiting 75"},
    [OPT_ME] = {"me", "LOGIN", "your GitHub login, or several with commas between"},
    [OPT_PRESET] = {"preset", "NAME", "contributor (default), reviewer, maintainer or archiver"},
    [OPT_SOURCES] = {"sources", "LIST", "the senders to recognise, as gitbox,github,gerrit"},
    [OPT_FORGES] = {"forges", "LIST", "the hosts of the self-hosted ones"},
    [OPT_AGENT] = {"agent", "NAME", "print the recipe for procmail, sieve or maildrop"},
    [OPT_IMAP] = {"imap", "ADDRESS", "work on this account's server, not on a Maildir"},
    [OPT_HOST] = {"host", "HOST", "its IMAP server, if the address does not tell"},
    [OPT_PASSWORD_COMMAND] = {"password-command", "CMD", "prints its password or token"},
    [OPT_LEARN] = {"learn", NULL, "store nothing; only learn about the threads"},
    [OPT_FOLDED] = {"folded", "FILE", "write what is left out to this mbox"},
    [OPT_REFILE] = {"refile", NULL, "also move mail to the folders that the rules name"},
    [OPT_DRY_RUN] = {"dry-run", NULL, "say what would happen, and change nothing"},
    [OPT_YES] = {"yes", NULL, "do not ask first"},
    [OPT_NEW] = {"new", NULL, "look only at mail that no sweep has seen"},
    [OPT_UNDO] = {"undo", NULL, "take it back (a sweep: the last, or the run named)"},
    [OPT_REBUILD] = {"rebuild", NULL, "set the ledger aside and make a new one from the mail"},
    [OPT_MATCHES] = {"matches", NULL, "count what each rule matches in your mail"},
    [OPT_LIST] = {"list", NULL, "list those threads instead"},
    [OPT_MINE] = {"mine", NULL, "only threads that involve you"},
    [OPT_IS] = {"is", "STATE", "only threads that are open, merged or closed"},
    [OPT_SINCE] = {"since", "WHEN", "only what has changed in, say, 7d, or since 2025-10-31"},
    [OPT_REPO] = {"repo", "NAME", "only this repository"},
    [OPT_OLDER_THAN] = {"older-than", "AGE", "how old a text must be, as 180d"},
    [OPT_ALL] = {"all", NULL, "list every thread, not just a screenful"},
    [OPT_STDOUT] = {"stdout", NULL, "print it instead; the next digest tells the same again"},
    [OPT_JSON] = {"json", NULL, "report as JSON"},
    [OPT_HELP] = {"help", NULL, "show this text"},
};

_Static_assert(OPTION_COUNT <= 64, "a set of options is a uint64_t");

static bool takes(const struct command *command, int id)
{
    return (command->options | common_options) & OPTION(id);
}

void options_print_help(const struct command *command)
{
    printf("usage: gitbox-filter %s [OPTION...]%s%s\n\n%s: %s\n\n", command->name,
           *command->arguments ? " " : "", command->arguments, command->name, command->summary);
    for (int id = 0; id < OPTION_COUNT; id++) {
        if (!takes(command, id))
            continue;
        int width =
            printf("  --%s %s", options[id].name, options[id].value ? options[id].value : "");
        printf("%*s %s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 1, "", options[id].help);
    }
}

static void report_unknown(const struct invocation *call, const char *word)
{
    struct names known = {0};
    for (int id = 0; id < OPTION_COUNT; id++)
        if (takes(call->command, id))
            names_add(call->arena, &known, options[id].name);
    struct span name = span_of(word + strspn(word, "-"));
    const char *near = name_near(&known, arena_string(call->arena, span_take_until(&name, '=')));
    if (near)
        cli_usage_error(call, "unknown option %s; did you mean --%s?", word, near);
    else
        cli_usage_error(call, "unknown option %s", word);
}

static void list_options(const struct command *command, bool as_at_first, struct option *list)
{
    for (int id = 0; id < OPTION_COUNT; id++) {
        bool is_later =
            !(first_options & OPTION(id)) || (id == OPT_SINCE && command->run == run_stats);
        if (takes(command, id) && !(as_at_first && is_later))
            *list++ = (struct option){as_at_first && id == OPT_LEDGER ? "state" : options[id].name,
                                      options[id].value ? required_argument : no_argument, NULL,
                                      FIRST_CODE + id};
    }
    *list = (struct option){0};
}

static int next_option(const struct command *command, int argc, char **argv)
{
    static const char letters[] = "-:c:h"; /* "-" keeps the words in order, for a second try */
    struct option accepted[OPTION_COUNT + 1];
    int start = optind;
    list_options(command, true, accepted);
    int code = getopt_long(argc, argv, letters, accepted, NULL);
    if (code != '?' || !span_starts(span_of(argv[start]), "--"))
        return code;
    optind = start;
    list_options(command, false, accepted);
    return getopt_long(argc, argv, letters, accepted, NULL);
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

bool options_parse(struct invocation *call, int argc, char **argv)
{
    for (int code; (code = next_option(call->command, argc, argv)) != -1;) {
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
        call->option[id] = options[id].value ? optarg : "";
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
