#include "explain.h"

#include "gitbox/rules/review.h"

static json_t *notice_json(struct arena *arena, const struct plan *plan, struct span text)
{
    const struct notice *notice = plan->notice;
    struct stated_vote stated =
        review_stated_vote(plan->policy->config, &plan->recall.thread, notice);
    const struct field fields[] = {
        {"source", json_text(source_names[notice->source])},
        {"thread", json_text(plan->thread_name)},
        {"type", json_text(type_names[notice->type])},
        {"event", json_text(event_names[notice->event])},
        {"actor", json_person(notice->actor)},
        {"comment", json_text(notice->comment)},
        {"title", json_text(notice->title)},
        {"list", json_text(notice->list)},
        {"date", json_time(notice->date)},
        {"message_id", json_text(notice->message_id)},
        {"reason", json_text(notice->reason)},
        {"labels", json_names(&notice->labels)},
        {"paths", json_names(&notice->paths)},
        {"mentions", json_names(&notice->mentions)},
        {"text", json_string(printable_block(arena, text))},
        {"vote", json_text(vote_names[stated.vote])},
        {"vote_words", json_text(stated.words)},
        {"extras", json_count(notice->extras.count)},
        {NULL},
    };
    return json_fields(fields);
}

static json_t *thread_json(const struct plan *plan)
{
    return JSON_OBJECT({"author", json_person(plan->recall.thread.author)},
                       {"state", json_text(state_names[plan->recall.thread.state])},
                       {"mark", json_text(mark_names[plan->mark])});
}

static json_t *copy_json(struct arena *arena, const struct plan *plan, const struct copy *copy)
{
    if (!copy)
        return json_null();
    const struct field fields[] = {
        {"copy", json_text(copy_name(arena, copy->id))},
        {"message_id", json_text(copy->message_id)},
        {"date", json_time(copy->date)},
        {"verdict", json_text(verdict_names[copy->verdict])},
        {"standing", json_text(cause_names[copy->standing])},
        {"cover", json_text(copy->cover ? copy_name(arena, copy->cover) : NULL)},
        {"folded", json_text(cause_names[copy->filing.folded])},
        {"folder", json_text(explain_folder_of(arena, plan, copy))},
        {"rules", json_text(copy->rules)},
        {NULL},
    };
    return json_fields(fields);
}

/* Its cover is given as the last of the chain. */
static json_t *delivered_json(struct arena *arena, const struct explanation *explanation)
{
    const struct plan *plan = explanation->plan;
    if (!plan->recall.seen)
        return json_null();
    struct copy seen = *plan->recall.seen;
    seen.cover = explanation->cover ? explanation->cover->id : 0;
    return copy_json(arena, plan, &seen);
}

static json_t *rules_json(const struct outcome *outcome)
{
    json_t *rules = json_array();
    ARRAY_EACH (trial, &outcome->trials)
        json_append(rules, JSON_OBJECT({"name", json_text(trial->rule)},
                                       {"result", json_text(trial_names[trial->result])},
                                       {"condition", json_text(trial->condition)},
                                       {"folder_lost", json_boolean(trial->folder_lost)}));
    return rules;
}

static json_t *outcome_json(struct arena *arena, const struct explanation *explanation)
{
    json_t *retires = json_array();
    ARRAY_EACH (copy, &explanation->retired)
        json_append(retires, copy_json(arena, explanation->plan, copy));
    const struct field fields[] = {
        {"folder", json_text(explanation->folder)},
        {"folder_is_default",
         json_boolean(!explanation->folder_rule && !explanation->folder_setting)},
        {"folder_rule", json_text(explanation->folder_rule)},
        {"folder_setting", json_text(explanation->folder_setting)},
        {"folded", json_text(cause_names[explanation->folded])},
        {"flags", json_names(&explanation->flags)},
        {"tags", json_names(&explanation->tags)},
        {"retires", retires},
        {NULL},
    };
    return json_fields(fields);
}

void explain_as_json(struct arena *arena, const struct explanation *explanation)
{
    const struct plan *plan = explanation->plan;
    const struct field fields[] = {
        {"notice", notice_json(arena, plan, explanation->text)},
        {"thread", thread_json(plan)},
        {"verdict", json_text(verdict_names[plan->judgement.verdict])},
        {"reason", json_text(ground_explain(plan->judgement.ground))},
        {"revision", plan->copy.revision ? json_integer(plan->copy.revision) : json_null()},
        {"earlier", copy_json(arena, plan, plan->judgement.earlier)},
        {"rules", rules_json(&plan->outcome)},
        {"outcome", outcome_json(arena, explanation)},
        {"delivered", delivered_json(arena, explanation)},
        {NULL},
    };
    print_json(json_fields(fields), "\n");
}
