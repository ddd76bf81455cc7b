#include "cli.h"

#include <signal.h>

#include "gitbox/base/progress.h"

/* Under nohup, a hang-up must stay ignored. */
static void catch_signals(void)
{
    bool outlasts_terminal = signal(SIGHUP, SIG_IGN) == SIG_IGN;
    progress_catch_signals();
    if (outlasts_terminal)
        (void)signal(SIGHUP, SIG_IGN);
}

static int watch(struct invocation *call)
{
    static const int statuses[] = {
        [WATCH_STOPPED] = EX_OK, [WATCH_UNSWEPT] = EX_CONFIG, [WATCH_NO_LEDGER] = EX_TEMPFAIL};
    const struct watch_options options = {.ledger = cli_option_path(call, OPT_LEDGER),
                                          .default_ledger = cli_default_ledger(call, "ledger.db"),
                                          .open_store = call->open_server,
                                          .on_event = report_event,
                                          .on_step = report_step};
    const char *mailbox = arena_copy(call->arena, session_mailbox(call->session));
    catch_signals();
    enum watch_end end = watch_run(call->session, &options);
    if (end == WATCH_UNSWEPT)
        complain(
            "%s has never been swept; see the plan first, with: gitbox-filter sweep --refile%s",
            mailbox, cli_places(call));
    return statuses[end];
}

int run_watch(struct invocation *call)
{
    if (call->option[OPT_MAILDIR])
        return cli_usage_error(call, "only a server can be watched; for a Maildir, run "
                                     "`sweep --new --refile` after each fetch");
    if (!cli_configure(call))
        return EX_CONFIG;
    if (!cli_is_for_server(call)) {
        complain("%s does not set `imap`; `gitbox-filter init --imap` writes one that does",
                 call->config->path);
        return EX_CONFIG;
    }
    int status = cli_hand_over(call);
    return status == EX_OK ? watch(call) : status;
}
