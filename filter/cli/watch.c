#include "cli.h"

int run_watch(struct invocation *call)
{
    if (call->option[OPT_MAILDIR])
        return cli_usage_error(call, "only a server can be watched; for a Maildir, run "
                                     "`sweep --new --refile` after each fetch");
    if (!cli_configure(call))
        return EX_CONFIG;
    if (!cli_is_for_server(call)) {
        complain("%s does not set `imap`; `gitbox-filter init --imap` writes one that does",
                 cli_config_path(call));
        return EX_CONFIG;
    }
    int status = cli_hand_over(call);
    return status == EX_OK ? call->server->watch(call) : status;
}
