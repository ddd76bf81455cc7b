/* The program that runs for each delivery links no TLS, which would slow every start. For work on a
 * server it hands over to a second one, in which hosted.c takes this file's place. */
#include "cli/cli.h"

#include <limits.h>
#include <unistd.h>

#include "base/file.h"

int cli_connect(struct invocation *call)
{
    char self[PATH_MAX] = "";
    if (readlink("/proc/self/exe", self, sizeof self - 1) > 0)
        execv(path_join(call->arena, path_parent(call->arena, self), "gitbox-filter-imap"),
              call->argv);
    complain_errno("run", "gitbox-filter-imap");
    return EX_UNAVAILABLE;
}
