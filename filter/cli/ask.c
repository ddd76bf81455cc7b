/* The commands that only answer a question. */
#include "cli.h"

int run_explain(struct invocation *call)
{
    /* It stays off the network, and so takes the ledger's word for what is on a server. */
    if (cli_is_for_server(call))
        session_use_store(call->session, NULL);
    struct spool message = spool_new(call->arena);
    int status =
        cli_read_message(call, call->arguments.count ? call->arguments.items[0] : "-", &message);
    if (status == EX_OK)
        report_explanation(call->session, &message, call->option[OPT_JSON]);
    spool_close(&message);
    return status;
}

int run_history(struct invocation *call)
{
    struct targets targets = {0};
    int status = cli_read_targets(call, &targets);
    if (status != EX_OK)
        return status;
    const struct target *target = targets.items;
    if (session_read_ledger(call->session) &&
        report_history(call->session, &target->link, target->post, call->option[OPT_JSON]))
        return EX_OK;
    if (!session_read_ledger(call->session))
        return EX_TEMPFAIL;
    complain("the ledger has no text of %s %s", thread_name(call->arena, &target->link.key),
             *target->post ? target->post : "for a notice without a comment id");
    return EX_NOINPUT;
}

int run_threads(struct invocation *call)
{
    const char *wanted = call->option[OPT_IS];
    int state = wanted ? name_index(state_names, wanted) : STATE_UNKNOWN;
    if (wanted && state <= STATE_UNKNOWN)
        return cli_usage_error(call, "--is takes open, merged or closed");
    const struct thread_choice choice = {.since = call->when,
                                         .repo = call->option[OPT_REPO],
                                         .only_mine = call->option[OPT_MINE],
                                         .state = (enum state)state};
    if (choice.only_mine && call->config->me.count == 0)
        complain("the configuration does not set `me`, so few threads can be yours");
    report_threads(call->session, &choice, call->option[OPT_JSON]);
    return cli_ledger_status(call);
}

int run_stats(struct invocation *call)
{
    report_stats(call->session, call->when, call->option[OPT_JSON]);
    return cli_ledger_status(call);
}

int run_tags(struct invocation *call)
{
    report_tags(call->session, call->when, call->option[OPT_JSON]);
    return cli_ledger_status(call);
}
