#include "cli/cli.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/progress.h"
#include "work/sweep.h"

struct job {
    struct invocation *call;
    struct sweep_options options;
    enum summary_kind kind;
};

static int choose_folders(struct job *job)
{
    struct invocation *call = job->call;
    struct session *session = &call->session;
    struct names folders = sweep_folders(session, call->arena);
    if (folders.count == 0) {
        complain("%s is not a Maildir with the layout \"%s\"; see --maildir and `layout`",
                 session_mailbox(session), layout_names[session->config->spelling.layout]);
        return EX_NOINPUT;
    }
    for (size_t i = 0; i < call->arguments.count && !job->options.undo; i++) {
        const char *name =
            sweep_find_folder(session, call->arena, &folders, call->arguments.items[i]);
        if (!name) {
            complain("%s has no folder %s; did you mean %s?", session_mailbox(session),
                     call->arguments.items[i], name_nearest(&folders, call->arguments.items[i]));
            return EX_NOINPUT;
        }
        names_add(call->arena, &job->options.folders, name);
    }
    return EX_OK;
}

/* A run is undone where it was made, unless that Maildir has moved or another is named. */
static int choose_run(struct job *job)
{
    struct invocation *call = job->call;
    struct session *session = &call->session;
    int64_t *run = &job->options.undo;
    struct span number = span_of(call->arguments.count ? call->arguments.items[0] : "");
    if (call->option[OPT_REFILE] || call->option[OPT_NEW] || call->option[OPT_REBUILD] ||
        call->arguments.count > 1 ||
        (number.len && (!span_take_number(&number, run) || number.len)))
        return cli_usage_error(call, "--undo takes the number of a run, and nothing else");
    if (!session_open_ledger(session, LEDGER_READ))
        return EX_TEMPFAIL;
    if (!call->arguments.count)
        *run = sweep_last_run(session);
    const char *mailbox = sweep_mailbox_of(session, *run);
    if (!mailbox) {
        complain("there is no %ssweep to undo", call->arguments.count ? "such " : "");
        return EX_NOINPUT;
    }
    if (!call->option[OPT_MAILDIR] && mailbox[0] == '/' && file_exists(mailbox))
        session_use_maildir(session, mailbox);
    return EX_OK;
}

static const char *quoted_for_shell(struct arena *arena, const char *word)
{
    struct buf quoted = {arena};
    bool is_plain = true;
    for (const char *c = word; *c; c++) {
        is_plain = is_plain && (isalnum((unsigned char)*c) || strchr("/._-+,:@", *c));
        buf_add(&quoted, *c == '\'' ? span_of("'\\''") : (struct span){c, 1});
    }
    return is_plain ? word : arena_printf(arena, "'%s'", buf_string(&quoted));
}

/* It names the same files, so that it works from any directory. */
static void print_undo_command(const struct invocation *call, const char *purpose, int64_t run)
{
    static const struct {
        enum option_id id;
        const char *flag;
    } places[] = {{OPT_CONFIG, "-c"}, {OPT_STATE, "--state"}, {OPT_MAILDIR, "--maildir"}};
    printf("To %s: gitbox-filter sweep --undo %" PRId64, purpose, run);
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *path = cli_option_path(call, places[i].id);
        if (path)
            printf(" %s %s", places[i].flag,
                   quoted_for_shell(call->arena, path_absolute(call->arena, path)));
    }
    printf("\n");
}

static bool perform(struct job *job, bool rehearse, struct summary *summary)
{
    struct session *session = &job->call->session;
    enum ledger_mode scratch = job->options.rebuilds ? LEDGER_BLANK : LEDGER_SCRATCH;
    *summary = (struct summary){job->call->arena};
    job->options.rehearse = rehearse;
    bool completed = session_open_ledger(session, rehearse ? scratch : LEDGER_WRITE) &&
                     sweep_run(session, &job->options, summary);
    progress_erase();
    return completed;
}

static int dry_run(struct job *job)
{
    struct summary summary;
    struct preview *preview = preview_begin(&job->call->session, job->call->option[OPT_JSON]);
    job->options.on_step = preview_add;
    job->options.context = preview;
    bool completed = perform(job, true, &summary);
    preview_end(preview, &summary, job->kind);
    return cli_summary_status(&summary, completed);
}

static bool user_agrees(const struct job *job, const struct summary *summary)
{
    char answer[16] = "";
    if (!job->call->option[OPT_JSON])
        report_summary(summary, job->kind, true, false);
    (void)fflush(stdout);
    (void)fprintf(stderr, "Make %s? [y/N] ", summary_changes(summary));
    return fgets(answer, sizeof answer, stdin) && (answer[0] == 'y' || answer[0] == 'Y');
}

/* Tries the sweep on a scratch ledger, if there is reason to. `*go_on` says whether to make it. */
static int rehearse(struct job *job, bool *go_on)
{
    bool asks = !job->call->option[OPT_YES] && isatty(STDIN_FILENO);
    struct summary summary;
    *go_on = !asks && !sweep_may_be_refused(&job->call->session, &job->options);
    if (*go_on)
        return EX_OK;
    bool completed = perform(job, true, &summary);
    if (!completed || summary.objections.count)
        return cli_summary_status(&summary, completed);
    *go_on = !asks || summary.changes == 0 || user_agrees(job, &summary);
    if (!*go_on)
        complain("nothing was changed");
    return EX_OK;
}

static bool set_ledger_aside(const struct job *job)
{
    struct arena *arena = job->call->arena;
    const char *path = job->call->session.ledger_path;
    if (!job->options.rebuilds || !file_exists(path))
        return true;
    const char *aside;
    int number = 0;
    do
        aside = arena_printf(arena, "%s.old%d", path, ++number);
    while (file_exists(aside));
    return ledger_set_aside(path, aside) && !complain("the old ledger is kept as %s", aside);
}

static int sweep_alone(struct job *job)
{
    const struct invocation *call = job->call;
    struct summary summary;
    if (!set_ledger_aside(job))
        return EX_TEMPFAIL;
    bool completed = perform(job, false, &summary);
    report_summary(&summary, job->kind, false, call->option[OPT_JSON]);
    if (!call->option[OPT_JSON] && job->options.undo && summary.skipped)
        print_undo_command(call, "try those again", summary.run);
    if (!call->option[OPT_JSON] && !job->options.undo && summary.changes)
        print_undo_command(call, "reverse this", summary.run);
    return cli_summary_status(&summary, completed);
}

static int sweep_for_real(struct job *job)
{
    int lock = sweep_lock(&job->call->session, false);
    if (lock < 0)
        return EX_TEMPFAIL;
    int status = sweep_alone(job);
    close(lock);
    return status;
}

int run_sweep(struct invocation *call)
{
    struct job job = {
        call,
        {.refile = call->option[OPT_REFILE], call->option[OPT_NEW], call->option[OPT_REBUILD]},
        call->option[OPT_UNDO] ? SUMMARY_UNDO : SUMMARY_SWEEP};
    if (!cli_start(call))
        return EX_CONFIG;
    int status =
        call->session.config->imap && !call->option[OPT_MAILDIR] ? cli_connect(call) : EX_OK;
    if (status == EX_OK && call->option[OPT_UNDO])
        status = choose_run(&job);
    if (status != EX_OK || (status = choose_folders(&job)) != EX_OK)
        return status;
    progress_catch_signals();
    if (call->option[OPT_DRY_RUN])
        return dry_run(&job);
    bool go_on;
    status = rehearse(&job, &go_on);
    return go_on ? sweep_for_real(&job) : status;
}
