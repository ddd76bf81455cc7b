/* Which run `sweep --undo` is to reverse, and where. */
#include "cli.h"

#include <inttypes.h>
#include <string.h>

#include "gitbox/base/file.h"

/* A run is undone where it was made. Only a Maildir can have moved since, or be named anew. */
static int use_mailbox_of_run(struct invocation *call, int64_t run, const char *mailbox)
{
    struct session *session = call->session;
    bool is_maildir = !*mailbox || *mailbox == '/';
    if (is_maildir && !call->option[OPT_MAILDIR] && file_exists(mailbox))
        cli_use_maildir(call, mailbox);
    if (is_maildir ? !session_is_on_server(session)
                   : strcmp(mailbox, session_mailbox(session)) == 0)
        return EX_OK;
    complain("run %" PRId64 " was made in %s, not in %s; undo it %s", run,
             *mailbox ? mailbox : "a Maildir", session_mailbox(session),
             is_maildir ? "with --maildir" : "with that server in `imap`, and no --maildir");
    return EX_USAGE;
}

int cli_choose_run(struct invocation *call, int64_t *run)
{
    struct session *session = call->session;
    struct span number = span_of(call->arguments.count ? call->arguments.items[0] : "");
    if (call->option[OPT_REFILE] || call->option[OPT_NEW] || call->option[OPT_REBUILD] ||
        call->arguments.count > 1 ||
        (number.len && (!span_take_number(&number, run) || number.len)))
        return cli_usage_error(call, "--undo takes the number of a run, and nothing else");
    if (!session_read_ledger(call->session))
        return EX_TEMPFAIL;
    if (!call->arguments.count)
        *run = undo_last_run(session);
    if (cli_server_status(call) != EX_OK)
        return cli_server_status(call);
    const char *mailbox = undo_mailbox_of(session, *run);
    if (!mailbox) {
        complain("there is no %ssweep to undo", call->arguments.count ? "such " : "");
        return EX_NOINPUT;
    }
    return use_mailbox_of_run(call, *run, mailbox);
}
