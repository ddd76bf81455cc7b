/* The second program's side of cli_hand_over(). */
#include "cli.h"

#include "gitbox/store/imap.h"

static struct store *open_server(struct store *present, const struct imap_account *account)
{
    return present && imap_serves(present, account) ? NULL : imap_open(account);
}

int cli_hand_over(struct invocation *call)
{
    call->open_server = open_server;
    session_use_store(call->session, imap_open(call->config->imap));
    return EX_OK;
}
