#include "cli.h"

static bool deliver(struct invocation *call, struct spool *message)
{
    if (!cli_start(call)) {
        if (!call->option[OPT_MAILDIR] || call->option[OPT_NOTICES_ONLY])
            return complain("handing the message back until the configuration is mended");
        complain("storing the message as ordinary mail");
    }
    struct mail mail = mail_split(buf_span(&message->head));
    if (call->config->imap && notice_is_possible(&mail, call->config->sources))
        cli_warn_of_server(call);
    return receive_for_store(call->session, message, call->option[OPT_NOTICES_ONLY]);
}

int run_deliver(struct invocation *call)
{
    struct spool message = spool_new(call->arena);
    bool ok = cli_take_delivery(call, &message) && deliver(call, &message);
    spool_close(&message);
    return ok ? EX_OK : EX_TEMPFAIL;
}
