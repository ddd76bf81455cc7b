#include "cli.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "owner.h"

#define JSON OPTION(OPT_JSON)
#define ANY SIZE_MAX

/* A row without a name is a heading in the overview. */
static const struct command commands[] = {
    {.summary = "Set up"},
    {.name = "init",
     .run = run_init,
     .options = OPTION(OPT_ME) | OPTION(OPT_PRESET) | OPTION(OPT_SOURCES) | OPTION(OPT_FORGES) |
                OPTION(OPT_AGENT) | OPTION(OPT_INBOX) | OPTION(OPT_IMAP) | OPTION(OPT_HOST) |
                OPTION(OPT_PORT) | OPTION(OPT_CA_FILE) | OPTION(OPT_PASSWORD_COMMAND),
     .help[OPT_CONFIG] = "or -c; write it here, not to ~/.config/gitbox-filter/config",
     .help[OPT_LEDGER] = "becomes the setting `ledger`",
     .help[OPT_MAILDIR] = "becomes the setting `maildir`",
     .summary = "write a first configuration"},
    {.name = "check",
     .run = run_check,
     .options = OPTION(OPT_MATCHES) | JSON,
     .summary = "validate the configuration, run its tests, and try its server"},
    {.name = "explain",
     .run = run_explain,
     .arguments = "[FILE]",
     .max_arguments = 1,
     .options = JSON,
     .summary = "show what becomes of a message, and why",
     .start = cli_start_on_maildir},
    {.summary = "Tidy a mailbox"},
    {.name = "sweep",
     .run = run_sweep,
     .arguments = "[FOLDER...]",
     .max_arguments = ANY,
     .options = OPTION(OPT_REFILE) | OPTION(OPT_DRY_RUN) | OPTION(OPT_YES) | OPTION(OPT_NEW) |
                OPTION(OPT_UNDO) | OPTION(OPT_REBUILD) | OPTION(OPT_RESTORE) | JSON,
     .help[OPT_UNDO] = "reverse the last sweep, or the one whose number is given",
     .summary = "tidy the mail that is in the Maildir, or on the server"},
    {.name = "watch",
     .run = run_watch,
     .help[OPT_MAILDIR] = "",
     .summary = "file new mail on the server as it arrives"},
    {.name = "import",
     .run = run_import,
     .arguments = "[FILE...]",
     .max_arguments = ANY,
     .options = OPTION(OPT_LEARN) | OPTION(OPT_DRY_RUN) | JSON,
     .summary = "store mbox files, messages or another Maildir in the Maildir"},
    {.name = "collapse",
     .run = run_collapse,
     .arguments = "[FILE...]",
     .max_arguments = ANY,
     .options = OPTION(OPT_FOLDED) | JSON,
     .help[OPT_LEDGER] = "",
     .help[OPT_MAILDIR] = "",
     .summary = "print an archive as an mbox, without its repeats"},
    {.summary = "Read"},
    {.name = "status",
     .run = run_status,
     .options = OPTION(OPT_SINCE) | OPTION(OPT_REPO) | OPTION(OPT_ALL) | JSON,
     .help[OPT_SINCE] = "how far back to look; by default 14d",
     .summary = "show which threads wait for you, what is new and what is finished",
     .start = cli_start_on_mailbox},
    {.name = "show",
     .run = run_show,
     .arguments = "[THREAD]",
     .max_arguments = 1,
     .options = OPTION(OPT_NEW) | OPTION(OPT_ALL) | JSON,
     .help[OPT_NEW] = "only what came after your latest comment or `done`",
     .help[OPT_ALL] = "every report of a robot, and whole",
     .summary = "print a thread's whole conversation",
     .start = cli_start_on_mailbox},
    {.name = "digest",
     .run = run_digest,
     .options = OPTION(OPT_SINCE) | OPTION(OPT_STDOUT),
     .help[OPT_SINCE] = "start there, not at the last digest",
     .summary = "put the status since the last digest in the inbox, as a mail",
     .start = cli_start_on_mailbox},
    {.name = "threads",
     .run = run_threads,
     .options = OPTION(OPT_MINE) | OPTION(OPT_IS) | OPTION(OPT_WHERE) | OPTION(OPT_UNLESS) |
                OPTION(OPT_SINCE) | OPTION(OPT_REPO) | JSON,
     .help[OPT_SINCE] = "only what has changed since then",
     .summary = "list pull requests, issues and discussions",
     .start = cli_start_on_maildir},
    {.name = "search",
     .run = run_search,
     .arguments = "PATTERN",
     .max_arguments = 1,
     .options = OPTION(OPT_SINCE) | OPTION(OPT_REPO) | JSON,
     .help[OPT_SINCE] = "only comments written since then",
     .summary = "find comments by their text",
     .start = cli_start_on_mailbox},
    {.name = "history",
     .run = run_history,
     .arguments = "[URL]",
     .max_arguments = 1,
     .options = JSON,
     .summary = "show how a comment was edited",
     .start = cli_start_on_mailbox},
    {.name = "stats",
     .run = run_stats,
     .options = OPTION(OPT_SINCE) | JSON,
     .help[OPT_SINCE] = "count only the mail since then",
     .summary = "show what was folded, and who makes the noise",
     .start = cli_start_on_ledger},
    {.summary = "Choose threads"},
    {.name = "done",
     .run = run_done,
     .arguments = "[THREAD...]",
     .max_arguments = ANY,
     .options = OPTION(OPT_UNDO) | OPTION(OPT_LIST) | JSON,
     .help[OPT_UNDO] = "make the thread wait for you again",
     .help[OPT_LIST] = "list the threads that you have marked as done",
     .summary = "end your turn in a thread",
     .start = cli_start_on_mailbox},
    {.name = "mute",
     .run = run_mark,
     .arguments = "[THREAD...]",
     .max_arguments = ANY,
     .options = OPTION(OPT_LIST) | JSON,
     .help[OPT_LIST] = "list the muted threads instead",
     .summary = "fold a thread's mail, unless it asks for you"},
    {.name = "unmute",
     .run = run_mark,
     .arguments = "[THREAD...]",
     .max_arguments = ANY,
     .summary = "stop muting a thread"},
    {.name = "follow",
     .run = run_mark,
     .arguments = "[THREAD...]",
     .max_arguments = ANY,
     .options = OPTION(OPT_LIST) | JSON,
     .help[OPT_LIST] = "list the followed threads instead",
     .summary = "count a thread as one that involves you"},
    {.name = "unfollow",
     .run = run_mark,
     .arguments = "[THREAD...]",
     .max_arguments = ANY,
     .summary = "stop following a thread"},
    {.summary = "In the path of mail"},
    {.name = "filter",
     .run = run_filter,
     .summary = "add headers to a message, for the host to file it by",
     .in_mail_path = true},
    {.name = "deliver",
     .run = run_deliver,
     .options = OPTION(OPT_NOTICES_ONLY),
     .summary = "store a message in the Maildir",
     .in_mail_path = true},
    {.name = "retire", .run = run_retire, .summary = "fold superseded copies through doveadm"},
    {.summary = "Upkeep"},
    {.name = "tags",
     .run = run_tags,
     .options = OPTION(OPT_SINCE) | JSON,
     .help[OPT_SINCE] = "only mail that has come or changed since then",
     .summary = "print lines for notmuch tag --batch",
     .start = cli_start_on_ledger},
    {.name = "prune",
     .run = run_prune,
     .options = OPTION(OPT_OLDER_THAN) | JSON,
     .summary = "drop old revisions' texts and compact the ledger"},
};

static void print_overview(FILE *out)
{
    (void)fputs("usage: gitbox-filter COMMAND [-c FILE] [--ledger FILE] [--maildir DIR] ...\n\n"
                "Collapses and routes the mail that Apache's GitBox sends.\n",
                out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (commands[i].name)
            (void)fprintf(out, "  %-9s %s\n", commands[i].name, commands[i].summary);
        else
            (void)fprintf(out, "\n%s:\n", commands[i].summary);
    (void)fputs("\nSee `gitbox-filter COMMAND --help`, `gitbox-filter --version` and\n"
                "gitbox-filter(1).\n",
                out);
}

static const struct command *find_command(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (commands[i].name && strcmp(commands[i].name, name) == 0)
            return &commands[i];
    return NULL;
}

/* A mistake in a recipe must defer mail, never bounce it. */
static int unknown_command(struct arena *arena, int argc, char **argv)
{
    struct names names = {0};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (commands[i].name)
            names_add(arena, &names, commands[i].name);
    const struct command *meant = NULL;
    for (int i = 2; argv[1][0] == '-' && i < argc && !meant; i++)
        meant = find_command(argv[i]);
    if (meant) {
        complain("the command comes first: gitbox-filter %s %s ...", meant->name, argv[1]);
    } else {
        meant = find_command(name_nearest(&names, argv[1]));
        complain("unknown command `%s`; did you mean `%s`?", argv[1], meant->name);
    }
    return meant->in_mail_path ? EX_TEMPFAIL : EX_USAGE;
}

static bool mail_in_hand;

static void defer_mail(int signal_number)
{
    static const char message[] = "gitbox-filter: crashed; the mail server should try again\n";
    (void)signal_number;
    ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    (void)written;
    _exit(EX_TEMPFAIL);
}

static void defer_mail_in_hand(void)
{
    if (mail_in_hand)
        defer_mail(0);
}

/* Any other status can make a server bounce. libconfig, for one, crashes or calls exit(2) when it
 * runs out of memory. */
static void guard_exit_status(void)
{
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL};
    for (size_t i = 0; i < COUNT_OF(crashes); i++)
        (void)signal(crashes[i], defer_mail);
    (void)signal(SIGPIPE, SIG_IGN);
    mail_in_hand = atexit(defer_mail_in_hand) == 0;
}

/* A host may count it as another failure if the message is not read. */
static int refuse(const struct invocation *call, int status)
{
    if (!call->command->in_mail_path)
        return status;
    struct spool unread = spool_new(call->arena);
    if (!isatty(STDIN_FILENO))
        spool_drain(&unread, STDIN_FILENO);
    spool_close(&unread);
    return EX_TEMPFAIL;
}

static int run_command(struct arena *arena, const struct command *command, int argc, char **argv)
{
    struct invocation call = {.arena = arena, .command = command, .argv = argv - 1};
    if (command->in_mail_path)
        guard_exit_status();
    if (!options_parse(&call, argc, argv))
        return refuse(&call, EX_USAGE);
    if (call.option[OPT_HELP]) {
        options_print_help(command);
        return EX_OK;
    }
    if (!owner_assume(&call))
        return refuse(&call, EX_NOPERM);
    int status = command->start ? command->start(&call) : EX_OK;
    if (status == EX_OK)
        status = command->run(&call);
    if (call.session)
        session_close(call.session);
    return status;
}

static int dispatch(struct arena *arena, int argc, char **argv)
{
    static const char *const help[] = {"--help", "-h", "help", NULL};
    if (argc < 2) {
        print_overview(stderr);
        return EX_USAGE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("gitbox-filter %s\n", PACKAGE_VERSION);
        return EX_OK;
    }
    if (name_index(help, argv[1]) >= 0) {
        const struct command *topic = argc > 2 ? find_command(argv[2]) : NULL;
        if (topic)
            options_print_help(topic);
        else
            print_overview(stdout);
        return EX_OK;
    }
    const struct command *command = find_command(argv[1]);
    return command ? run_command(arena, command, argc - 1, argv + 1)
                   : unknown_command(arena, argc, argv);
}

/* A closed standard descriptor would be reused for a file, and get output meant for the host. Its
 * stand-in is open the wrong way round, so that using it still fails. */
static bool occupy_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 &&
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) != fd)
            return false;
    return true;
}

int main(int argc, char **argv)
{
    if (!occupy_standard_descriptors())
        return EX_TEMPFAIL;
    umask(077);
    (void)signal(SIGXFSZ, SIG_IGN); /* a size limit is then an error like any other */

    static struct arena arena; /* exiting frees it faster than arena_free() would */
    int status = dispatch(&arena, argc, argv);
    mail_in_hand = false;
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == EX_OK) {
        complain_errno("write", "standard output");
        status = EX_IOERR;
    }
    return status;
}
