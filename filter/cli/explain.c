#include "cli/explain.h"

struct span explain_own_text(struct arena *arena, const struct notice *notice)
{
    return span_head(notice_public_text(arena, notice), notice->text.len);
}

/* The second file of a message that came twice is not the ledger's copy, and says so itself. */
static enum occasion occasion_of(struct arena *arena, struct spool *message,
                                 const struct notice *notice)
{
    struct mail mail = mail_split(buf_span(&message->head));
    struct span copy = mail_field(&mail, "X-GitBox-Copy");
    return copy.len && !span_is(copy, copy_name(arena, notice->id)) ? OCCASION_ARRIVAL
                                                                    : OCCASION_REVIEW;
}

static void explain_notice(struct invocation *call, struct spool *message,
                           const struct notice *notice)
{
    struct arena *arena = call->arena;
    struct session *session = &call->session;
    session_open_ledger(session, LEDGER_READ);
    struct plan plan = pipeline_judge(arena, session, notice, occasion_of(arena, message, notice));
    pipeline_apply_rules(arena, session, &plan, DEFAULT_FOLDER);

    const struct copy *seen = plan.recall.seen;
    const struct explanation explanation = {
        .plan = &plan,
        .folder_is_default = !plan.outcome.folder_by_rule && !session->config->folder &&
                             !session_is_folded_dir(session, plan.folder.dir),
        .earlier = plan.judgement.earlier,
        .cover = seen && seen->cover ? ledger_copy(session->ledger, arena, seen->cover) : NULL,
    };
    (call->option[OPT_JSON] ? explain_as_json : explain_as_text)(arena, &explanation);
}

static void explain_ordinary(const struct invocation *call, const char *why)
{
    if (call->option[OPT_JSON])
        print_json(json_pack("{sn ss}", "notice", "reason", why), "\n");
    else
        printf("This is ordinary mail: %s.\nIt gets no headers and meets no rules.\n", why);
}

int run_explain(struct invocation *call)
{
    if (!cli_start(call))
        return EX_CONFIG;
    struct spool message = spool_new(call->arena);
    int status =
        cli_read_message(call, call->arguments.count ? call->arguments.items[0] : "-", &message);
    if (status == EX_OK) {
        struct recognition found =
            pipeline_recognise(call->arena, &call->session, &message, time(NULL));
        if (found.notice)
            explain_notice(call, &message, found.notice);
        else
            explain_ordinary(call, found.why_not);
    }
    spool_close(&message);
    return status;
}
