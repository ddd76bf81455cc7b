#include "cli/cli.h"

int run_prune(struct invocation *call)
{
    time_t before = 0;
    int64_t dropped;
    if (!call->option[OPT_OLDER_THAN])
        return cli_usage_error(call, "say how old a text must be, as in --older-than 180d");
    if (!cli_time_ago(call, OPT_OLDER_THAN, &before))
        return EX_USAGE;
    int status = cli_start_with_ledger(call, LEDGER_WRITE);
    if (status != EX_OK)
        return status;
    if (!ledger_prune(call->session.ledger, before, &dropped))
        return EX_TEMPFAIL;
    if (call->option[OPT_JSON])
        print_json(json_pack("{sI}", "dropped", (json_int_t)dropped), "\n");
    else
        printf("Dropped the text of %s, and compacted the ledger.\n",
               counted(call->arena, dropped, "old revision"));
    return EX_OK;
}
