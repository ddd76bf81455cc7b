#include "cli/cli.h"

#include <string.h>
#include <unistd.h>

#include "base/progress.h"
#include "work/import.h"

struct input {
    const char *path;
    struct arena arena;
    struct mbox mbox;
    bool is_open;
};

struct inputs {
    struct input *items;
    size_t count, next;
    size_t unopened;
};

static enum mbox_status open_input(struct input *input)
{
    input->is_open = true;
    return mbox_open(&input->arena, input->path, &input->mbox);
}

static void close_input(struct input *input)
{
    if (input->is_open)
        mbox_close(&input->mbox);
    input->is_open = false;
    arena_free(&input->arena);
}

/* All files are looked at before any is imported. A pipe cannot be reopened, so it stays open. */
static int check_inputs(struct inputs *inputs)
{
    int status = EX_OK;
    ARRAY_EACH (input, inputs) {
        int own = cli_mbox_status(open_input(input));
        status = status == EX_OK ? own : status;
        if (input->mbox.size || own != EX_OK)
            close_input(input);
    }
    return status;
}

static struct mbox *next_input(void *context)
{
    struct inputs *inputs = context;
    for (; inputs->next < inputs->count; inputs->unopened++) {
        if (inputs->next)
            close_input(&inputs->items[inputs->next - 1]);
        struct input *input = &inputs->items[inputs->next++];
        if (input->is_open || open_input(input) == MBOX_OK)
            return &input->mbox;
    }
    return NULL;
}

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

static int import(struct invocation *call, struct inputs *inputs)
{
    int status = cli_start(call) ? check_inputs(inputs) : EX_CONFIG;
    if (status != EX_OK)
        return status;
    if (!call->option[OPT_LEARN])
        cli_warn_of_server(call);
    if (!session_open_ledger(&call->session, LEDGER_WRITE))
        return EX_TEMPFAIL;
    struct summary summary = {call->arena};
    progress_catch_signals();
    bool completed =
        import_files(&call->session, next_input, inputs, call->option[OPT_LEARN] != NULL, &summary);
    progress_erase();
    summary.failed += inputs->unopened;
    report_summary(&summary, call->option[OPT_LEARN] ? SUMMARY_LEARN : SUMMARY_IMPORT, false,
                   call->option[OPT_JSON]);
    return cli_summary_status(&summary, completed);
}

int run_import(struct invocation *call)
{
    if (call->arguments.count == 0 && isatty(STDIN_FILENO))
        return cli_usage_error(call, "name the files to import, or pipe mail in");
    if (call->arguments.count == 0)
        names_add(call->arena, &call->arguments, "-");
    struct inputs inputs = {0};
    ARRAY_EACH (path, &call->arguments)
        ARRAY_PUSH(call->arena, &inputs)->path = *path;
    int status = import(call, &inputs);
    ARRAY_EACH (input, &inputs)
        close_input(input);
    return status;
}
