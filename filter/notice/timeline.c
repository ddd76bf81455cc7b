#include "gitbox/notice/timeline.h"

#include "gitbox/base/digest.h"

static uint64_t identity_of(const struct act *act)
{
    bool is_of_post = *act->post && act->kind != ACT_ATTENTION;
    uint64_t post = digest_add((is_of_post ? 0 : act->copy) + act->kind, span_of(act->post));
    return person_digest(person_digest(post, act->actor), act->whom);
}

const struct timeline *timeline_of(const struct thread *thread)
{
    static const struct timeline empty;
    return thread->timeline ? thread->timeline : &empty;
}

static bool is_post(const struct act *mail)
{
    return event_is_writing(mail->event) && (mail->event != EVENT_OPENED || *mail->post);
}

/* False if it is no act. */
static bool classify(struct act *act, const struct fact *fact)
{
    bool ends = act->event == EVENT_MERGED || act->event == EVENT_CLOSED;
    act->whom = "";
    if (!fact) {
        act->kind = is_post(act) ? ACT_POST : ends ? ACT_ENDING : ACT_OTHER;
        return true;
    }
    switch (fact->kind) {
    case FACT_MENTION:
        act->kind = ACT_MENTION;
        act->whom = fact->value;
        return is_post(act);
    case FACT_REVIEW_REQUEST:
        act->whom = fact->value;
        act->kind = *act->whom || event_can_request(act->event) ? ACT_REQUEST : ACT_PAST_REQUEST;
        return true;
    case FACT_ATTENTION:
        act->whom = fact->value;
        act->kind = ACT_ATTENTION;
        return true;
    default:
        return false;
    }
}

void timeline_add(struct timeline *timeline, const struct act *mail, const struct fact *fact)
{
    struct arena *arena = timeline->by_identity.arena = timeline->arena;
    struct act act = *mail;
    if (!classify(&act, fact))
        return;
    uint64_t identity = identity_of(&act);
    struct act *known = table_get(&timeline->by_identity, identity);
    if (known) {
        act.serial = act.serial < known->serial ? act.serial : known->serial;
        known->serial = act.serial;
        if (act.date >= known->date)
            return;
    } else {
        known = *ARRAY_PUSH(arena, &timeline->acts) = arena_alloc(arena, sizeof *known);
        table_set(&timeline->by_identity, identity, known);
    }
    *known = act;
    known->actor = arena_copy(arena, act.actor);
    known->post = arena_copy(arena, act.post);
    known->whom = arena_copy(arena, act.whom);
}

void timeline_add_notice(struct timeline *timeline, const struct notice *notice,
                         const struct thread *told)
{
    const struct act mail = {notice->id,    SERIAL_NEW,    notice->date, notice->source,
                             notice->event, notice->actor, notice->post};
    if (!notice->is_removal)
        timeline_add(timeline, &mail, NULL);
    ARRAY_EACH (fact, &told->facts)
        timeline_add(timeline, &mail, fact);
}

bool timeline_has(const struct timeline *timeline, const struct act *act)
{
    return table_get(&timeline->by_identity, identity_of(act));
}

bool act_is_after(const struct act *act, const struct act *other)
{
    if (!other || act->date != other->date)
        return !other || act->date > other->date;
    int64_t position = post_position(act->post), others = post_position(other->post);
    return position && others && position != others ? position > others
                                                    : act->serial > other->serial;
}

static bool has_ended_before(const struct timeline *timeline, time_t date)
{
    ARRAY_EACH (act, &timeline->acts)
        if ((*act)->kind == ACT_ENDING && (*act)->date < date)
            return true;
    return false;
}

/* A robot's comment can overtake the mail of the opening, though not by much. */
static bool was_under_way(const struct timeline *timeline, time_t date)
{
    enum { OVERTAKING_SECONDS = 3600 };
    ARRAY_EACH (act, &timeline->acts)
        if ((*act)->date && (*act)->date < date - OVERTAKING_SECONDS)
            return true;
    return has_ended_before(timeline, date);
}

const struct act *timeline_opening(const struct timeline *timeline)
{
    const struct act *first = NULL;
    ARRAY_EACH (act, &timeline->acts)
        if ((*act)->kind == ACT_POST && (*act)->event == EVENT_OPENED &&
            (!first || act_is_after(first, *act)))
            first = *act;
    return first && !was_under_way(timeline, first->date) ? first : NULL;
}

bool timeline_is_reopened_by(const struct timeline *timeline, const struct notice *notice)
{
    if (notice->event != EVENT_OPENED || notice->revisable)
        return false;
    const struct act *first = timeline_opening(timeline);
    /* Another sender's mail of the first opening may be hours late. */
    if (first && first->source != notice->source && *notice->post)
        return has_ended_before(timeline, notice->date);
    return !*notice->post || was_under_way(timeline, notice->date) ||
           (first && first->copy != notice->id && first->date <= notice->date);
}
