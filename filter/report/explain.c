#include "report/explain.h"

#include "report/report.h"

struct span explain_own_text(struct arena *arena, const struct notice *notice)
{
    return notice_public_text(arena, notice, notice->text.len);
}

const char *explain_folder_of(struct arena *arena, const struct plan *plan, const struct copy *copy)
{
    return folder_host(arena, &plan->policy->config->spelling, copy->filing.place.folder);
}

struct chooser explain_chooser(const struct plan *plan)
{
    const struct outcome *outcome = &plan->outcome;
    if (plan_step(plan)->after.folded && plan->policy->config->folded)
        return (struct chooser){.setting = "folded"};
    return (struct chooser){outcome->folder_rule,
                            outcome->folder.name && !outcome->folder_rule ? "folder" : NULL};
}

struct copies explain_retirements(struct arena *arena, const struct plan *plan)
{
    struct copies copies = {0};
    ARRAY_EACH (displacement, &plan->judgement.displaced)
        if (!plan->wanted.wish && !displacement->copy->filing.folded)
            *ARRAY_PUSH(arena, &copies) = *displacement->copy;
    return copies;
}

static void explain_notice(struct session *session, struct spool *message,
                           const struct notice *notice, bool json)
{
    session_open_ledger(session, LEDGER_READ);
    const struct foresight *foresight = receive_foresee(session, message, notice);
    const struct explanation explanation = {&foresight->plan, foresight->cover};
    (json ? explain_as_json : explain_as_text)(session->arena, &explanation);
}

void report_explanation(struct session *session, struct spool *message, bool json)
{
    struct recognition found = session_recognise(session->arena, session, message, time(NULL));
    if (found.notice)
        explain_notice(session, message, found.notice, json);
    else if (json)
        print_json(json_pack("{sn ss}", "notice", "reason", found.why_not), "\n");
    else
        printf("This is ordinary mail: %s.\nIt gets no headers and meets no rules.\n",
               found.why_not);
}
