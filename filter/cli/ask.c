/* The commands that only answer a question. */
#include "cli/cli.h"

static bool wants_json(const struct invocation *call)
{
    return call->option[OPT_JSON] != NULL;
}

static int status_of_reading(const struct invocation *call)
{
    return ledger_ok(call->session.ledger) ? EX_OK : EX_TEMPFAIL;
}

int run_explain(struct invocation *call)
{
    if (!cli_start(call))
        return EX_CONFIG;
    cli_warn_of_missing_ledger(call);
    /* It stays off the network, and so takes the ledger's word for what is on a server. */
    if (cli_is_for_server(call))
        session_use_store(&call->session, NULL);
    struct spool message = spool_new(call->arena);
    int status =
        cli_read_message(call, call->arguments.count ? call->arguments.items[0] : "-", &message);
    if (status == EX_OK)
        report_explanation(&call->session, &message, wants_json(call));
    spool_close(&message);
    return status;
}

int run_history(struct invocation *call)
{
    struct target target;
    int status =
        cli_read_target(call, call->arguments.count ? call->arguments.items[0] : NULL, &target);
    if (status != EX_OK || (status = cli_start_with_ledger(call, LEDGER_READ)) != EX_OK)
        return status;
    if (report_history(&call->session, &target.link, target.post, wants_json(call)))
        return EX_OK;
    if (!ledger_ok(call->session.ledger))
        return EX_TEMPFAIL;
    complain("the ledger has no text of %s %s",
             config_thread_name(call->arena, call->session.config, &target.link.key),
             *target.post ? target.post : "for a notice without a comment id");
    return EX_NOINPUT;
}

int run_threads(struct invocation *call)
{
    struct thread_choice choice = {.repo = call->option[OPT_REPO], call->option[OPT_MINE] != NULL};
    int state =
        call->option[OPT_IS] ? name_index(state_names, call->option[OPT_IS]) : STATE_UNKNOWN;
    if (call->option[OPT_IS] && state <= STATE_UNKNOWN)
        return cli_usage_error(call, "--is takes open, merged or closed");
    choice.state = (enum state)state;
    if (!cli_time_ago(call, OPT_SINCE, &choice.since))
        return EX_USAGE;
    int status = cli_start_with_ledger(call, LEDGER_READ);
    if (status != EX_OK)
        return status;
    if (choice.only_mine && call->session.config->me.count == 0)
        complain("the configuration does not set `me`, so few threads can be yours");
    report_threads(&call->session, &choice, wants_json(call));
    return status_of_reading(call);
}

static int report_since(struct invocation *call, void (*report)(struct session *, time_t, bool))
{
    time_t since = 0;
    if (!cli_time_ago(call, OPT_SINCE, &since))
        return EX_USAGE;
    int status = cli_start_with_ledger(call, LEDGER_READ);
    if (status != EX_OK)
        return status;
    report(&call->session, since, wants_json(call));
    return status_of_reading(call);
}

int run_stats(struct invocation *call)
{
    return report_since(call, report_stats);
}

int run_tags(struct invocation *call)
{
    return report_since(call, report_tags);
}
