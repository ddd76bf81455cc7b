#include "explain.h"

#include "gitbox/report.h"

#include "gitbox/work/session.h"

const char *explain_folder_of(struct arena *arena, const struct plan *plan, const struct copy *copy)
{
    return folder_host(arena, &plan->policy->config->spelling, copy->filing.place.folder);
}

static struct explanation explanation_of(struct arena *arena, const struct forecast *forecast)
{
    const struct plan *plan = &forecast->plan;
    const struct step *step = plan_step(plan);
    struct explanation explanation = {
        .plan = plan,
        .cover = forecast->cover,
        .retired = forecast->retired,
        .text = notice_public_text(arena, plan->notice, plan->notice->text.len),
        .folder = plan_folder(arena, plan).name,
        .folded = step->after.folded,
        .flags = labels_imap_names(
            arena, &(struct labels){.flags = step->change.add.flags | forecast->inherited}),
        .tags = plan_tags(arena, plan),
    };
    if (explanation.folded && plan->policy->config->folded)
        explanation.folder_setting = "folded";
    else if (plan->outcome.folder_rule)
        explanation.folder_rule = plan->outcome.folder_rule;
    else if (plan->outcome.folder.name)
        explanation.folder_setting = "folder";
    return explanation;
}

void report_explanation(struct session *session, struct spool *message, bool json)
{
    struct arena *arena = session->arena;
    const struct forecast *forecast = forecast_make(session, message);
    const char *why = forecast->why_ordinary;
    if (!why) {
        struct explanation explanation = explanation_of(arena, forecast);
        if (json)
            explain_as_json(arena, &explanation);
        else
            explain_as_text(arena, &explanation);
    } else if (json) {
        print_json(JSON_OBJECT({"notice", json_null()}, {"reason", json_text(why)},
                               {"doubt", json_text(doubt_names[forecast->doubt])},
                               {"forwarder", json_text(forecast->forwarder)}),
                   "\n");
    } else if (forecast->doubt) {
        print_wrapped(
            printable(arena, arena_printf(arena, "This notice is not believed: %s.", why)), 0);
        printf("It is ordinary mail, and meets no rules.\n");
    } else {
        printf("This is ordinary mail: %s.\nIt gets no headers and meets no rules.\n", why);
    }
}
