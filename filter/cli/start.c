/* From the options and the environment to a session. */
#include "cli/cli.h"

#include <stdlib.h>

#include "base/file.h"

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

bool cli_configure(struct invocation *call)
{
    struct arena *arena = call->arena;
    const char *path = cli_config_path(call);
    /* Only the default may be missing: a name that was typed and is not there is a mistake. */
    const struct config *config = config_load(arena, path, call->option[OPT_CONFIG] != NULL);
    bool ok = config->errors.count == 0;
    ARRAY_EACH (error, &config->errors)
        complain("%s", *error);
    if (!ok)
        config = config_parse(arena, path, span_of(""));

    const char *ledger = cli_option_path(call, OPT_STATE);
    ledger = ledger ? ledger : config->ledger;
    call->session = (struct session){
        .arena = arena,
        .config = config,
        .ledger_path =
            ledger ? ledger
                   : xdg_path(arena, "XDG_STATE_HOME", ".local/state", "gitbox-filter/ledger.db"),
    };
    return ok;
}

bool cli_start(struct invocation *call)
{
    bool ok = cli_configure(call);
    const char *maildir = cli_option_path(call, OPT_MAILDIR);
    session_use_maildir(&call->session, maildir ? maildir : call->session.config->maildir);
    return ok;
}

int cli_start_with_ledger(struct invocation *call, enum ledger_mode mode)
{
    if (!cli_start(call))
        return EX_CONFIG;
    return session_open_ledger(&call->session, mode) ? EX_OK : EX_TEMPFAIL;
}
