#include "gitbox/report/board.h"

#include <stdlib.h>
#include <string.h>

#include "gitbox/ledger/doubts.h"
#include "gitbox/ledger/facts.h"
#include "gitbox/report/output.h"
#include "gitbox/work/session.h"
#include "transcript.h"

/* For how long a question in a finished thread is looked for. */
enum { FINISHED_SECONDS = 90 * 24 * 3600 };

const struct list_name list_names[LIST_COUNT] = {
    {"your_turn", "Your turn"},
    {"waiting", "Waiting for others"},
    {"new", "New"},
    {"finished", "Finished"},
    {"other", "Other"},
};

/* What a thread's timeline says, beyond whose turn it is. Each act is the latest, or NULL. */
struct key_acts {
    const struct act *opening, *ending, *post, *mention;
    int64_t last_serial;
    bool is_answered;
};

static void keep_later(const struct act **kept, const struct act *act)
{
    *kept = act_is_after(act, *kept) ? act : *kept;
}

static struct key_acts key_acts_of(const struct config *config, const struct thread *thread)
{
    struct key_acts marks = {.opening = timeline_opening(thread->timeline)};
    ARRAY_EACH (each, &thread->timeline->acts) {
        const struct act *act = *each;
        marks.last_serial = act->serial > marks.last_serial ? act->serial : marks.last_serial;
        if (act->kind == ACT_ENDING)
            keep_later(&marks.ending, act);
        if (act->wording->is_removed)
            continue;
        if ((act->kind == ACT_MENTION || act->kind == ACT_NAMING) &&
            config_is_me(config, act->whom) && is_person(config, act->actor))
            keep_later(&marks.mention, act);
        if (act->kind != ACT_POST || (act->event == EVENT_OPENED && act != marks.opening) ||
            config_is_bot(config, act->actor))
            continue;
        marks.is_answered |= !person_is(act->actor, thread->author);
        if (!config_is_me(config, act->actor))
            keep_later(&marks.post, act);
    }
    return marks;
}

static bool is_within(const struct period *period, time_t date, int64_t serial)
{
    return date >= period->since && serial >= period->serial;
}

/* Sets the card's date. LIST_COUNT if the thread is on no list. */
static enum list choose_list(const struct period *period, const struct thread *thread,
                             const struct key_acts *marks, bool is_involved, struct card *card)
{
    bool is_finished = state_is_finished(thread->state);
    card->date = card->cause.date ? card->cause.date : thread->last_date;
    if (card->reason != REASON_NONE)
        return LIST_TURN;
    if (!is_within(period, thread->last_date, marks->last_serial))
        return LIST_COUNT;
    if (is_involved && !is_finished)
        return LIST_WAITING;
    if (marks->opening && is_within(period, marks->opening->date, marks->opening->serial)) {
        card->date = marks->opening->date;
        card->is_unanswered = !marks->is_answered;
        return LIST_NEW;
    }
    int64_t serial = marks->ending ? marks->ending->serial : marks->last_serial;
    if (!is_finished || !is_within(period, thread->state_date, serial))
        return LIST_OTHER;
    card->date = thread->state_date;
    return LIST_FINISHED;
}

/* Its strings are still those of `thread`. */
static void keep_card(struct arena *arena, struct cards *list, const struct thread *thread,
                      struct card card)
{
    card.name = thread_name(arena, &card.key);
    card.title = printable(arena, thread->title);
    card.author = printable_name(arena, thread->author);
    card.url = printable_url(arena, &card.key, thread, "");
    card.cause.actor = printable_name(arena, card.cause.actor);
    card.cause.post = arena_copy(arena, card.cause.post);
    card.cause.whom = arena_copy(arena, card.cause.whom);
    card.cause.wording = NULL;
    *ARRAY_PUSH(arena, list) = card;
}

static void add_thread(struct session *session, struct arena *scratch, struct board *board,
                       const struct thread_key *key)
{
    const struct config *config = session->config;
    struct thread thread = query_recent_thread(session->ledger, scratch, key, board->period.since);
    enum mark mark = marks_find(&session->marks, config, key);
    struct turn turn = mark == MARK_MUTE ? (struct turn){.reason = REASON_NONE}
                                         : turn_of(scratch, config, &thread);
    struct key_acts marks = key_acts_of(config, &thread);
    struct card card = {
        .key = *key,
        .state = thread.state,
        .last_post = marks.post ? marks.post->date : 0,
        .last_serial = marks.last_serial,
        .is_muted = mark == MARK_MUTE,
        .mentions_me_late = state_is_finished(thread.state) && marks.mention &&
                            marks.mention->date >= thread.state_date,
        .reason = turn.reason,
        .cause = turn.act ? *turn.act : (struct act){.actor = "", .post = "", .whom = ""},
        .renewed = turn.renewed,
        .unread = -1,
        .said = "",
    };
    enum list list = choose_list(&board->period, &thread, &marks,
                                 mark == MARK_FOLLOW || rules_involved(config, &thread), &card);
    if (list == LIST_COUNT)
        return;
    struct review review = review_of(scratch, config, &thread);
    card.review = review_facts_of(session->arena, &thread, &review);
    keep_card(session->arena, &board->lists[list], &thread, card);
}

static int by_key(const void *a, const void *b)
{
    return thread_key_compare(a, b);
}

static int latest_first(const void *a, const void *b)
{
    const struct card *left = a, *right = b;
    if (left->date != right->date)
        return left->date > right->date ? -1 : 1;
    return thread_key_compare(&left->key, &right->key);
}

const char *board_doubts(struct arena *arena, const struct board *board)
{
    if (!board->doubted)
        return "";
    return arena_printf(arena, "%s came by an unusual route, and %s not counted here.",
                        counted(arena, board->doubted, "notice"),
                        board->doubted == 1 ? "is" : "are");
}

struct board board_make(struct session *session, struct period period, const char *repo)
{
    const struct config *config = session->config;
    struct board board = {.period = period, .now = time(NULL)};
    ledger_look(session->ledger);
    board.doubted = doubts_count(session->ledger, period.since);
    struct thread_keys keys = query_active_threads(session->ledger, session->arena, period.since);
    struct thread_keys more = facts_waiting_threads(session->ledger, session->arena,
                                                    board.now - FINISHED_SECONDS, period.since);
    ARRAY_EACH (key, &more)
        *ARRAY_PUSH(session->arena, &keys) = *key;
    ARRAY_EACH (key, &keys)
        *key = config_resolve(session->arena, config, key);
    if (keys.count)
        qsort(keys.items, keys.count, sizeof *keys.items, by_key);
    ARRAY_EACH (key, &keys) {
        struct arena scratch = {0};
        if ((key == keys.items || by_key(key - 1, key) != 0) &&
            (!repo || config_repo_is_meant(&scratch, config, repo, key)))
            add_thread(session, &scratch, &board, key);
        arena_free(&scratch);
    }
    ledger_commit(session->ledger);
    for (struct cards *list = board.lists; list < board.lists + LIST_COUNT; list++)
        if (list->count)
            qsort(list->items, list->count, sizeof *list->items, latest_first);
    return board;
}

static const char *find_what_was_said(struct session *session, const struct card *card,
                                      const struct copies *all)
{
    struct arena arena = {0};
    struct copies own = {0};
    ARRAY_EACH (copy, all)
        if (copy->id == card->cause.copy ||
            (*copy->post && strcmp(copy->post, card->cause.post) == 0 &&
             person_is(copy->actor, card->cause.actor)))
            *ARRAY_PUSH(&arena, &own) = *copy;
    ledger_read_texts(session->ledger, &arena, &own);
    if (own.count && !own.items[own.count - 1].public_text.len)
        texts_recover(session, &own);
    struct transcript transcript = transcript_of(&arena, session->config, &own);
    const char *said = transcript.count && card->cause.kind != ACT_PAST_REQUEST
                           ? passage_gist(session->arena, transcript.items, card->cause.whom)
                           : "";
    arena_free(&arena);
    return said;
}

struct counting {
    struct store *store;
    struct folding folding;
    struct copies copies;
    ARRAY_OF(struct card *) owners; /* one for each copy */
    struct table counted;           /* places: two copies can share a Message-ID */
};

static void count_if_unread(const struct lookups *lookups, const struct lookup *lookup,
                            const struct found *found, struct spool *message)
{
    (void)message;
    struct counting *counting = lookups->context;
    const struct copy *copy = lookup->owner;
    uint64_t place = counting->store->ops->token(counting->store, &found->place);
    if ((found->labels.flags & FLAG_SEEN) || !is_in_sight(&counting->folding, copy, found) ||
        table_get(&counting->counted, place))
        return;
    table_set(&counting->counted, place, counting);
    counting->owners.items[copy - counting->copies.items]->unread++;
}

static void complete_card(struct session *session, struct arena *arena, struct counting *counting,
                          struct card *card)
{
    struct copies copies = ledger_copies(session->ledger, arena, &card->key);
    if (card->reason != REASON_NONE)
        card->said = find_what_was_said(session, card, &copies);
    card->unread = session->store ? 0 : -1;
    ARRAY_EACH (copy, &copies) {
        if (copy->filing.folded)
            continue;
        *ARRAY_PUSH(arena, &counting->copies) = *copy;
        *ARRAY_PUSH(arena, &counting->owners) = card;
    }
}

bool board_complete(struct session *session, struct board *board)
{
    struct arena arena = {0};
    struct counting counting = {.store = session->store,
                                .folding = session_policy(session, NULL).folding,
                                .counted = {&arena}};
    ledger_look(session->ledger);
    for (struct cards *list = board->lists; list < board->lists + LIST_COUNT; list++)
        ARRAY_EACH (card, list)
            if (card->is_shown)
                complete_card(session, &arena, &counting, card);
    ledger_commit(session->ledger);
    bool ok = session->store && finder_read_copies(session, &counting.copies,
                                                   &(struct lookups){.for_unread = true,
                                                                     .extent = EXTENT_FLAGS,
                                                                     .take = count_if_unread,
                                                                     .context = &counting});
    for (size_t i = 0; !ok && i < counting.owners.count; i++)
        counting.owners.items[i]->unread = -1;
    arena_free(&arena);
    return ok;
}

const char *card_reason(struct arena *arena, const struct card *card)
{
    static const char *const links[REASON_NONE] = {
        [REASON_REVIEW] = "for", [REASON_ASSIGNED] = "by", [REASON_MENTION] = "from",
        [REASON_REPLY] = "from", [REASON_ANSWER] = "from", [REASON_CHECKS] = "from"};
    const struct act *cause = &card->cause;
    if (!*cause->actor || cause->kind == ACT_PAST_REQUEST)
        return arena_printf(arena, "%s requested", reason_names[card->reason]);
    const char *team = turn_is_for_team(cause) ? arena_printf(arena, " by %s", cause->whom) : "";
    return arena_printf(arena, "%s%s %s %s", reason_names[card->reason], team, links[card->reason],
                        cause->actor);
}

const char *card_remarks(struct arena *arena, const struct card *card)
{
    bool is_finished = state_is_finished(card->state);
    const char *review = review_in_brief(arena, &card->review);
    const char *const remarks[] = {
        is_finished ? state_names[card->state] : NULL, *review ? review : NULL,
        card->is_unanswered && !is_finished ? "unanswered" : NULL,
        card->mentions_me_late ? "mentions you" : NULL, card->is_muted ? "muted" : NULL};
    struct names words = {0};
    for (size_t i = 0; i < COUNT_OF(remarks); i++)
        if (remarks[i])
            names_add(arena, &words, remarks[i]);
    return names_join(arena, &words, ", ");
}
