#include "cli.h"

#include <stdlib.h>
#include <unistd.h>

#include "gitbox/base/file.h"

/* Sieve's `pipe` hands over the message, and counts it a failure if that is not read. Any other
 * caller's input may never end, so it is left alone. */
static void discard_piped_message(void)
{
    char chunk[16384];
    if (getenv("RECIPIENT"))
        while (file_read_some(STDIN_FILENO, chunk, sizeof chunk) > 0)
            ;
}

int run_retire(struct invocation *call)
{
    discard_piped_message();
    /* Sieve sets no PATH. */
    if (setenv("PATH", "/usr/local/bin:/usr/bin:/bin:/usr/pkg/bin", false) != 0)
        out_of_memory();
    if (!cli_configure(call))
        return EX_CONFIG;
    if (!file_exists(call->ledger_path))
        return EX_OK;
    session_use_store(call->session, doveadm_open(&call->config->doveadm, &call->config->spelling));
    bool ok = session_open_ledger(call->session, LEDGER_DELIVER) && due_for_host(call->session);
    return ok ? EX_OK : EX_TEMPFAIL;
}
