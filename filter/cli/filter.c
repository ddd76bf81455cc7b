#include "cli.h"

#include <unistd.h>

#include "gitbox/work/receive.h"

int run_filter(struct invocation *call)
{
    struct spool message = spool_new(call->arena);
    bool ok = cli_take_delivery(call, &message);
    if (ok) {
        const struct notice *notice = NULL;
        if (cli_configure(call))
            notice = session_recognise(call->arena, &call->session, &message, time(NULL)).notice;
        else
            complain("passing the message on as ordinary mail");
        ok = receive_for_host(&call->session, &message, notice, STDOUT_FILENO);
    }
    spool_close(&message);
    return ok ? EX_OK : EX_TEMPFAIL;
}
