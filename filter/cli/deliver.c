#include "cli.h"

#include "gitbox/work/receive.h"

static bool deliver(struct invocation *call, struct spool *message)
{
    const struct notice *notice = NULL;
    if (cli_start(call))
        notice = session_recognise(call->arena, &call->session, message, time(NULL)).notice;
    else if (!call->option[OPT_MAILDIR] || call->option[OPT_NOTICES_ONLY])
        return complain("handing the message back until the configuration is mended");
    else
        complain("storing the message as ordinary mail");
    if (!notice && call->option[OPT_NOTICES_ONLY])
        return false;
    if (notice)
        cli_warn_of_server(call);
    return receive_one(&call->session, message, notice);
}

int run_deliver(struct invocation *call)
{
    struct spool message = spool_new(call->arena);
    bool ok = cli_take_delivery(call, &message) && deliver(call, &message);
    spool_close(&message);
    return ok ? EX_OK : EX_TEMPFAIL;
}
