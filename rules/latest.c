#include "latest.h"

#include "gitbox/rules/review.h"
#include "gitbox/rules/turn.h"

bool latest_is_done(const struct latest *latest, const struct act *act)
{
    const struct thread marks = {
        .done = latest->done, .done_date = latest->done_date, .done_next = latest->done_next};
    return thread_is_done_with(&marks, act->serial, act->date);
}

static void keep_later(const struct act **kept, const struct act *act)
{
    *kept = act_is_after(act, *kept) ? act : *kept;
}

static void keep_earlier(const struct act **kept, const struct act *act)
{
    *kept = !*kept || act_is_after(*kept, act) ? act : *kept;
}

static void keep_unless_done(const struct latest *latest, const struct act **kept,
                             const struct act *act)
{
    if (!latest_is_done(latest, act))
        keep_later(kept, act);
}

static const char *voter_of(const struct act *act)
{
    return act->kind == ACT_RETRACTION ? act->whom : act->actor;
}

static void add_vote(struct arena *arena, struct latest *latest, const struct act *act)
{
    ARRAY_EACH (kept, &latest->votes) {
        if (!person_is(voter_of(*kept), voter_of(act)))
            continue;
        /* One mail can take a vote back and give another. */
        if ((*kept)->copy == act->copy ? act->kind == ACT_POST : act_is_after(act, *kept))
            *kept = act;
        return;
    }
    *ARRAY_PUSH(arena, &latest->votes) = act;
}

static void add_report(struct arena *arena, struct latest *latest, const struct act *act)
{
    struct report_kind kind = act->wording->kind;
    ARRAY_EACH (kept, &latest->reports) {
        struct report_kind other = (*kept)->wording->kind;
        if (kind.job == other.job && kind.first_line == other.first_line &&
            person_is((*kept)->actor, act->actor)) {
            *kept = review_report_is_after(act, *kept) ? act : *kept;
            return;
        }
    }
    *ARRAY_PUSH(arena, &latest->reports) = act;
}

static void add_recent(struct latest *latest, const struct act *act)
{
    for (const struct act **kept = latest->recent; act && kept < latest->recent + RECENT_POSTS;
         kept++) {
        const struct act *displaced = *kept;
        if (act_is_after(act, displaced)) {
            *kept = act;
            act = displaced;
        }
    }
}

static bool is_mine(const struct latest *latest)
{
    return *latest->author && config_is_me(latest->config, latest->author);
}

static void add_reply(struct latest *latest, const struct act *act)
{
    if (!is_mine(latest) || act->wording->is_thanks)
        return;
    keep_unless_done(latest, &latest->reply, act);
    if (act->wording->asks)
        keep_unless_done(latest, &latest->asking_reply, act);
}

static void add_post(struct arena *arena, struct latest *latest, const struct act *act)
{
    const struct wording *wording = act->wording;
    bool is_own = config_is_me(latest->config, act->actor);
    bool is_robots = config_is_bot(latest->config, act->actor);
    bool is_authors = person_is(act->actor, latest->author);
    latest->has_posted |= is_own;
    if (act->event == EVENT_OPENED || (is_own && act->is_edit))
        return;
    if (is_robots && wording->vote >= VOTE_PASS)
        add_report(arena, latest, act);
    if (is_own)
        keep_later(&latest->own, act);
    if (is_own || is_authors || !is_robots)
        add_recent(latest, act);
    if (is_robots || is_authors)
        return;
    bool has_vote = review_vote_of(act) != VOTE_NONE;
    if (has_vote)
        add_vote(arena, latest, act);
    if (has_vote || event_is_review(act->event)) {
        keep_later(&latest->review, act);
        keep_earlier(&latest->first_review, act);
    }
    if (!is_own)
        keep_later(&latest->other, act);
    if (!is_own && (!wording->is_directed || wording->asks))
        add_reply(latest, act);
}

static void add_mention(struct latest *latest, const struct act *act)
{
    if (!config_is_me(latest->config, act->whom) || !is_person(latest->config, act->actor))
        return;
    if (act->wording->is_directed && act->event != EVENT_OPENED)
        add_reply(latest, act);
    keep_unless_done(latest,
                     act->kind == ACT_QUESTION  ? &latest->question
                     : act->kind == ACT_MENTION ? &latest->mention
                                                : &latest->naming,
                     act);
}

static void add_request(struct latest *latest, const struct act *act)
{
    bool is_by_other = !config_is_me(latest->config, act->actor);
    bool is_for_me = *act->whom ? config_is_me(latest->config, act->whom) : is_by_other;
    if (act->kind == ACT_ASSIGNMENT) {
        if (is_for_me && is_by_other)
            keep_unless_done(latest, &latest->assignment, act);
        return;
    }
    bool is_for_team = turn_is_for_team(act);
    if (act->kind == ACT_PAST_REQUEST ? is_person(latest->config, act->actor)
                                      : !*act->whom || is_for_me || is_for_team)
        keep_earlier(&latest->first_request, act);
    if (act->kind == ACT_REQUEST && (is_for_team ? is_by_other : is_for_me))
        keep_unless_done(latest, is_for_team ? &latest->team_request : &latest->request, act);
}

static void add_act(struct arena *arena, struct latest *latest, const struct act *act)
{
    if (act->wording->is_removed)
        return;
    switch (act->kind) {
    case ACT_POST:
        add_post(arena, latest, act);
        break;
    case ACT_MENTION:
    case ACT_QUESTION:
    case ACT_NAMING:
        add_mention(latest, act);
        break;
    case ACT_ASSIGNMENT:
    case ACT_SHARED_REQUEST:
    case ACT_REQUEST:
    case ACT_PAST_REQUEST:
        add_request(latest, act);
        break;
    case ACT_RETRACTION:
        add_vote(arena, latest, act);
        break;
    case ACT_ATTENTION:
        keep_later(&latest->attention, act);
        if (*act->whom && config_is_me(latest->config, act->whom))
            keep_later(&latest->own_attention, act);
        break;
    default:
        break;
    }
}

static struct latest begin(const struct config *config, const struct thread *thread)
{
    return (struct latest){.config = config,
                           .author = thread->author,
                           .done = thread->done,
                           .done_date = thread->done_date,
                           .done_next = thread->done_next};
}

static struct acts copy_acts(struct arena *arena, const struct acts *acts)
{
    struct acts copy = {0};
    ARRAY_EACH (act, acts)
        *ARRAY_PUSH(arena, &copy) = *act;
    return copy;
}

/* Of the acts that the ledger knows. What is kept with them is no part of their value. */
static struct latest of_known(struct arena *arena, const struct config *config,
                              const struct thread *thread)
{
    struct timeline *timeline = (struct timeline *)timeline_of(thread);
    struct latest *kept = timeline->latest;
    if (!timeline->acts.count)
        return begin(config, thread);
    if (!kept || kept->config != config || strcmp(kept->author, thread->author) != 0 ||
        kept->done != thread->done || kept->done_date != thread->done_date ||
        kept->done_next != thread->done_next) {
        kept = timeline->latest = arena_alloc(timeline->arena, sizeof *kept);
        *kept = begin(config, thread);
        kept->author = arena_copy(timeline->arena, thread->author);
    }
    while (kept->count < timeline->acts.count)
        add_act(timeline->arena, kept, timeline->acts.items[kept->count++]);
    struct latest latest = *kept;
    latest.votes = copy_acts(arena, &kept->votes);
    latest.reports = copy_acts(arena, &kept->reports);
    return latest;
}

/* The same, had the wording `old` been replaced. */
static struct latest of_reworded(struct arena *arena, const struct config *config,
                                 const struct thread *thread, const struct wording *old,
                                 struct wording *fresh)
{
    struct latest latest = begin(config, thread);
    fresh->verdict = fresh->verdict ? fresh->verdict : old->verdict;
    fresh->is_removed |= old->is_removed;
    ARRAY_EACH (each, &thread->timeline->acts) {
        struct act *act = *each;
        if (act->wording == old) {
            act = memcpy(arena_alloc(arena, sizeof *act), act, sizeof *act);
            act->wording = fresh;
        }
        add_act(arena, &latest, act);
    }
    return latest;
}

struct latest latest_of(struct arena *arena, const struct config *config,
                        const struct thread *thread)
{
    const struct notice *notice = thread->news;
    if (!notice)
        return of_known(arena, config, thread);
    const struct timeline *known = timeline_of(thread);
    const struct act mail = act_of_notice(notice);
    struct timeline news = {.arena = arena};
    struct thread told = thread_unknown();
    thread_merge(arena, &told, thread);
    review_add_result(arena, config, notice, &told);
    timeline_add_notice(&news, notice, &told);

    const struct wording *old = timeline_wording(known, &mail);
    struct wording *fresh = timeline_wording(&news, &mail);
    struct latest latest = old && wording_is_changed_by(old, fresh)
                               ? of_reworded(arena, config, thread, old, fresh)
                               : of_known(arena, config, thread);
    ARRAY_EACH (act, &news.acts)
        if (!timeline_has(known, *act) && !(old && old->is_removed))
            add_act(arena, &latest, *act);
    return latest;
}
