#include "cli.h"

#include <unistd.h>

int run_filter(struct invocation *call)
{
    struct spool message = spool_new(call->arena);
    bool ok = cli_take_delivery(call, &message);
    if (ok && !cli_configure(call))
        complain("passing the message on as ordinary mail");
    ok = ok && receive_for_host(call->session, &message, STDOUT_FILENO);
    spool_close(&message);
    return ok ? EX_OK : EX_TEMPFAIL;
}
