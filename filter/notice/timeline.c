#include "gitbox/notice/timeline.h"

#include <stdlib.h>

#include "gitbox/base/digest.h"

static uint64_t identity_of(const struct act *act)
{
    bool is_of_post = *act->post && act->kind != ACT_ATTENTION;
    uint64_t post = digest_add((is_of_post ? 0 : act->copy) + act->kind, span_of(act->post));
    return person_digest(person_digest(post, act->actor), act->whom);
}

/* Wordings share the table of acts. */
static uint64_t identity_of_wording(const struct act *act)
{
    return person_digest(digest_add(*act->post ? 0 : act->copy, span_of(act->post)), act->actor);
}

const struct timeline *timeline_of(const struct thread *thread)
{
    static const struct timeline empty;
    return thread->timeline ? thread->timeline : &empty;
}

struct wording *timeline_wording(const struct timeline *timeline, const struct act *act)
{
    return table_get(&timeline->by_identity, identity_of_wording(act));
}

static bool is_post(const struct act *mail)
{
    return event_is_writing(mail->event) && (mail->event != EVENT_OPENED || *mail->post);
}

/* False if it is no act. */
static bool classify(struct act *act, const struct fact *fact)
{
    static const enum act_kind kinds[] = {
        [FACT_MENTION] = ACT_MENTION,       [FACT_QUESTION] = ACT_QUESTION,
        [FACT_NAMED] = ACT_NAMING,          [FACT_REVIEW_REQUEST] = ACT_REQUEST,
        [FACT_ATTENTION] = ACT_ATTENTION,   [FACT_SHARED_REQUEST] = ACT_SHARED_REQUEST,
        [FACT_ASSIGNMENT] = ACT_ASSIGNMENT, [FACT_RETRACTION] = ACT_RETRACTION,
    };
    bool ends = act->event == EVENT_MERGED || act->event == EVENT_CLOSED;
    act->whom = fact ? fact->value : "";
    if (!fact) {
        act->kind = is_post(act) ? ACT_POST : ends ? ACT_ENDING : ACT_OTHER;
        return true;
    }
    act->kind = fact->kind < COUNT_OF(kinds) ? kinds[fact->kind] : ACT_POST;
    if (act->kind == ACT_REQUEST && !*act->whom && !event_can_request(act->event))
        act->kind = ACT_PAST_REQUEST;
    bool is_in_text =
        act->kind == ACT_MENTION || act->kind == ACT_QUESTION || act->kind == ACT_NAMING;
    return is_in_text ? is_post(act) && *act->whom : act->kind != ACT_POST;
}

/* Another sender's mail of the first wording may come after an edit, and may be cut short. */
static int authority_of(enum source source)
{
    return source_traits[source].dates_edits ? 2 : !source_traits[source].may_be_cut;
}

static bool is_later_wording(const struct wording *a, const struct wording *b)
{
    if (!b->copy || authority_of(a->source) != authority_of(b->source))
        return !b->copy || authority_of(a->source) > authority_of(b->source);
    return a->date != b->date ? a->date > b->date : a->serial >= b->serial;
}

bool wording_is_changed_by(const struct wording *old, const struct wording *fresh)
{
    if (fresh->is_removed || fresh->verdict > old->verdict)
        return true;
    return is_later_wording(fresh, old) && fresh->copy != old->copy &&
           (fresh->vote != old->vote || fresh->vote >= VOTE_PASS || fresh->asks != old->asks ||
            fresh->has_news != old->has_news || fresh->is_thanks != old->is_thanks ||
            fresh->is_directed != old->is_directed);
}

static void begin_wording(struct wording *wording, const struct act *mail)
{
    if (mail->event == EVENT_APPROVED || mail->event == EVENT_CHANGES_REQUESTED)
        wording->verdict = mail->event == EVENT_APPROVED ? VOTE_APPROVAL : VOTE_OBJECTION;
    const struct wording fresh = {.copy = mail->copy,
                                  .serial = mail->serial,
                                  .date = mail->date,
                                  .source = mail->source,
                                  .verdict = wording->verdict,
                                  .is_removed = wording->is_removed};
    if (!mail->is_repeat && is_later_wording(&fresh, wording))
        *wording = fresh;
}

static void add_to_wording(struct wording *wording, const struct fact *fact)
{
    uint64_t number = fact->kind >= FACT_PASS ? strtoull(fact->value, NULL, 16) : 0;
    if (fact->kind >= FACT_APPROVAL && fact->kind <= FACT_FAIL) {
        wording->vote = VOTE_APPROVAL + (fact->kind - FACT_APPROVAL);
        wording->kind =
            (struct report_kind){.job = (uint32_t)(number >> 32), .first_line = (uint32_t)number};
    }
    wording->asks |= fact->kind == FACT_QUESTION;
    wording->has_news |= fact->kind == FACT_NEWS;
    wording->is_thanks |= fact->kind == FACT_THANKS;
    wording->is_directed |= fact->kind == FACT_DIRECTED;
    wording->start = fact->kind == FACT_START ? (uint32_t)number : wording->start;
    wording->quote = fact->kind == FACT_QUOTE ? (uint32_t)number : wording->quote;
    /* A bit for each file, so that two posts on one file have a bit in common. */
    if (fact->kind == FACT_PATH)
        wording->paths |= UINT64_C(1) << digest_of(span_of(fact->value)) % 64;
}

static struct wording *update_wording(struct timeline *timeline, const struct act *mail,
                                      const struct fact *fact)
{
    uint64_t identity = identity_of_wording(mail);
    struct wording *wording = table_get(&timeline->by_identity, identity);
    if (!wording) {
        wording = arena_alloc(timeline->arena, sizeof *wording);
        table_set(&timeline->by_identity, identity, wording);
    }
    if (!fact)
        begin_wording(wording, mail);
    else if (fact->kind == FACT_REMOVAL)
        wording->is_removed = *mail->post;
    else if (wording->copy == mail->copy)
        add_to_wording(wording, fact);
    return wording;
}

void timeline_add(struct timeline *timeline, const struct act *mail, const struct fact *fact)
{
    struct arena *arena = timeline->by_identity.arena = timeline->arena;
    struct act act = *mail;
    act.wording = update_wording(timeline, mail, fact);
    if (!classify(&act, fact))
        return;
    if (act.date && (!timeline->earliest || act.date < timeline->earliest))
        timeline->earliest = act.date;
    uint64_t identity = identity_of(&act);
    struct act *known = table_get(&timeline->by_identity, identity);
    if (known) {
        act.serial = act.serial < known->serial ? act.serial : known->serial;
        known->serial = act.serial;
        if (act.date >= known->date)
            return;
        timeline->latest = NULL;
    } else {
        known = *ARRAY_PUSH(arena, &timeline->acts) = arena_alloc(arena, sizeof *known);
        table_set(&timeline->by_identity, identity, known);
    }
    *known = act;
    known->actor = arena_copy(arena, act.actor);
    known->post = arena_copy(arena, act.post);
    known->whom = arena_copy(arena, act.whom);
}

struct act act_of_notice(const struct notice *notice)
{
    return (struct act){.copy = notice->id,
                        .serial = SERIAL_NEW,
                        .date = notice->date,
                        .source = notice->source,
                        .event = notice->event,
                        .actor = notice->actor,
                        .post = notice->post,
                        .is_edit = notice->is_edit};
}

void timeline_add_notice(struct timeline *timeline, const struct notice *notice,
                         const struct thread *told)
{
    struct act mail = act_of_notice(notice);
    mail.is_repeat = !told->facts.count;
    const struct wording *known = timeline_wording(timeline, &mail);
    const struct wording before = known ? *known : (struct wording){0};
    timeline_add(timeline, &mail,
                 notice->is_removal ? &(struct fact){.kind = FACT_REMOVAL, .value = ""} : NULL);
    ARRAY_EACH (fact, &told->facts)
        timeline_add(timeline, &mail, fact);
    if (known && wording_is_changed_by(&before, known))
        timeline->latest = NULL;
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
