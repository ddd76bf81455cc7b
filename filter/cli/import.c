#include "cli.h"

#include "gitbox/base/progress.h"

int cli_summary_status(struct invocation *call, const struct summary *summary, bool completed)
{
    /* The server's failure has had its line, which says what to do; a second would only distract.
     */
    int status = cli_server_status(call);
    if (status != EX_OK)
        return status;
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

static int import(struct invocation *call, struct sources *sources)
{
    bool learns = call->option[OPT_LEARN], is_dry = call->option[OPT_DRY_RUN];
    if (!learns)
        cli_warn_of_server(call);
    if (!session_open_ledger(call->session, is_dry ? LEDGER_SCRATCH : LEDGER_WRITE))
        return EX_TEMPFAIL;
    struct summary summary = {.arena = call->arena};
    enum import_mode mode = learns ? IMPORT_LEARN : is_dry ? IMPORT_DRY_RUN : IMPORT_STORE;
    progress_catch_signals();
    bool completed = import_mail(call->session, sources, mode, &summary);
    progress_erase();
    report_summary(&summary, learns ? SUMMARY_LEARN : SUMMARY_IMPORT, is_dry,
                   call->option[OPT_JSON]);
    return cli_summary_status(call, &summary, completed);
}

int run_import(struct invocation *call)
{
    struct sources sources = {0};
    int status = cli_start(call) ? cli_open_sources(call, &sources) : EX_CONFIG;
    if (status == EX_OK)
        status = import(call, &sources);
    sources_close(&sources);
    return status;
}
