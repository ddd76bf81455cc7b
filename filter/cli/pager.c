/* Output goes to a file first, so that a pager which is left open does not hold the ledger. */
#include "cli.h"

#include <stdlib.h>
#include <unistd.h>

struct pager pager_begin(void)
{
    struct pager pager = {.terminal = -1};
    const char *command = getenv("PAGER");
    if (!output_is_terminal() || (command && !*command))
        return pager;
    pager.file = tmpfile();
    pager.terminal = pager.file ? dup(STDOUT_FILENO) : -1;
    if (pager.terminal >= 0 && dup2(fileno(pager.file), STDOUT_FILENO) < 0)
        pager.terminal = -1;
    return pager;
}

int pager_end(struct pager *pager)
{
    if (pager->terminal < 0)
        return EX_OK;
    int text = fileno(pager->file);
    if (fflush(stdout) != 0 || ferror(stdout) || dup2(pager->terminal, STDOUT_FILENO) < 0 ||
        lseek(text, 0, SEEK_SET) != 0 || dup2(text, STDIN_FILENO) < 0) {
        complain_errno("write", "a temporary file");
        return EX_IOERR;
    }
    /* As git has it: less is to pass colours, and to quit if there is only one screen. */
    execl("/bin/sh", "sh", "-c",
          "export LESS=\"${LESS-FRX} -R\"; [ -n \"$PAGER\" ] ||"
          " { command -v less >/dev/null && PAGER=less || PAGER=cat; }; eval \"$PAGER\"",
          (char *)NULL);
    complain_errno("run", "/bin/sh");
    return EX_OSERR;
}
