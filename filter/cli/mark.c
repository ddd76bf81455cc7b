/* mute, unmute, follow and unfollow. */
#include "cli/cli.h"

#include <string.h>

static int mark_thread(struct invocation *call, enum mark mark, bool removes,
                       const struct link *link)
{
    struct arena *arena = call->arena;
    const struct config *config = call->session.config;
    const char *state = mark == MARK_MUTE ? "muted" : "followed";
    const char *thread = config_thread_name(arena, config, &link->key);

    struct marks marks = marks_load(arena, config);
    if (removes && marks_find(&marks, config, &link->key) != mark) {
        printf("%s was not %s.\n", thread, state);
        return EX_OK;
    }
    struct marked_thread line = {removes ? MARK_NONE : mark, link->key};
    if (!marks_store(arena, config, &line))
        return EX_CANTCREAT;
    printf("%s is %s %s.\n", thread, removes ? "no longer" : "now", state);
    return EX_OK;
}

static int list_marked(struct invocation *call, enum mark mark)
{
    if (call->arguments.count)
        return cli_usage_error(call, "--list takes no thread");
    int status = cli_start_with_ledger(call, LEDGER_READ);
    if (status != EX_OK)
        return status;
    report_threads(&call->session, &(struct thread_choice){.mark = mark}, call->option[OPT_JSON]);
    return ledger_ok(call->session.ledger) ? EX_OK : EX_TEMPFAIL;
}

/* A name that was typed may be mistyped. It is marked all the same: its mail may be yet to come. */
static void warn_of_unknown(struct invocation *call, const struct target *targets)
{
    struct session *session = &call->session;
    ARRAY_EACH (argument, &call->arguments)
        if (strcmp(*argument, "-") != 0 &&
            (session->ledger || session_open_ledger(session, LEDGER_READ)))
            report_unknown_thread(session, &targets[argument - call->arguments.items].link.key);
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
    if (call->arguments.count == 0)
        names_add(call->arena, &call->arguments, "-");
    ARRAY_OF(struct target) targets = {0};
    int status = EX_OK;
    ARRAY_EACH (argument, &call->arguments)
        if (status == EX_OK)
            status = cli_read_target(call, *argument, ARRAY_PUSH(call->arena, &targets));
    ARRAY_EACH (target, &targets)
        if (status == EX_OK)
            status = mark_thread(call, mark, removes, &target->link);
    if (status == EX_OK && !removes)
        warn_of_unknown(call, targets.items);
    return status;
}
