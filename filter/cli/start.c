/* From the options and the environment to a session. */
#include "cli.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "gitbox/base/file.h"

static const char *under_home(struct arena *arena, const char *path)
{
    const char *home = path_home();
    return path_join(arena, home ? home : "/nonexistent", path);
}

/* Sieve and Postfix pass arguments without a shell, so "~/" can still be there. */
const char *cli_option_path(const struct invocation *call, enum option_id id)
{
    const char *path = call->option[id];
    return path && span_starts(span_of(path), "~/") ? under_home(call->arena, path + 2) : path;
}

static const char *xdg_path(struct arena *arena, const char *variable, const char *otherwise,
                            const char *name)
{
    const char *base = getenv(variable);
    return path_join(arena, base && base[0] == '/' ? base : under_home(arena, otherwise), name);
}

static const char *user_file(struct arena *arena, const char *name)
{
    return xdg_path(arena, "XDG_CONFIG_HOME", ".config", path_join(arena, "gitbox-filter", name));
}

const char *cli_config_path(const struct invocation *call)
{
    const char *path = cli_option_path(call, OPT_CONFIG);
    return path ? path : user_file(call->arena, "config");
}

const char *cli_default_ledger(const struct invocation *call, const char *name)
{
    return xdg_path(call->arena, "XDG_STATE_HOME", ".local/state",
                    path_join(call->arena, "gitbox-filter", name));
}

const char *cli_quoted(struct arena *arena, const char *word)
{
    struct buf quoted = {.arena = arena};
    bool is_plain = true;
    for (const char *c = word; *c; c++) {
        is_plain = is_plain && (isalnum((unsigned char)*c) || strchr("/._-+,:@", *c) ||
                                (*c == '#' && c > word));
        buf_add(&quoted, *c == '\'' ? span_of("'\\''") : (struct span){.data = c, .len = 1});
    }
    return is_plain ? word : arena_printf(arena, "'%s'", buf_string(&quoted));
}

const char *cli_places(const struct invocation *call)
{
    static const struct {
        enum option_id id;
        const char *flag;
    } places[] = {{.id = OPT_CONFIG, .flag = "-c"},
                  {.id = OPT_LEDGER, .flag = "--ledger"},
                  {.id = OPT_MAILDIR, .flag = "--maildir"}};
    struct arena *arena = call->arena;
    const char *text = "";
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *path = cli_option_path(call, places[i].id);
        if (path)
            text = arena_printf(arena, "%s %s %s", text, places[i].flag,
                                cli_quoted(arena, path_absolute(arena, path)));
    }
    return text;
}

/* NULL if the mailbox is on a server. */
static const char *maildir_of(const struct invocation *call)
{
    const char *named = cli_option_path(call, OPT_MAILDIR);
    return named || call->config->imap ? named : call->config->maildir;
}

static const char *ledger_of(const struct invocation *call, const struct config *config)
{
    const char *ledger = cli_option_path(call, OPT_LEDGER);
    return ledger           ? ledger
           : config->ledger ? config->ledger
                            : cli_default_ledger(call, "ledger.db");
}

static void use_config(struct invocation *call, const struct config *config,
                       const struct config *broken)
{
    call->config = config;
    call->ledger_path = ledger_of(call, config);
    call->session = session_open(call->arena, config, broken, call->ledger_path, maildir_of(call));
}

void cli_use_maildir(struct invocation *call, const char *root)
{
    session_use_store(call->session, maildir_open(root, call->config->spelling.layout));
}

static void use_maildir(struct invocation *call)
{
    cli_use_maildir(call, maildir_of(call) ? maildir_of(call) : call->config->maildir);
}

/* A file that is there but cannot be read is an error, and must not give way to another. */
static bool is_missing(const char *path)
{
    return !file_exists(path) && (errno == ENOENT || errno == ENOTDIR);
}

/* In a ledger that two users share, the second to get a notice would have it folded as a repeat. */
static void keep_to_home(struct arena *arena, struct config *config)
{
    const char *home = under_home(arena, "");
    if (!span_starts(span_of(config->maildir), home) ||
        (config->ledger && !span_starts(span_of(config->ledger), home)))
        names_add(arena, &config->errors,
                  SITE_CONFIG
                  ": `ledger` and `maildir` must start with ~/ in a file for all users");
}

/* Virtual users may have been given one home, or none. So the first for whom a mail server runs the
 * program leaves a name beside the ledger, in a link, which is written in one step. */
static void keep_to_one_user(struct arena *arena, struct config *config, const char *ledger)
{
    const char *user = getenv("USER"), *path = arena_printf(arena, "%s-user", ledger);
    char first[PATH_MAX] = "";
    bool is_delivery = user && getenv("RECIPIENT") && geteuid() != 0;
    if (!is_delivery || !file_make_directories(path_parent(arena, path)))
        return;
    if (symlink(user, path) != 0 && readlink(path, first, sizeof first - 1) > 0 &&
        strcmp(first, user) != 0)
        names_add(arena, &config->errors,
                  arena_printf(arena, "%s: this ledger is for %s; give %s a home of their own",
                               path, first, user));
}

void cli_load_config(struct invocation *call)
{
    if (call->config)
        return;
    /* Only the default may be missing: a name that was typed and is not there is a mistake. */
    struct arena *arena = call->arena;
    const char *own = cli_config_path(call);
    bool has_none = !call->option[OPT_CONFIG] && is_missing(own);
    const char *path = has_none && !is_missing(SITE_CONFIG) ? SITE_CONFIG : own;
    struct config *config = config_load(arena, path, call->option[OPT_CONFIG]);
    if (strcmp(path_absolute(arena, path), SITE_CONFIG) == 0) {
        config->threads_path = user_file(arena, "threads");
        config->own_path = has_none ? own : NULL;
        keep_to_home(arena, config);
    }
    if (has_none && !config->errors.count)
        keep_to_one_user(arena, config, ledger_of(call, config));
    use_config(call, config, NULL);
}

bool cli_configure(struct invocation *call)
{
    cli_load_config(call);
    const struct config *config = call->config;
    if (config->errors.count == 0)
        return true;
    ARRAY_EACH (error, &config->errors)
        complain("%s", *error);
    use_config(call, config_parse(call->arena, config->path, span_of("")), config);
    return false;
}

bool cli_start(struct invocation *call)
{
    bool ok = cli_configure(call);
    use_maildir(call);
    return ok;
}

bool cli_is_for_server(const struct invocation *call)
{
    return call->config->imap && !call->option[OPT_MAILDIR];
}

int cli_use_mailbox(struct invocation *call)
{
    if (cli_is_for_server(call))
        return cli_hand_over(call);
    use_maildir(call);
    return EX_OK;
}

int cli_ledger_status(const struct invocation *call)
{
    return session_read_ledger(call->session) ? EX_OK : EX_TEMPFAIL;
}

int cli_server_status(struct invocation *call)
{
    static const int statuses[] = {
        [TROUBLE_NONE] = EX_OK,
        [TROUBLE_SECRET] = EX_CONFIG,
        [TROUBLE_LOGIN] = EX_NOPERM,
        [TROUBLE_CERTIFICATE] = EX_UNAVAILABLE,
        [TROUBLE_UNREACHABLE] = EX_TEMPFAIL,
        [TROUBLE_THROTTLED] = EX_TEMPFAIL,
        [TROUBLE_QUOTA] = EX_CANTCREAT,
        [TROUBLE_NAME] = EX_CONFIG,
        [TROUBLE_PROTOCOL] = EX_PROTOCOL,
        [TROUBLE_INTERRUPTED] = EX_OK,
    };
    return statuses[session_trouble(call->session).kind];
}

void cli_warn_of_server(const struct invocation *call)
{
    const struct imap_account *account = call->config->imap;
    if (account && !call->option[OPT_LEDGER])
        complain("`%s` stores in %s, but this configuration's ledger is for %s; give the Maildir "
                 "its own with --ledger",
                 call->command->name, session_mailbox(call->session), account->host);
}

void cli_warn_of_missing_ledger(const struct invocation *call)
{
    bool is_named = call->option[OPT_LEDGER] || call->config->ledger;
    if (is_named && !file_exists(call->ledger_path))
        complain("there is no ledger at %s", call->ledger_path);
}

int cli_start_on_maildir(struct invocation *call)
{
    if (!cli_start(call))
        return EX_CONFIG;
    cli_warn_of_missing_ledger(call);
    return EX_OK;
}

int cli_start_on_mailbox(struct invocation *call)
{
    int status = cli_configure(call) ? cli_use_mailbox(call) : EX_CONFIG;
    /* A new computer fills its own from the server. */
    if (status == EX_OK && (call->option[OPT_LEDGER] || !session_is_on_server(call->session)))
        cli_warn_of_missing_ledger(call);
    return status;
}

int cli_start_on_ledger(struct invocation *call)
{
    int status = cli_start_on_maildir(call);
    return status == EX_OK && !session_read_ledger(call->session) ? EX_TEMPFAIL : status;
}
