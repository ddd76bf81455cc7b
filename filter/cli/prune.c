#include "cli.h"

int run_prune(struct invocation *call)
{
    int64_t dropped;
    if (!call->option[OPT_OLDER_THAN])
        return cli_usage_error(call, "say how old a text must be, as in --older-than 180d");
    int status = cli_start_on_maildir(call);
    if (status != EX_OK)
        return status;
    if (!session_prune(call->session, call->when, &dropped))
        return EX_TEMPFAIL;
    if (call->option[OPT_JSON])
        print_json(JSON_OBJECT({"dropped", json_integer(dropped)}), "\n");
    else
        printf("Dropped the text of %s, and compacted the ledger.\n",
               counted(call->arena, dropped, "old revision"));
    return EX_OK;
}
