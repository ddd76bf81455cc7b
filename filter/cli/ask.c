/* The commands that only answer a question. */
#include "cli.h"

int run_explain(struct invocation *call)
{
    /* It stays off the network, and so takes the ledger's word for what is on a server. */
    if (cli_is_for_server(call))
        session_use_store(call->session, NULL);
    struct spool message = spool_new(call->arena);
    int status =
        cli_read_message(call, call->arguments.count ? call->arguments.items[0] : "-", &message);
    if (status == EX_OK)
        report_explanation(call->session, &message, call->option[OPT_JSON]);
    spool_close(&message);
    return status;
}

int run_history(struct invocation *call)
{
    struct targets targets = {0};
    int status = cli_read_targets(call, &targets);
    if (status != EX_OK)
        return status;
    const struct target *target = targets.items;
    if (session_read_ledger(call->session) &&
        report_history(call->session, &target->link, target->post, call->option[OPT_JSON]))
        return EX_OK;
    if (!session_read_ledger(call->session))
        return EX_TEMPFAIL;
    complain("the ledger has no text of %s %s", thread_name(call->arena, &target->link.key),
             *target->post ? target->post : "for a notice without a comment id");
    return EX_NOINPUT;
}

/* False after errors, which it reports. */
static bool read_where(struct invocation *call, enum option_id id, const struct where **where)
{
    if (!call->option[id])
        return true;
    *where = where_parse(call->arena, call->config, id == OPT_WHERE ? "--where" : "--unless",
                         call->option[id]);
    ARRAY_EACH (error, &(*where)->config.errors)
        complain("%s", *error);
    return (*where)->config.errors.count == 0;
}

static int list_threads(struct invocation *call, const struct thread_choice *choice)
{
    if (!session_read_ledger(call->session))
        return EX_TEMPFAIL;
    if (choice->needs & NEEDS_MARKS)
        marking_read(call->session);
    report_threads(call->session, choice, call->option[OPT_JSON]);
    return cli_ledger_status(call);
}

int run_threads(struct invocation *call)
{
    const char *wanted = call->option[OPT_IS];
    int state = wanted ? name_index(state_names, wanted) : STATE_UNKNOWN;
    if (wanted && state <= STATE_UNKNOWN)
        return cli_usage_error(call, "--is takes open, merged or closed");
    struct thread_choice choice = {.since = call->when,
                                   .repo = call->option[OPT_REPO],
                                   .only_mine = call->option[OPT_MINE],
                                   .state = (enum state)state};
    if (!read_where(call, OPT_WHERE, &choice.where) ||
        !read_where(call, OPT_UNLESS, &choice.unless))
        return EX_USAGE;
    choice.needs = (choice.where ? choice.where->config.needs : 0) |
                   (choice.unless ? choice.unless->config.needs : 0);
    int status = choice.where || choice.unless ? cli_use_mailbox(call) : EX_OK;
    if (status != EX_OK)
        return status;
    cli_catch_up_if_own(call);
    if (output_is_terminal() || choice.where)
        cli_warn_of_no_mail(call);
    if (choice.only_mine && call->config->me.count == 0)
        complain("the configuration does not set `me`, so few threads can be yours");
    return list_threads(call, &choice);
}

int cli_list_done(struct invocation *call)
{
    if (!call->option[OPT_LIST])
        return cli_usage_error(call, "--json goes with --list");
    if (call->arguments.count || call->option[OPT_UNDO])
        return cli_usage_error(call, "--list takes no thread, and no --undo");
    return list_threads(call, &(struct thread_choice){.only_done = true, .needs = NEEDS_MARKS});
}

int run_search(struct invocation *call)
{
    if (!call->arguments.count || !*call->arguments.items[0])
        return cli_usage_error(call, "give a pattern to search for");
    const char *source = call->arguments.items[0], *problem;
    const struct search search = {.pattern = pattern_compile_search(call->arena, source, &problem),
                                  .since = call->when,
                                  .repo = call->option[OPT_REPO]};
    if (!search.pattern)
        return cli_usage_error(call, "\"%s\" is not a pattern: %s", source, problem);
    cli_catch_up_if_own(call);
    cli_warn_of_no_mail(call);
    if (!session_read_ledger(call->session))
        return EX_TEMPFAIL;
    report_search(call->session, &search, call->option[OPT_JSON]);
    return cli_ledger_status(call);
}

int run_stats(struct invocation *call)
{
    report_stats(call->session, call->when, call->option[OPT_JSON]);
    return cli_ledger_status(call);
}

int run_tags(struct invocation *call)
{
    report_tags(call->session, call->when, call->option[OPT_JSON]);
    return cli_ledger_status(call);
}
