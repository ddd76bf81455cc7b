#include "cli/cli.h"

#include <unistd.h>

#include "base/progress.h"
#include "work/import.h"

int cli_summary_status(const struct summary *summary, bool completed)
{
    ARRAY_EACH (objection, &summary->objections)
        complain("%s", *objection);
    if (progress_interrupted())
        complain("interrupted; run it again to go on");
    else if (!completed)
        complain("stopped early; nothing is lost, and it is safe to run again");
    else if (summary->failed)
        complain("%zu could not be handled, as named above", summary->failed);
    if (progress_interrupted() || !completed)
        return EX_TEMPFAIL;
    return summary->objections.count ? EX_CONFIG : summary->failed ? EX_IOERR : EX_OK;
}

int cli_name_sources(struct invocation *call)
{
    if (call->arguments.count == 0 && isatty(STDIN_FILENO))
        return cli_usage_error(call, "name the files to %s, or pipe mail in", call->command->name);
    if (call->arguments.count == 0)
        names_add(call->arena, &call->arguments, "-");
    return EX_OK;
}

static int import(struct invocation *call, struct sources *sources)
{
    bool learns = call->option[OPT_LEARN], is_dry = call->option[OPT_DRY_RUN];
    if (!learns)
        cli_warn_of_server(call);
    if (!session_open_ledger(&call->session, is_dry ? LEDGER_SCRATCH : LEDGER_WRITE))
        return EX_TEMPFAIL;
    struct summary summary = {call->arena};
    enum import_mode mode = learns ? IMPORT_LEARN : is_dry ? IMPORT_REHEARSE : IMPORT_STORE;
    progress_catch_signals();
    bool completed = import_mail(&call->session, sources, mode, &summary);
    progress_erase();
    report_summary(&summary, learns ? SUMMARY_LEARN : SUMMARY_IMPORT, is_dry,
                   call->option[OPT_JSON]);
    return cli_summary_status(&summary, completed);
}

int run_import(struct invocation *call)
{
    struct sources sources = {0};
    int status = cli_name_sources(call);
    if (status == EX_OK && !cli_start(call))
        status = EX_CONFIG;
    if (status == EX_OK)
        status = cli_mbox_status(
            sources_open(call->arena, &call->arguments, &call->session.config->trash, &sources));
    if (status == EX_OK)
        status = import(call, &sources);
    sources_close(&sources);
    return status;
}
