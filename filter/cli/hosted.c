/* The second program's side of the commands that work on a server. */
#include "cli.h"

#include <signal.h>

#include "gitbox/base/progress.h"
#include "gitbox/work/watch.h"

static int status(struct session *session)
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
    return statuses[hosted_trouble(session)];
}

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
    const struct watch_options options = {cli_option_path(call, OPT_LEDGER),
                                          cli_default_ledger(call, "ledger.db"), report_event,
                                          report_step};
    catch_signals();
    enum watch_end end = watch_run(&call->session, &options);
    if (end == WATCH_UNSWEPT)
        complain(
            "%s has never been swept; see the plan first, with: gitbox-filter sweep --refile%s",
            session_mailbox(&call->session), cli_places(call));
    return statuses[end];
}

int cli_hand_over(struct invocation *call)
{
    static const struct server_side side = {hosted_connect, hosted_hang_up, hosted_is_lost,
                                            status,         hosted_inspect, watch};
    call->server = &side;
    hosted_open(&call->session, call->session.config->imap);
    return EX_OK;
}
