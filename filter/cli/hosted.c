/* The second program's side of the commands that work on a server. */
#include "cli/cli.h"

#include "work/hosted.h"

int cli_connect(struct invocation *call)
{
    return hosted_open(&call->session) ? EX_OK : EX_UNAVAILABLE;
}
