/* mute, unmute, follow and unfollow. */
#include "cli.h"

#include <string.h>
#include <unistd.h>

#include "gitbox/base/file.h"

static int mark_thread(struct invocation *call, enum mark mark, bool removes,
                       const struct thread_key *key)
{
    struct arena *arena = call->arena;
    const struct config *config = call->config;
    const char *state = mark == MARK_MUTE ? "muted" : "followed";
    const char *thread = thread_name(arena, key);

    struct marks marks = marks_load(arena, config);
    bool is_idle = removes && marks_find(&marks, config, key) != mark;
    struct marked_thread line = {.key = *key, .mark = removes ? MARK_NONE : mark};
    if (!is_idle && !marks_store(arena, config, &line))
        return EX_CANTCREAT;
    if (removes && mark == MARK_MUTE && marking_is_muted_by_folder(call->session, key))
        printf("%s stays muted while a mail of it lies in %s.\n", thread, config->mute_folder);
    else
        printf("%s %s %s.\n", thread,
               is_idle   ? "was not"
               : removes ? "is no longer"
                         : "is now",
               state);
    return EX_OK;
}

/* For the commands that must know what is muted. Returns a status. */
static int look_in_mute_folder(struct invocation *call)
{
    int status = call->config->mute_folder ? cli_use_mailbox(call) : EX_OK;
    if (status == EX_OK && session_read_ledger(call->session))
        marking_read(call->session);
    return status;
}

static int list_marked(struct invocation *call, enum mark mark)
{
    if (call->arguments.count)
        return cli_usage_error(call, "--list takes no thread");
    int status = cli_start_on_ledger(call);
    if (status != EX_OK || (mark == MARK_MUTE && (status = look_in_mute_folder(call)) != EX_OK))
        return status;
    report_threads(call->session, &(struct thread_choice){.mark = mark}, call->option[OPT_JSON]);
    return cli_ledger_status(call);
}

/* A name that was typed may be mistyped. It is marked all the same: its mail may be yet to come. */
static void warn_of_unknown(struct invocation *call, const struct target *targets)
{
    ARRAY_EACH (argument, &call->arguments)
        if (strcmp(*argument, "-") != 0 && session_read_ledger(call->session))
            report_unknown_thread(call->session,
                                  &targets[argument - call->arguments.items].link.key);
}

/* Under `refile`, a mark reaches the thread's earlier mail: at once if the mailbox can be had, and
 * otherwise with the next that comes. */
static void refile(struct invocation *call)
{
    if (!call->config->refile || !file_exists(call->ledger_path))
        return;
    int lock = sweep_lock(call->session, true);
    if (lock < 0)
        return;
    if (cli_reach_mailbox(call) && session_open_ledger(call->session, LEDGER_WRITE) &&
        !marking_refile(call->session))
        complain("not all mail was refiled; `gitbox-filter sweep --refile` will do the rest");
    close(lock);
}

/* Only the mail tells which thread such a number means. */
static bool has_bare_number(const struct names *arguments)
{
    ARRAY_EACH (argument, arguments)
        if (!(*argument)[strspn(*argument, "#0123456789")])
            return true;
    return false;
}

int run_mark(struct invocation *call)
{
    struct span verb = span_of(call->command->name);
    bool removes = span_take(&verb, "un");
    enum mark mark = (enum mark)name_index(mark_names, verb.data);
    if (call->option[OPT_LIST])
        return list_marked(call, mark);
    if (call->option[OPT_JSON])
        return cli_usage_error(call, "--json goes with --list");
    if (!cli_start(call))
        return EX_CONFIG;
    struct targets targets = {0};
    bool learns = has_bare_number(&call->arguments);
    int status = call->config->refile || learns ? cli_use_mailbox(call) : EX_OK;
    if (status == EX_OK && learns)
        cli_catch_up_if_own(call);
    if (status == EX_OK && removes && mark == MARK_MUTE)
        status = look_in_mute_folder(call);
    if (status == EX_OK)
        status = cli_read_targets(call, &targets);
    ARRAY_EACH (target, &targets)
        if (status == EX_OK)
            status = mark_thread(call, mark, removes, &target->link.key);
    if (status == EX_OK && !removes)
        warn_of_unknown(call, targets.items);
    if (status == EX_OK)
        refile(call);
    return status;
}
