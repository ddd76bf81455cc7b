/* From the options and the environment to a session. */
#include "cli.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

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

const char *cli_config_path(const struct invocation *call)
{
    const char *path = cli_option_path(call, OPT_CONFIG);
    return path ? path
                : xdg_path(call->arena, "XDG_CONFIG_HOME", ".config", "gitbox-filter/config");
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
    } places[] = {{OPT_CONFIG, "-c"}, {OPT_LEDGER, "--ledger"}, {OPT_MAILDIR, "--maildir"}};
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

static void use_config(struct invocation *call, const struct config *config)
{
    const char *ledger = cli_option_path(call, OPT_LEDGER);
    const char *maildir = cli_option_path(call, OPT_MAILDIR);
    ledger = ledger ? ledger : config->ledger;
    call->session = (struct session){
        .arena = call->arena,
        .config = config,
        .ledger_path = ledger ? ledger : cli_default_ledger(call, "ledger.db"),
        .maildir = maildir || config->imap ? maildir : config->maildir,
    };
}

static void use_maildir(struct session *session)
{
    session_use_maildir(session, session->maildir ? session->maildir : session->config->maildir);
}

void cli_load_config(struct invocation *call)
{
    if (call->session.config)
        return;
    /* Only the default may be missing: a name that was typed and is not there is a mistake. */
    use_config(call, config_load(call->arena, cli_config_path(call), call->option[OPT_CONFIG]));
}

bool cli_configure(struct invocation *call)
{
    cli_load_config(call);
    const struct config *config = call->session.config;
    if (config->errors.count == 0)
        return true;
    ARRAY_EACH (error, &config->errors)
        complain("%s", *error);
    use_config(call, config_parse(call->arena, config->path, span_of("")));
    call->session.broken = config;
    return false;
}

bool cli_start(struct invocation *call)
{
    bool ok = cli_configure(call);
    use_maildir(&call->session);
    return ok;
}

bool cli_is_for_server(const struct invocation *call)
{
    return call->session.config->imap && !call->option[OPT_MAILDIR];
}

int cli_use_mailbox(struct invocation *call)
{
    if (cli_is_for_server(call))
        return cli_hand_over(call);
    use_maildir(&call->session);
    return EX_OK;
}

bool cli_read_ledger(struct invocation *call)
{
    struct session *session = &call->session;
    return session->ledger ? ledger_ok(session->ledger) : session_open_ledger(session, LEDGER_READ);
}

int cli_ledger_status(const struct invocation *call)
{
    return ledger_ok(call->session.ledger) ? EX_OK : EX_TEMPFAIL;
}

int cli_server_status(struct invocation *call)
{
    return call->server ? call->server->status(&call->session) : EX_OK;
}

void cli_warn_of_server(const struct invocation *call)
{
    const struct imap_account *account = call->session.config->imap;
    if (account && !call->option[OPT_LEDGER])
        complain("`%s` stores in %s, but this configuration's ledger is for %s; give the Maildir "
                 "its own with --ledger",
                 call->command->name, session_mailbox(&call->session), account->host);
}

void cli_warn_of_missing_ledger(const struct invocation *call)
{
    bool is_named = call->option[OPT_LEDGER] || call->session.config->ledger;
    if (is_named && !file_exists(call->session.ledger_path))
        complain("there is no ledger at %s", call->session.ledger_path);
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
    if (status == EX_OK)
        cli_warn_of_missing_ledger(call);
    return status;
}

int cli_start_on_ledger(struct invocation *call)
{
    int status = cli_start_on_maildir(call);
    return status == EX_OK && !cli_read_ledger(call) ? EX_TEMPFAIL : status;
}
