#include "explain.h"

#include "gitbox/report.h"
#include "gitbox/work/receive.h"

const char *explain_folder_of(struct arena *arena, const struct plan *plan, const struct copy *copy)
{
    return folder_host(arena, &plan->policy->config->spelling, copy->filing.place.folder);
}

static struct explanation explanation_of(struct arena *arena, const struct foresight *foresight)
{
    const struct plan *plan = &foresight->plan;
    const struct step *step = plan_step(plan);
    struct explanation explanation = {
        .plan = plan,
        .cover = foresight->cover,
        .text = notice_public_text(arena, plan->notice, plan->notice->text.len),
        .folder = plan_folder(arena, plan).name,
        .folded = step->after.folded,
        .flags = labels_imap_names(arena, &(struct labels){step->change.add.flags}),
        .tags = plan_tags(arena, plan),
    };
    if (explanation.folded && plan->policy->config->folded)
        explanation.folder_setting = "folded";
    else if (plan->outcome.folder_rule)
        explanation.folder_rule = plan->outcome.folder_rule;
    else if (plan->outcome.folder.name)
        explanation.folder_setting = "folder";
    ARRAY_EACH (displacement, &plan->judgement.displaced)
        if (!plan->wanted.wish && !displacement->copy->filing.folded)
            *ARRAY_PUSH(arena, &explanation.retired) = *displacement->copy;
    return explanation;
}

void report_explanation(struct session *session, struct spool *message, bool json)
{
    struct arena *arena = session->arena;
    struct recognition found = session_recognise(arena, session, message, time(NULL));
    if (found.notice) {
        session_open_ledger(session, LEDGER_READ);
        struct explanation explanation =
            explanation_of(arena, receive_foresee(session, message, found.notice));
        (json ? explain_as_json : explain_as_text)(arena, &explanation);
    } else if (json) {
        print_json(JSON_OBJECT({"notice", json_null()}, {"reason", json_text(found.why_not)}),
                   "\n");
    } else {
        printf("This is ordinary mail: %s.\nIt gets no headers and meets no rules.\n",
               found.why_not);
    }
}
