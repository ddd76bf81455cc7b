#include "gitbox/rules/turn.h"

const char *const reason_names[] = {"review", "mention", "reply", "answer", NULL};

/* The user's part in a thread. */
struct part {
    const struct config *config;
    const char *author;
    bool has_posted;
    bool has_acted; /* has posted, or said `done` */
};

bool is_person(const struct config *config, const char *login)
{
    return !config_is_me(config, login) && !config_is_bot(config, login);
}

static enum reason reason_for_post(const struct part *part, const char *actor)
{
    const struct config *config = part->config;
    if (*part->author && config_is_me(config, part->author))
        return is_person(config, actor) ? REASON_REPLY : REASON_NONE;
    bool is_author = *part->author ? person_is(actor, part->author) : is_person(config, actor);
    return part->has_posted && is_author ? REASON_ANSWER : REASON_NONE;
}

static bool names_me(const struct config *config, const struct act *act)
{
    return act->kind == ACT_ATTENTION && *act->whom && config_is_me(config, act->whom);
}

static enum reason reason_for(const struct part *part, const struct act *act)
{
    const struct config *config = part->config;
    switch (act->kind) {
    case ACT_REQUEST:
        return (*act->whom ? config_is_me(config, act->whom) : !config_is_me(config, act->actor))
                   ? REASON_REVIEW
                   : REASON_NONE;
    case ACT_PAST_REQUEST:
        /* GitHub goes on giving this as its reason for mailing, long after the review. */
        return !part->has_acted && is_person(config, act->actor) ? REASON_REVIEW : REASON_NONE;
    case ACT_MENTION:
        return config_is_me(config, act->whom) && is_person(config, act->actor) ? REASON_MENTION
                                                                                : REASON_NONE;
    case ACT_POST:
        return reason_for_post(part, act->actor);
    default:
        return REASON_NONE;
    }
}

static bool is_opening(const struct act *act)
{
    return act->kind == ACT_POST && act->event == EVENT_OPENED;
}

static bool is_reopening(const struct thread *thread, const struct notice *notice,
                         const struct act *act)
{
    return act->kind == ACT_POST && timeline_is_reopened_by(timeline_of(thread), notice);
}

struct acts {
    const struct act **items;
    size_t count;
};

/* Those that the ledger knows and those of the notice in hand, without any reopening. */
static struct acts acts_of(struct arena *arena, const struct thread *thread)
{
    const struct timeline *known = timeline_of(thread);
    struct timeline news = {arena};
    if (thread->news)
        timeline_add_notice(&news, thread->news, thread);
    struct acts acts = {
        arena_alloc(arena, (known->acts.count + news.acts.count) * sizeof(struct act *))};
    const struct act *opening = timeline_opening(known);
    ARRAY_EACH (act, &known->acts)
        if (!is_opening(*act) || *act == opening)
            acts.items[acts.count++] = *act;
    ARRAY_EACH (act, &news.acts)
        if (!timeline_has(known, *act) && !is_reopening(thread, thread->news, *act))
            acts.items[acts.count++] = *act;
    return acts;
}

static const struct act *latest_own_post(const struct config *config, const struct acts *acts)
{
    const struct act *latest = NULL;
    /* From the end, where the latest tend to be, so that few names need to be compared. */
    for (size_t i = acts->count; i-- > 0;) {
        const struct act *act = acts->items[i];
        if (act->kind == ACT_POST && act_is_after(act, latest) && config_is_me(config, act->actor))
            latest = act;
    }
    return latest;
}

/* The act that has put the user in the attention set, if they are in it as of `until`, or in the
 * end for NULL. Each mail repeats the set, so it is the first to name them since one did not. */
static const struct act *entry_into_attention(struct arena *arena, const struct config *config,
                                              const struct acts *acts, const struct act *until)
{
    struct table naming_me = {arena}; /* by copy */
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

static bool has_attention_set(const struct acts *acts)
{
    ARRAY_EACH (act, acts)
        if ((*act)->kind == ACT_ATTENTION)
            return true;
    return false;
}

/* Where the forge says whose turn it is, its latest word decides. A mail from a robot or the user
 * counts only if it is the first to name them. */
static struct turn turn_by_attention(struct arena *arena, const struct config *config,
                                     const struct acts *acts, int64_t done)
{
    struct turn turn = {REASON_NONE};
    const struct act *entry = entry_into_attention(arena, config, acts, NULL);
    ARRAY_EACH (act, acts)
        if (entry && names_me(config, *act) && !act_is_after(entry, *act) &&
            (*act)->serial >= done && (*act == entry || is_person(config, (*act)->actor)) &&
            act_is_after(*act, turn.act))
            turn = (struct turn){REASON_REVIEW, *act, (*act)->date};
    return turn;
}

struct turn turn_of(struct arena *arena, const struct config *config, const struct thread *thread)
{
    struct turn turn = {REASON_NONE};
    if (state_is_finished(thread->state))
        return turn;
    struct acts acts = acts_of(arena, thread);
    if (has_attention_set(&acts))
        return turn_by_attention(arena, config, &acts, thread->done);
    const struct act *own = latest_own_post(config, &acts);
    const struct part part = {config, thread->author, own != NULL, own || thread->done};
    /* Nothing comes before the opening, whatever its mail's date. */
    const struct act *last_word = own && is_opening(own) ? NULL : own;
    ARRAY_EACH (act, &acts) {
        if ((*act)->serial < thread->done || (*act)->date < thread->done_date ||
            is_opening(*act) || !act_is_after(*act, last_word))
            continue;
        enum reason reason = reason_for(&part, *act);
        if (reason != REASON_NONE && (*act)->date > turn.renewed)
            turn.renewed = (*act)->date;
        if (reason < turn.reason ||
            (reason == turn.reason && turn.act && act_is_after(*act, turn.act)))
            turn = (struct turn){reason, *act, turn.renewed};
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

bool turn_is_given_by(struct arena *arena, const struct config *config, const struct thread *thread,
                      const struct notice *notice)
{
    const struct part part = {config, thread->author,
                              thread_has_fact(thread, &config->me, is_own_post, &config)};
    struct thread told = thread_of_notice(arena, notice);
    struct timeline timeline = {arena};
    timeline_add_notice(&timeline, notice, &told);
    ARRAY_EACH (act, &timeline.acts)
        if ((reason_for(&part, *act) != REASON_NONE && !is_reopening(thread, notice, *act)) ||
            may_be_early_answer(config, thread, *act) ||
            asks_attention(arena, config, thread, *act))
            return true;
    return false;
}
