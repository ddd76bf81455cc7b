#include "gitbox/rules/turn.h"

#include "gitbox/rules/review.h"
#include "latest.h"

/* A weak turn is over once this many posts have followed it, or one has after this long. */
enum { FADING_POSTS = 6, FADING_SECONDS = 21 * 24 * 3600 };

const char *const reason_names[] = {"review", "assigned", "mention", "reply",
                                    "answer", "checks",   NULL};

bool is_person(const struct config *config, const char *login)
{
    return !config_is_me(config, login) && !config_is_bot(config, login);
}

bool turn_is_for_team(const struct act *act)
{
    return act->kind == ACT_REQUEST && person_is_team(act->whom);
}

static bool names_me(const struct config *config, const struct act *act)
{
    return act->kind == ACT_ATTENTION && *act->whom && config_is_me(config, act->whom);
}

static bool is_opening(const struct act *act)
{
    return act->kind == ACT_POST && act->event == EVENT_OPENED;
}

/* Those that the ledger knows and those of the notice in hand. */
static struct acts acts_of(struct arena *arena, const struct thread *thread)
{
    const struct timeline *known = timeline_of(thread);
    struct timeline news = {.arena = arena};
    if (thread->news)
        timeline_add_notice(&news, thread->news, thread);
    struct acts acts = {
        .items = arena_alloc(arena, (known->acts.count + news.acts.count) * sizeof(struct act *))};
    ARRAY_EACH (act, &known->acts)
        acts.items[acts.count++] = *act;
    ARRAY_EACH (act, &news.acts)
        if (!timeline_has(known, *act))
            acts.items[acts.count++] = *act;
    return acts;
}

/* The act that has put the user in the attention set, if they are in it as of `until`, or in the
 * end for NULL. Each mail repeats the set, so it is the first to name them since one did not. */
static const struct act *entry_into_attention(struct arena *arena, const struct config *config,
                                              const struct acts *acts, const struct act *until)
{
    struct table naming_me = {.arena = arena}; /* by copy */
    const struct act *left = NULL, *entry = NULL;
    ARRAY_EACH (act, acts)
        if (names_me(config, *act))
            table_set(&naming_me, (*act)->copy, act);
    ARRAY_EACH (act, acts)
        if ((*act)->kind == ACT_ATTENTION && !table_get(&naming_me, (*act)->copy) &&
            act_is_after(*act, left) && !(until && act_is_after(*act, until)))
            left = *act;
    ARRAY_EACH (act, acts)
        if (names_me(config, *act) && act_is_after(*act, left) &&
            (!entry || act_is_after(entry, *act)))
            entry = *act;
    return entry;
}

/* Where the forge says whose turn it is, its latest word decides. A mail from a robot or the user
 * counts only if it is the first to name them. */
static const struct act *find_attention(struct arena *arena, const struct latest *latest,
                                        const struct thread *thread)
{
    const struct config *config = latest->config;
    const struct act *found = latest->own_attention;
    if (!found || act_is_after(latest->attention, found))
        return NULL;
    if (is_person(config, found->actor) && !latest_is_done(latest, found))
        return found;
    struct acts acts = acts_of(arena, thread);
    const struct act *entry = entry_into_attention(arena, config, &acts, NULL);
    found = NULL;
    ARRAY_EACH (act, &acts)
        if (entry && names_me(config, *act) && !act_is_after(entry, *act) &&
            !latest_is_done(latest, *act) && (*act == entry || is_person(config, (*act)->actor)) &&
            act_is_after(*act, found))
            found = *act;
    return found;
}

static const struct act *find_request(const struct latest *latest)
{
    const struct act *first = latest->first_request, *team = latest->team_request;
    /* An opening gives the same reason for mailing to a team's members. */
    if (latest->request && !(team && latest->request->event == EVENT_OPENED) &&
        act_is_after(latest->request, latest->own))
        return latest->request;
    if (team)
        return act_is_after(team, latest->review) ? team : NULL;
    if (!first || latest_is_done(latest, first) || config_is_me(latest->config, first->actor))
        return NULL;
    /* GitHub goes on giving this as its reason for mailing, long after the review. */
    bool has_acted = latest->has_posted || latest->done || latest->done_date;
    return first->kind == ACT_SHARED_REQUEST || (first->kind == ACT_PAST_REQUEST && !has_acted)
               ? first
               : NULL;
}

/* Whether the conversation has gone on without the user. One person's posts in a row are one. */
static bool has_faded(const struct latest *latest, const struct act *act)
{
    const char *speaker = act->actor;
    int posts = 0;
    for (size_t i = RECENT_POSTS; i-- > 0;) {
        const struct act *post = latest->recent[i];
        if (!post || post->date <= act->date)
            continue;
        posts += !person_is(post->actor, speaker);
        speaker = post->actor;
        if (posts >= FADING_POSTS || post->date - act->date > FADING_SECONDS)
            return true;
    }
    return false;
}

/* Whether one of the recent posts is for the user: it tells of work done since their latest, quotes
 * that, is on the same code, or follows it. A person's that is for someone by name is a mention or
 * nothing. */
static bool answers_me(const struct latest *latest, size_t at)
{
    const struct act *post = latest->recent[at], *own = latest->own;
    const struct wording *said = post->wording;
    if (said->is_thanks || (said->is_directed && !config_is_bot(latest->config, post->actor)))
        return false;
    for (size_t i = at; said->has_news && i < RECENT_POSTS; i++)
        if (own && latest->recent[i] == own)
            return true;
    if (own &&
        ((said->quote && said->quote == own->wording->start) || said->paths & own->wording->paths))
        return true;
    for (at++; at < RECENT_POSTS && latest->recent[at]; at++)
        if (!person_is(latest->recent[at]->actor, post->actor))
            return latest->recent[at] == own;
    return own ? act_is_after(own, latest->other) : latest->has_posted && !latest->other;
}

static const struct act *find_answer(const struct latest *latest)
{
    for (size_t at = 0; at < RECENT_POSTS && latest->recent[at]; at++) {
        const struct act *post = latest->recent[at];
        bool is_authors = !*latest->author || person_is(post->actor, latest->author);
        if (is_authors && !config_is_me(latest->config, post->actor) &&
            !latest_is_done(latest, post) && answers_me(latest, at))
            return has_faded(latest, post) ? NULL : post;
    }
    return NULL;
}

static const struct act *find_mention(const struct latest *latest)
{
    const struct act *mention = latest->mention, *question = latest->question;
    /* Whoever asks and later only thanks has probably had an answer that was not mailed. */
    if (question && latest->naming && act_is_after(latest->naming, question) &&
        person_is(latest->naming->actor, question->actor) && latest->recent[0] &&
        latest->recent[0]->date - question->date > FADING_SECONDS)
        question = NULL;
    if (mention && !has_faded(latest, mention) && act_is_after(mention, question))
        return mention;
    return question;
}

/* It is dated by its latest wording. */
static const struct act *find_failure(struct arena *arena, const struct latest *latest,
                                      const struct thread *thread)
{
    if (!latest->reports.count || !*thread->author || !config_is_me(latest->config, thread->author))
        return NULL;
    struct review review = review_of(arena, latest->config, thread);
    if (review.checks != CHECKS_FAILING)
        return NULL;
    struct act *report = memcpy(arena_alloc(arena, sizeof *report), review.report, sizeof *report);
    report->date = report->wording->date;
    report->serial = report->wording->serial;
    return latest_is_done(latest, report) ? NULL : report;
}

static const struct act *if_since(const struct act *act, time_t date)
{
    return act && act->date >= date ? act : NULL;
}

struct turn turn_of(struct arena *arena, const struct config *config, const struct thread *thread)
{
    struct latest latest = latest_of(arena, config, thread);
    const struct act *causes[REASON_NONE] = {0};
    if (state_is_finished(thread->state)) {
        causes[REASON_MENTION] = if_since(latest.question, thread->state_date);
        causes[REASON_REPLY] = if_since(latest.asking_reply, thread->state_date);
    } else if (latest.attention) {
        causes[REASON_REVIEW] = find_attention(arena, &latest, thread);
        latest.own = NULL;
    } else {
        causes[REASON_REVIEW] = find_request(&latest);
        causes[REASON_ASSIGNED] = latest.assignment;
        causes[REASON_MENTION] = find_mention(&latest);
        causes[REASON_REPLY] = latest.reply;
        causes[REASON_ANSWER] = find_answer(&latest);
        causes[REASON_CHECKS] = find_failure(arena, &latest, thread);
    }
    struct turn turn = {.reason = REASON_NONE};
    for (enum reason reason = REASON_NONE; reason-- > 0;) {
        const struct act *act = causes[reason];
        if (act && act_is_after(act, latest.own))
            turn = (struct turn){.reason = reason,
                                 .act = act,
                                 .renewed = act->date > turn.renewed ? act->date : turn.renewed};
    }
    return turn;
}

static bool is_own_post(const struct fact *fact, void *context)
{
    return fact->kind == FACT_PARTICIPANT &&
           config_is_me(*(const struct config **)context, fact->value);
}

/* A robot answers at once, so its mail can overtake the user's own. */
static bool may_be_early_answer(const struct config *config, const struct thread *thread,
                                const struct act *act)
{
    return act->kind == ACT_POST && !is_opening(act) && !state_is_finished(thread->state) &&
           person_is(act->actor, thread->author) && config_is_bot(config, act->actor) &&
           !config_is_me(config, act->actor);
}

/* A robot's report on another's change only repeats the attention set, unless that robot has put
 * the user there. Then its later reports count too, or `keep` would fold the one that did. */
static bool asks_attention(struct arena *arena, const struct config *config,
                           const struct thread *thread, const struct act *act)
{
    if (!names_me(config, act) || config_is_me(config, act->actor))
        return false;
    if (!config_is_bot(config, act->actor) || !event_is_writing(act->event) ||
        person_is(act->actor, thread->author))
        return true;
    struct acts acts = acts_of(arena, thread);
    /* Only the ledger's own record of a mail has its place among those of the same second. */
    ARRAY_EACH (known, &acts)
        act = (*known)->copy == act->copy ? *known : act;
    const struct act *entry = entry_into_attention(arena, config, &acts, act);
    return entry && person_is(entry->actor, act->actor);
}

static bool is_for_me(const struct config *config, const struct thread *thread,
                      const struct act *act)
{
    switch (act->kind) {
    case ACT_REQUEST:
    case ACT_SHARED_REQUEST:
    case ACT_ASSIGNMENT:
        return *act->whom && !turn_is_for_team(act) ? config_is_me(config, act->whom)
                                                    : !config_is_me(config, act->actor);
    case ACT_PAST_REQUEST:
        return is_person(config, act->actor);
    case ACT_MENTION:
    case ACT_NAMING:
        return config_is_me(config, act->whom) && is_person(config, act->actor);
    case ACT_POST:
        if (*thread->author && config_is_me(config, thread->author))
            return is_person(config, act->actor);
        return (*thread->author ? person_is(act->actor, thread->author)
                                : is_person(config, act->actor)) &&
               thread_has_fact(thread, &config->me, is_own_post, &config);
    default:
        return false;
    }
}

bool turn_is_given_by(struct arena *arena, const struct config *config, const struct thread *thread,
                      const struct notice *notice)
{
    struct thread told = thread_of_notice(arena, notice);
    struct timeline timeline = {.arena = arena};
    timeline_add_notice(&timeline, notice, &told);
    ARRAY_EACH (act, &timeline.acts) {
        bool is_reopening =
            is_opening(*act) && timeline_is_reopened_by(timeline_of(thread), notice);
        if ((is_for_me(config, thread, *act) && !is_reopening) ||
            may_be_early_answer(config, thread, *act) ||
            asks_attention(arena, config, thread, *act))
            return true;
    }
    return false;
}
