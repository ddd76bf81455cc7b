#include "cli.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gitbox/base/file.h"
#include "gitbox/base/progress.h"

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return S_ISREG(a->st_mode) && a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_an_input(const struct invocation *call, const struct stat *output)
{
    struct stat input;
    if (call->arguments.count == 0)
        return fstat(STDIN_FILENO, &input) == 0 && is_same_file(&input, output);
    ARRAY_EACH (path, &call->arguments)
        if ((strcmp(*path, "-") == 0 ? fstat(STDIN_FILENO, &input) : stat(*path, &input)) == 0 &&
            is_same_file(&input, output))
            return true;
    return false;
}

static int check_outputs(const struct invocation *call, const char *folded)
{
    struct stat out = {0}, rest;
    if (isatty(STDOUT_FILENO))
        return cli_usage_error(call, "the result is an mbox; send it to a file with `>`");
    if (fstat(STDOUT_FILENO, &out) == 0 && is_an_input(call, &out))
        return cli_usage_error(call, "standard output is one of the inputs");
    if (folded && strcmp(folded, "-") == 0)
        return cli_usage_error(call, "--folded needs a file of its own");
    if (folded && stat(folded, &rest) == 0 &&
        (is_an_input(call, &rest) || is_same_file(&rest, &out)))
        return cli_usage_error(call, "--folded would overwrite %s, which is in use here", folded);
    return EX_OK;
}

/* The user may well delete the original next. A pipe or a device cannot be synced. */
static bool finish(struct outlet outlet)
{
    return outlet.fd < 0 ||
           file_close(outlet.fd, fsync(outlet.fd) == 0 || errno == EINVAL || errno == ENOTSUP) ||
           complain_errno("write", outlet.name);
}

static int collapse(struct invocation *call, struct sources *sources, const char *folded)
{
    struct outlet shown = {.fd = dup(STDOUT_FILENO), .name = "standard output"};
    struct outlet rest = {.fd = -1, .name = folded};
    /* From here on, whatever is printed goes with the warnings. */
    if (shown.fd < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) {
        complain_errno("write", shown.name);
        return EX_IOERR;
    }
    if (folded && (rest.fd = open(folded, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600)) < 0) {
        complain_errno("create", folded);
        return EX_CANTCREAT;
    }
    struct summary summary = {.arena = call->arena};
    (void)signal(SIGPIPE, SIG_IGN);
    progress_catch_signals();
    bool gathered = collapse_gather(call->session, sources, &summary) && !progress_interrupted();
    bool written = gathered && collapse_write(call->session, shown, rest, &summary) &&
                   finish(shown) && finish(rest);
    progress_erase();
    if (!written || progress_interrupted()) {
        complain("%sthe output is not complete", progress_interrupted() ? "interrupted; " : "");
        return gathered && !progress_interrupted() ? EX_IOERR : EX_TEMPFAIL;
    }
    report_summary(&summary, SUMMARY_COLLAPSE, false, call->option[OPT_JSON]);
    (void)fflush(stdout);
    return cli_summary_status(call, &summary, true);
}

int run_collapse(struct invocation *call)
{
    const char *folded = cli_option_path(call, OPT_FOLDED);
    struct sources sources = {0};
    int status = cli_configure(call) ? check_outputs(call, folded) : EX_CONFIG;
    if (status == EX_OK)
        status = cli_open_sources(call, &sources);
    if (status == EX_OK)
        status = collapse(call, &sources, folded);
    sources_close(&sources);
    return status;
}
