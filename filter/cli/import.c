#include "cli/cli.h"

#include <string.h>
#include <unistd.h>

#include "base/progress.h"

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

static void print_summary(const struct invocation *call, struct summary *summary)
{
    struct arena *arena = call->arena;
    if (call->option[OPT_JSON]) {
        print_json(summary_json(arena, summary), "\n");
        return;
    }
    printf("Read %s: %s", counted(arena, (int64_t)summary->read, "message"),
           counted(arena, (int64_t)summary->notices, "notice"));
    if (call->option[OPT_LEARN])
        printf(". Nothing was stored.\n");
    else
        printf(", %zu folded, %zu there already.\n", summary->folded, summary->skipped);
    summary_print_folders(arena, summary);
}

static int import(struct invocation *call, struct inputs *inputs)
{
    int status = cli_start(call) ? check_inputs(inputs) : EX_CONFIG;
    if (status != EX_OK)
        return status;
    if (!session_open_ledger(&call->session, LEDGER_WRITE))
        return EX_TEMPFAIL;
    struct summary summary = {0};
    progress_catch_signals();
    bool completed =
        import_files(&call->session, next_input, inputs, call->option[OPT_LEARN] != NULL, &summary);
    progress_erase();
    summary.failed += inputs->unopened;
    print_summary(call, &summary);
    return summary_status(&summary, completed);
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
