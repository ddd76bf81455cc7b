#include "cli/cli.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/lock.h"
#include "base/progress.h"
#include "ledger/journal.h"

struct job {
    struct invocation *call;
    struct sweep_options options;
    int64_t undo_run; /* or 0 */
    bool has_mirrors;
    size_t steps_printed;
};

static const char *labels_text(struct arena *arena, const struct labels *labels)
{
    struct names names = labels_imap_names(arena, labels);
    return names_join(arena, &names, " ");
}

static void print_step(const struct sweep_step *step, void *context)
{
    struct job *job = context;
    struct arena arena = {0};
    const char *labels = labels_text(&arena, step->labels);
    progress_erase();
    if (job->call->option[OPT_JSON]) {
        printf("%s", job->steps_printed ? ",\n" : "");
        print_json(json_pack("{ss so so so so so}", "action", step->action, "why",
                             json_text(step->why), "thread", json_text(step->thread), "file",
                             json_text(step->path), "to", json_text(step->to), "labels",
                             json_text(labels)),
                   "");
    } else {
        const char *line = arena_printf(
            &arena, "%-7s %s%s%s%s%s%s", step->action, step->thread, *step->thread ? " " : "",
            strcmp(step->action, "label") == 0 ? labels : arena_printf(&arena, "to %s", step->to),
            *step->why ? " (" : "", step->why, *step->why ? ")" : "");
        const char *file = step->path + strlen(job->call->session.maildir.root);
        printf("%s\n        %s\n", text_line(&arena, span_of(line)),
               paint(&arena, DIM, text_line(&arena, span_of(file + (*file == '/')))));
    }
    job->steps_printed++;
    arena_free(&arena);
}

static bool find_folder(struct job *job, const struct names *dirs, const char *argument)
{
    struct arena *arena = job->call->arena;
    const struct session *session = &job->call->session;
    struct span trimmed = span_of(argument);
    span_take_suffix(&trimmed, "/");
    const char *name = arena_string(arena, trimmed);
    const char *wanted = folder_dir(arena, session->config->layout, name);
    struct names names = {0};
    ARRAY_EACH (dir, dirs) {
        if (strcmp(*dir, *wanted ? wanted : session->maildir.inbox) == 0 ||
            strcmp(*dir, name) == 0 ||
            strcmp(path_join(arena, session->maildir.root, *dir), name) == 0) {
            names_add(arena, &job->options.dirs, *dir);
            return true;
        }
        names_add(arena, &names, session_folder(arena, session, *dir).name);
    }
    return complain("%s has no folder %s; did you mean %s?", session->maildir.root, name,
                    name_nearest(&names, name));
}

static int choose_folders(struct job *job)
{
    struct invocation *call = job->call;
    const struct maildir *maildir = &call->session.maildir;
    struct names dirs = {0};
    maildir_list_folders(call->arena, maildir, &dirs);
    if (dirs.count == 0) {
        complain("%s is not a Maildir with the layout \"%s\"; see --maildir and `layout`",
                 maildir->root, layout_names[maildir->layout]);
        return EX_NOINPUT;
    }
    ARRAY_EACH (dir, &dirs)
        job->has_mirrors |= maildir_is_mirrored(call->arena, maildir, *dir);
    ARRAY_EACH (argument, &call->arguments)
        if (!find_folder(job, &dirs, *argument))
            return EX_NOINPUT;
    return EX_OK;
}

static int choose_run(struct job *job)
{
    struct invocation *call = job->call;
    struct ledger *ledger = call->session.ledger;
    struct span number = span_of(call->arguments.count ? call->arguments.items[0] : "");
    if (call->option[OPT_REFILE] || call->option[OPT_NEW] || call->option[OPT_REBUILD] ||
        call->arguments.count > 1 ||
        (number.len && (!span_take_number(&number, &job->undo_run) || number.len)))
        return cli_usage_error(call, "--undo takes the number of a run, and nothing else");
    if (!call->arguments.count)
        job->undo_run = journal_last_undoable_run(ledger);
    if (job->undo_run > 0 && job->undo_run <= journal_last_run(ledger))
        return EX_OK;
    complain("there is no %ssweep to undo", call->arguments.count ? "such " : "");
    return EX_NOINPUT;
}

static bool perform(struct job *job, bool rehearse, struct summary *summary)
{
    struct session *session = &job->call->session;
    enum ledger_mode scratch = job->call->option[OPT_REBUILD] ? LEDGER_BLANK : LEDGER_SCRATCH;
    *summary = (struct summary){.run = job->undo_run};
    job->options.rehearse = rehearse;
    bool completed = session_open_ledger(session, rehearse ? scratch : LEDGER_WRITE) &&
                     (job->undo_run ? sweep_undo : sweep_run)(session, &job->options, summary);
    progress_erase();
    return completed;
}

static int refuse_unsynchronised(const char *folder)
{
    complain("mbsync does not synchronise %s, so it would delete mail that is moved there from "
             "the server",
             folder);
    complain("create that folder and sync it once (see mbsyncrc among the recipes), or set "
             "folded = \"\"; to fold mail in place");
    return EX_CONFIG;
}

static void print_summary(const struct job *job, struct summary *summary)
{
    struct arena *arena = job->call->arena;
    bool would = job->options.rehearse;
    const char *moves = counted(arena, (int64_t)summary->moves, "move");
    if (job->undo_run)
        printf("%s %s of run %" PRId64 "; %zu moved since and left alone.\n",
               would ? "Would reverse" : "Reversed", moves, job->undo_run, summary->skipped);
    else
        printf("Read %s: %s. %s %s, %zu %s.\n", counted(arena, (int64_t)summary->read, "message"),
               counted(arena, (int64_t)summary->notices, "notice"), would ? "Would make" : "Made",
               moves, summary->folded, would ? "to fold" : "folded");
    summary_print_folders(arena, summary);
    if (summary->run && !job->undo_run)
        printf("To reverse this: gitbox-filter sweep --undo %" PRId64 "\n", summary->run);
}

static int dry_run(struct job *job)
{
    bool json = job->call->option[OPT_JSON];
    struct summary summary;
    job->options.on_step = print_step;
    printf("%s", json ? "{\"plan\": [\n" : "");
    bool completed = perform(job, true, &summary);
    if (json) {
        printf("\n], \"summary\": ");
        print_json(summary_json(job->call->arena, &summary), "}\n");
    } else {
        print_summary(job, &summary);
    }
    return summary.unsynchronised ? refuse_unsynchronised(summary.unsynchronised)
                                  : summary_status(&summary, completed);
}

static bool user_agrees(const struct job *job, struct summary *summary)
{
    char answer[16] = "";
    if (!job->call->option[OPT_JSON])
        print_summary(job, summary);
    (void)fflush(stdout);
    (void)fprintf(stderr, "Make %s? [y/N] ",
                  counted(job->call->arena, (int64_t)summary->moves, "move"));
    return fgets(answer, sizeof answer, stdin) && (answer[0] == 'y' || answer[0] == 'Y');
}

/* Whether some move could take mail out of mbsync's sight. */
static bool could_unsync(const struct job *job)
{
    const struct session *session = &job->call->session;
    const struct folder *folded = &session->config->folded;
    return job->has_mirrors &&
           (job->options.refile ||
            (folded->name &&
             !maildir_is_mirrored(job->call->arena, &session->maildir, folded->dir)));
}

/* Tries the sweep on a scratch ledger, if there is reason to. `*go_on` says whether to make it. */
static int rehearse(struct job *job, bool *go_on)
{
    bool asks = !job->call->option[OPT_YES] && isatty(STDIN_FILENO);
    struct summary summary;
    *go_on = !asks && !could_unsync(job);
    if (*go_on)
        return EX_OK;
    if (!perform(job, true, &summary))
        return summary_status(&summary, false);
    if (summary.unsynchronised)
        return refuse_unsynchronised(summary.unsynchronised);
    *go_on = !asks || summary.moves == 0 || user_agrees(job, &summary);
    if (!*go_on)
        complain("nothing was changed");
    return EX_OK;
}

static bool set_ledger_aside(const struct job *job)
{
    struct arena *arena = job->call->arena;
    const char *path = job->call->session.ledger_path;
    if (!job->call->option[OPT_REBUILD] || !file_exists(path))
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
    struct summary summary;
    if (!set_ledger_aside(job))
        return EX_TEMPFAIL;
    bool completed = perform(job, false, &summary);
    if (job->call->option[OPT_JSON])
        print_json(summary_json(job->call->arena, &summary), "\n");
    else
        print_summary(job, &summary);
    return summary.unsynchronised ? refuse_unsynchronised(summary.unsynchronised)
                                  : summary_status(&summary, completed);
}

/* Two sweeps at once would each finish the other's planned moves. */
static int sweep_for_real(struct job *job)
{
    struct arena *arena = job->call->arena;
    const char *path = arena_printf(arena, "%s-sweep", job->call->session.ledger_path);
    int lock = file_make_directories(path_parent(arena, path)) ? lock_file(path) : -1;
    if (lock < 0) {
        if (errno == EWOULDBLOCK)
            complain("another sweep is running");
        else
            complain_errno("lock", path);
        return EX_TEMPFAIL;
    }
    int status = sweep_alone(job);
    close(lock);
    return status;
}

int run_sweep(struct invocation *call)
{
    struct job job = {call,
                      {.refile = call->option[OPT_REFILE], .only_new = call->option[OPT_NEW]}};
    job.options.context = &job;
    if (!cli_start(call))
        return EX_CONFIG;
    int status = !call->option[OPT_UNDO]                            ? choose_folders(&job)
                 : session_open_ledger(&call->session, LEDGER_READ) ? choose_run(&job)
                                                                    : EX_TEMPFAIL;
    if (status != EX_OK)
        return status;
    progress_catch_signals();
    if (call->option[OPT_DRY_RUN])
        return dry_run(&job);
    bool go_on;
    status = rehearse(&job, &go_on);
    return go_on ? sweep_for_real(&job) : status;
}
