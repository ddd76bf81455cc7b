#include "cli.h"

#include <inttypes.h>
#include <unistd.h>

#include "gitbox/base/file.h"
#include "gitbox/base/progress.h"

struct sweeping {
    struct invocation *call;
    struct sweep_options options;
    enum summary_kind kind;
};

static bool is_cut_off(struct invocation *call)
{
    return session_trouble(call->session).lost;
}

static int reach_mailbox(struct invocation *call)
{
    if (session_connect(call->session))
        return EX_OK;
    return progress_interrupted() ? EX_TEMPFAIL : cli_server_status(call);
}

int cli_list_folders(struct invocation *call, struct names *folders)
{
    struct session *session = call->session;
    int status = reach_mailbox(call);
    if (status != EX_OK)
        return status;
    *folders = sweep_folders(session, call->arena);
    if (folders->count == 0 && session_is_on_server(session))
        return cli_server_status(call);
    if (folders->count == 0) {
        complain("%s is not a Maildir with the layout \"%s\"; see --maildir and `layout`",
                 session_mailbox(session), layout_names[call->config->spelling.layout]);
        complain("for mbox files there is `import`, and for a server the setting `imap`");
        return EX_NOINPUT;
    }
    return EX_OK;
}

/* A slip here would let mail in the trash stand for other mail. */
static void check_trash(struct invocation *call, const struct names *folders)
{
    ARRAY_EACH (trash, &call->config->trash) {
        bool exists = false;
        ARRAY_EACH (folder, folders)
            exists = exists || folder_is_within(*folder, *trash);
        if (!exists)
            complain("`trash` names %s, which is no folder here; did you mean %s?", *trash,
                     name_nearest(folders, *trash));
    }
}

static bool puts_mail_away(const struct invocation *call, const char *folder)
{
    return role_discards(folder_role(&call->config->trash, folder)) ||
           config_is_folded(call->arena, call->config, folder);
}

static int choose_folders(struct sweeping *sweeping)
{
    struct invocation *call = sweeping->call;
    struct session *session = call->session;
    struct names folders;
    int status = cli_list_folders(call, &folders);
    if (status != EX_OK)
        return status;
    check_trash(call, &folders);
    for (size_t i = 0; i < call->arguments.count && !sweeping->options.undo; i++) {
        const char *name =
            sweep_find_folder(session, call->arena, &folders, call->arguments.items[i]);
        if (!name && folder_role(&call->config->trash, call->arguments.items[i]) == ROLE_ALL) {
            complain("%s shows the mail of other folders; sweep those", call->arguments.items[i]);
            return EX_NOINPUT;
        }
        if (!name) {
            complain("%s has no folder %s; did you mean %s?", session_mailbox(session),
                     call->arguments.items[i], name_nearest(&folders, call->arguments.items[i]));
            return EX_NOINPUT;
        }
        if (sweeping->options.restore && puts_mail_away(call, name))
            return cli_usage_error(call, "mail in %s would be out of sight; name another folder",
                                   name);
        if (sweeping->options.restore)
            sweeping->options.restore = name;
        else
            names_add(call->arena, &sweeping->options.folders, name);
    }
    return EX_OK;
}

static void print_undo_command(const struct invocation *call, const char *purpose, int64_t run)
{
    printf("To %s: gitbox-filter sweep --undo %" PRId64 "%s\n", purpose, run, cli_places(call));
}

static bool perform(struct sweeping *sweeping, bool is_dry_run, struct summary *summary)
{
    struct session *session = sweeping->call->session;
    enum ledger_mode scratch = sweeping->options.rebuilds ? LEDGER_BLANK : LEDGER_SCRATCH;
    *summary = (struct summary){.arena = sweeping->call->arena};
    sweeping->options.is_dry_run = is_dry_run;
    bool completed = session_open_ledger(session, is_dry_run ? scratch : LEDGER_WRITE) &&
                     sweep_run(session, &sweeping->options, summary);
    progress_erase();
    return completed;
}

static int dry_run(struct sweeping *sweeping)
{
    struct summary summary;
    struct preview *preview =
        preview_begin(sweeping->call->session, sweeping->call->option[OPT_JSON]);
    sweeping->options.on_step = preview_add;
    sweeping->options.context = preview;
    bool completed = perform(sweeping, true, &summary);
    /* Half a plan would mislead, but JSON that has been begun must be ended. */
    if (!is_cut_off(sweeping->call) || sweeping->call->option[OPT_JSON])
        preview_end(preview, &summary, sweeping->kind);
    return cli_summary_status(sweeping->call, &summary, completed);
}

static bool user_agrees(const struct sweeping *sweeping, const struct summary *summary)
{
    char answer[16] = "";
    if (!sweeping->call->option[OPT_JSON])
        report_summary(summary, sweeping->kind, true, false);
    (void)fflush(stdout);
    /* The answer may take longer than a server or a router keeps a silent connection. */
    session_disconnect(sweeping->call->session);
    (void)fprintf(stderr, "Make %s? [y/N] ", summary_changes(summary));
    return fgets(answer, sizeof answer, stdin) && (answer[0] == 'y' || answer[0] == 'Y');
}

/* On a terminal, tries the sweep on a scratch ledger, and asks whether to `*go_on`. */
static int ask_first(struct sweeping *sweeping, bool *go_on)
{
    struct summary summary;
    *go_on = sweeping->call->option[OPT_YES] || !isatty(STDIN_FILENO);
    if (*go_on)
        return EX_OK;
    bool completed = perform(sweeping, true, &summary);
    if (!completed || is_cut_off(sweeping->call))
        return cli_summary_status(sweeping->call, &summary, completed);
    *go_on = summary.changes == 0 || user_agrees(sweeping, &summary);
    if (!*go_on)
        complain("nothing was changed");
    return EX_OK;
}

static bool set_ledger_aside(const struct sweeping *sweeping)
{
    struct arena *arena = sweeping->call->arena;
    const char *path = sweeping->call->ledger_path;
    if (!sweeping->options.rebuilds || !file_exists(path))
        return true;
    const char *aside;
    int number = 0;
    do
        aside = arena_printf(arena, "%s.old%d", path, ++number);
    while (file_exists(aside));
    if (!ledger_set_aside(path, aside))
        return false;
    complain("the old ledger is kept as %s", aside);
    return true;
}

static int sweep_alone(struct sweeping *sweeping)
{
    const struct invocation *call = sweeping->call;
    struct summary summary;
    if (!set_ledger_aside(sweeping))
        return EX_TEMPFAIL;
    bool completed = perform(sweeping, false, &summary);
    const char *other = claim_other_filer(call->session);
    if (other)
        complain(
            "%s is filing this account's mail, so nothing was changed; stop it there, or if it "
            "is off, try again in 5 minutes",
            other);
    claim_release(call->session);
    /* Only tidying is done by the other computer instead. */
    if (other && sweeping->kind != SUMMARY_SWEEP)
        return EX_TEMPFAIL;
    if (!(other || is_cut_off(sweeping->call)) || summary.changes || call->option[OPT_JSON])
        report_summary(&summary, sweeping->kind, false, call->option[OPT_JSON]);
    if (!call->option[OPT_JSON] && sweeping->options.undo && summary.skipped)
        print_undo_command(call, "try those again", summary.run);
    if (!call->option[OPT_JSON] && !sweeping->options.undo && summary.changes)
        print_undo_command(call, "reverse this", summary.run);
    return cli_summary_status(sweeping->call, &summary, completed);
}

static int sweep_for_real(struct sweeping *sweeping)
{
    int status = reach_mailbox(sweeping->call);
    if (status != EX_OK)
        return status;
    int lock = sweep_lock(sweeping->call->session, false);
    if (lock < 0)
        return EX_TEMPFAIL;
    status = sweep_alone(sweeping);
    close(lock);
    return status;
}

int run_sweep(struct invocation *call)
{
    struct sweeping sweeping = {.call = call,
                                .options = {.refile = call->option[OPT_REFILE],
                                            .only_new = call->option[OPT_NEW],
                                            .rebuilds = call->option[OPT_REBUILD],
                                            .restore = call->option[OPT_RESTORE] ? "INBOX" : NULL},
                                .kind = call->option[OPT_UNDO] ? SUMMARY_UNDO : SUMMARY_SWEEP};
    if (sweeping.options.restore) {
        sweeping.kind = SUMMARY_RESTORE;
        if (call->option[OPT_REFILE] || call->option[OPT_NEW] || call->option[OPT_REBUILD] ||
            call->option[OPT_UNDO] || call->arguments.count > 1)
            return cli_usage_error(call, "--restore takes one folder at most, and no other mode");
    }
    int status = cli_configure(call) ? cli_use_mailbox(call) : EX_CONFIG;
    if (status == EX_OK && call->option[OPT_UNDO])
        status = cli_choose_run(call, &sweeping.options.undo);
    if (status != EX_OK || (status = choose_folders(&sweeping)) != EX_OK)
        return status;
    progress_catch_signals();
    if (call->option[OPT_DRY_RUN])
        return dry_run(&sweeping);
    bool go_on;
    status = ask_first(&sweeping, &go_on);
    return go_on ? sweep_for_real(&sweeping) : status;
}
