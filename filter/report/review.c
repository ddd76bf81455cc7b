#include "gitbox/report/review.h"

static struct names printable_names(struct arena *arena, const struct names *people)
{
    struct names names = {0};
    ARRAY_EACH (person, people)
        names_add(arena, &names, printable_name(arena, *person));
    return names;
}

struct review_facts review_facts_of(struct arena *arena, const struct thread *thread,
                                    const struct review *review)
{
    const struct act *opening = timeline_opening(timeline_of(thread));
    return (struct review_facts){
        .approved_by = printable_names(arena, &review->approved_by),
        .blocked_by = printable_names(arena, &review->blocked_by),
        .checks = review->checks,
        .is_draft = review->is_draft,
        .is_ready = review->is_ready,
        .opened = opening ? opening->date : 0,
        .finished = state_is_finished(thread->state) ? thread->state_date : 0,
    };
}

static void add_people(struct arena *arena, struct names *words, char sign,
                       const struct names *people)
{
    enum { MAX_NAMED = 2 };
    if (people->count > MAX_NAMED)
        names_add(arena, words, arena_printf(arena, "%c%zu", sign, people->count));
    else
        ARRAY_EACH (person, people)
            names_add(arena, words, arena_printf(arena, "%c%s", sign, *person));
}

const char *review_in_brief(struct arena *arena, const struct review_facts *facts)
{
    struct names words = {0};
    if (facts->finished)
        return "";
    if (facts->is_ready || facts->checks == CHECKS_FAILING)
        names_add(arena, &words, facts->is_ready ? "ready" : "failing");
    add_people(arena, &words, '-', &facts->blocked_by);
    add_people(arena, &words, '+', &facts->approved_by);
    return names_join(arena, &words, " ");
}

json_t *review_add_json(json_t *object, const struct review_facts *facts)
{
    const struct field fields[] = {
        {.name = "approved_by", .value = json_names(&facts->approved_by)},
        {.name = "blocked_by", .value = json_names(&facts->blocked_by)},
        {.name = "checks", .value = json_text(facts->checks ? checks_names[facts->checks] : NULL)},
        {.name = "draft", .value = json_boolean(facts->is_draft)},
        {.name = "ready", .value = json_boolean(facts->is_ready)},
        {.name = "opened", .value = json_time(facts->opened)},
        {.name = "finished", .value = json_time(facts->finished)},
        {0},
    };
    if (json_object_update_new(object, json_fields(fields)) != 0)
        out_of_memory();
    return object;
}
