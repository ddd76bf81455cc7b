#include "gitbox/report/board.h"

#include <stdlib.h>
#include <string.h>

#include "gitbox/ledger/facts.h"
#include "gitbox/mail/scan.h"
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
    if (is_finished) {
        int64_t serial = marks->ending ? marks->ending->serial : marks->last_serial;
        if (!is_within(period, thread->state_date, serial))
            return LIST_OTHER;
        card->date = thread->state_date;
        return LIST_FINISHED;
    }
    if (!marks->opening || !is_within(period, marks->opening->date, marks->opening->serial))
        return LIST_OTHER;
    card->date = marks->opening->date;
    card->is_unanswered = !marks->is_answered;
    return LIST_NEW;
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

static int latest_first(const void *a, const void *b)
{
    const struct card *left = a, *right = b;
    if (left->date != right->date)
        return left->date > right->date ? -1 : 1;
    return thread_key_compare(&left->key, &right->key);
}

const char *board_doubts(struct arena *arena, const struct board *board)
{
    if (!board->doubted.count)
        return "";
    return arena_printf(arena, "%s came by an unusual route, and %s not counted here.",
                        counted(arena, (int64_t)board->doubted.count, "notice"),
                        board->doubted.count == 1 ? "is" : "are");
}

struct board board_make(struct session *session, struct period period, const char *repo)
{
    struct board board = {.period = period, .now = time(NULL)};
    ledger_look(session->ledger);
    board.doubted = doubts_list(session->ledger, session->arena, period.since);
    struct thread_keys keys = query_active_threads(session->ledger, session->arena, period.since);
    struct thread_keys more = facts_waiting_threads(session->ledger, session->arena,
                                                    board.now - FINISHED_SECONDS, period.since);
    ARRAY_EACH (key, &more)
        *ARRAY_PUSH(session->arena, &keys) = *key;
    keys = threads_resolve(session, keys, repo);
    ARRAY_EACH (key, &keys) {
        struct arena scratch = {0};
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
    struct transcript transcript = transcript_of(&arena, &own);
    /* A report's first paragraph is its verdict, and a table may follow. */
    if (card->reason == REASON_CHECKS && transcript.count && transcript.items->remarks.count) {
        struct span *text = &transcript.items->remarks.items->text;
        *text = scan_before(*text, "\n\n");
    }
    const char *said = transcript.count && card->cause.kind != ACT_PAST_REQUEST
                           ? passage_gist(session->arena, transcript.items, card->cause.whom)
                           : "";
    arena_free(&arena);
    return said;
}

/* The copies that may be unread, and the card of each. */
struct unfolded {
    struct copies copies;
    ARRAY_OF(struct card *) cards;
};

static void complete_card(struct session *session, struct arena *arena, struct unfolded *unfolded,
                          struct card *card)
{
    struct copies copies = ledger_copies(session->ledger, arena, &card->key);
    if (card->reason != REASON_NONE)
        card->said = find_what_was_said(session, card, &copies);
    card->unread = session->store ? 0 : -1;
    ARRAY_EACH (copy, &copies) {
        if (copy->filing.folded)
            continue;
        *ARRAY_PUSH(arena, &unfolded->copies) = *copy;
        *ARRAY_PUSH(arena, &unfolded->cards) = card;
    }
}

bool board_complete(struct session *session, struct board *board)
{
    struct arena arena = {0};
    struct unfolded unfolded = {0};
    ledger_look(session->ledger);
    for (struct cards *list = board->lists; list < board->lists + LIST_COUNT; list++)
        ARRAY_EACH (card, list)
            if (card->is_shown)
                complete_card(session, &arena, &unfolded, card);
    ledger_commit(session->ledger);
    const int *counts = unread_count(session, &arena, &unfolded.copies);
    bool is_counted = counts != NULL;
    ARRAY_EACH (card, &unfolded.cards)
        (*card)->unread = is_counted ? (*card)->unread + *counts++ : -1;
    arena_free(&arena);
    return is_counted;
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
        card->is_unanswered ? "unanswered" : NULL, card->mentions_me_late ? "mentions you" : NULL,
        card->is_muted ? "muted" : NULL};
    struct names words = {0};
    for (size_t i = 0; i < COUNT_OF(remarks); i++)
        if (remarks[i])
            names_add(arena, &words, remarks[i]);
    return names_join(arena, &words, ", ");
}
