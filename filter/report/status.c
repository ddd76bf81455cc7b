/* The board, on one screen or as JSON. */
#include "gitbox/report/board.h"

#include <string.h>

#include "gitbox/report/output.h"
#include "gitbox/work/session.h"

enum { AGE_WIDTH = 4, UNREAD_WIDTH = 11, MIN_TITLE_WIDTH = 12, GAPS = 4 };

struct screen {
    struct arena *arena;
    const struct board *board;
    size_t width, name_width;
    bool has_excerpts;
};

static bool is_worth_a_line(const struct board *board, const struct card *card)
{
    bool is_recent = card->date >= board->period.since || card->renewed >= board->period.since;
    return (is_recent || card->reason == REASON_REVIEW) && !card->is_muted;
}

static int urgency_of(const struct card *card)
{
    return state_is_finished(card->state) ? 2 * card->mentions_me_late
                                          : 1 + 2 * card->is_unanswered;
}

/* The lists but the first take turns at the lines that are left. */
static bool show_another(const struct board *board, const struct cards *list)
{
    struct card *next = NULL;
    ARRAY_EACH (card, list)
        if (!card->is_shown && is_worth_a_line(board, card) &&
            (!next || urgency_of(card) > urgency_of(next)))
            next = card;
    if (next)
        next->is_shown = true;
    return next != NULL;
}

/* No turn of the period is left out, however many there are. Returns whether they get two lines. */
static bool choose_one_screen(struct board *board)
{
    enum { FRAME = 3 }; /* a gap, a heading, and the count of what is left out */
    int left = (int)output_rows() - 2 - FRAME - (board->doubted.count ? 2 : 0), turns = 0;
    ARRAY_EACH (card, &board->lists[LIST_TURN])
        turns += card->is_shown = is_worth_a_line(board, card);
    for (enum list list = LIST_WAITING; list < LIST_OTHER; list++)
        left -= board->lists[list].count ? FRAME - 1 : 0;
    bool has_excerpts = 2 * turns <= left;
    left -= has_excerpts ? 2 * turns : turns;
    for (int before = 0; left > 0 && left != before;) {
        before = left;
        for (enum list list = LIST_WAITING; list < LIST_OTHER && left > 0; list++)
            left -= show_another(board, &board->lists[list]);
    }
    return has_excerpts;
}

static const char *name_cell(const struct screen *screen, const struct card *card)
{
    struct arena *arena = screen->arena;
    struct span cell = span_of(text_fit(arena, thread_short_name(card->name), screen->name_width));
    struct span name = span_trim_end(cell);
    return arena_printf(arena, "%s%s",
                        hyperlink(arena, card->url, paint(arena, BOLD, arena_string(arena, name))),
                        span_end(name));
}

/* The title gives way to the remarks, down to its least width. */
static const char *title_cell(const struct screen *screen, const char *title, const char *remarks)
{
    struct arena *arena = screen->arena;
    size_t room = screen->width - screen->name_width - AGE_WIDTH - UNREAD_WIDTH - GAPS;
    size_t width = *remarks ? strlen(remarks) + 1 : 0;
    width = width + MIN_TITLE_WIDTH > room ? room - MIN_TITLE_WIDTH : width;
    remarks = text_fit(arena, arena_printf(arena, " %s", remarks), width);
    return arena_printf(arena, "%s%s", text_fit(arena, title, room - width),
                        paint(arena, YELLOW, remarks));
}

static void print_excerpt(const struct screen *screen, const struct card *card)
{
    struct arena *arena = screen->arena;
    const char *reason = card_reason(arena, card);
    const char *line = arena_printf(arena, "%s%s%s", reason, *card->said ? ": " : "", card->said);
    struct span rest = span_of(shortened(arena, line, screen->width - 4));
    bool is_whole = span_take(&rest, reason);
    printf("    %s%.*s\n", is_whole ? paint(arena, YELLOW, reason) : "", (int)rest.len, rest.data);
}

static void print_card(const struct screen *screen, const struct card *card)
{
    struct arena *arena = screen->arena;
    bool is_turn = card->reason != REASON_NONE, has_excerpt = is_turn && screen->has_excerpts;
    const char *remarks =
        is_turn && !has_excerpt ? card_reason(arena, card) : card_remarks(arena, card);
    const char *unread = card->unread > 0 ? arena_printf(arena, "%d unread", card->unread) : "";
    printf("  %s %s %*s%*s\n", name_cell(screen, card), title_cell(screen, card->title, remarks),
           AGE_WIDTH, age_in_brief(arena, screen->board->now - card->date),
           *unread ? UNREAD_WIDTH : 0, unread);
    if (has_excerpt)
        print_excerpt(screen, card);
}

static size_t count_shown(const struct cards *list)
{
    size_t shown = 0;
    ARRAY_EACH (card, list)
        shown += card->is_shown;
    return shown;
}

static void print_list(const struct screen *screen, enum list list)
{
    struct arena *arena = screen->arena;
    const struct cards *cards = &screen->board->lists[list];
    size_t shown = count_shown(cards);
    bool is_cut = shown < cards->count && list != LIST_TURN;
    printf("%s%s (%s%zu)\n", list == LIST_TURN ? "" : "\n",
           paint(arena, BOLD, list_names[list].title),
           is_cut ? arena_printf(arena, "%zu of ", shown) : "", cards->count);
    ARRAY_EACH (card, cards)
        if (card->is_shown)
            print_card(screen, card);
    if (list == LIST_TURN && shown < cards->count)
        printf("  %zu %s older than %s\n", cards->count - shown,
               cards->count - shown == 1 ? "is" : "are",
               local_day(arena, screen->board->period.since));
    else if (!cards->count)
        printf("  Nothing waits for you.\n");
}

static void print_screen(struct arena *arena, const struct board *board, bool has_excerpts)
{
    struct screen screen = {.arena = arena,
                            .board = board,
                            .width = output_columns() - 1,
                            .has_excerpts = has_excerpts};
    size_t widest = screen.width - AGE_WIDTH - UNREAD_WIDTH - MIN_TITLE_WIDTH - GAPS, unlisted = 0;
    for (enum list list = 0; list < LIST_COUNT; list++) {
        ARRAY_EACH (card, &board->lists[list]) {
            size_t width = card->is_shown ? strlen(thread_short_name(card->name)) : 0;
            screen.name_width = width > screen.name_width ? width : screen.name_width;
            unlisted += !card->is_shown;
        }
    }
    screen.name_width = screen.name_width < widest ? screen.name_width : widest;
    const struct cards *other = &board->lists[LIST_OTHER];
    for (enum list list = 0; list < LIST_COUNT; list++)
        if (list == LIST_TURN ||
            (list == LIST_OTHER ? count_shown(other) : board->lists[list].count))
            print_list(&screen, list);
    if (board->doubted.count)
        printf("\n%s\n", paint(arena, YELLOW, board_doubts(arena, board)));
    if (!unlisted)
        return;
    const char *others = arena_printf(arena, "%s had mail since %s. ",
                                      counted(arena, (int64_t)other->count, "other thread"),
                                      local_day(arena, board->period.since));
    printf("\n%s\n",
           paint(arena, DIM,
                 arena_printf(arena, "%s--all lists everything.", other->count ? others : "")));
}

static json_t *card_json(const struct card *card, enum list list)
{
    const struct field fields[] = {
        {"thread", json_text(card->name)},
        {"title", json_text(card->title)},
        {"url", json_text(card->url)},
        {"state", json_text(state_names[card->state])},
        {"author", json_text(card->author)},
        {"unread", card->unread < 0 ? json_null() : json_integer(card->unread)},
        {"last_post", json_time(card->last_post)},
        {"muted", json_boolean(card->is_muted)},
        {"unanswered", json_boolean(card->is_unanswered)},
        {"mentioned", json_boolean(card->mentions_me_late)},
        {NULL},
    };
    json_t *object = review_add_json(json_fields(fields), &card->review);
    if (list != LIST_TURN)
        return object;
    const struct field of_turn[] = {
        {"reason", json_text(reason_names[card->reason])},
        {"by", json_text(card->cause.kind == ACT_PAST_REQUEST ? NULL : card->cause.actor)},
        {"team", json_text(turn_is_for_team(&card->cause) ? card->cause.whom : NULL)},
        {"since", json_time(card->date)},
        {"said", json_text(card->said)},
        {NULL},
    };
    if (json_object_update_new(object, json_fields(of_turn)) != 0)
        out_of_memory();
    return object;
}

static json_t *board_json(const struct board *board)
{
    struct field fields[LIST_COUNT + 2] = {
        [LIST_COUNT] = {.name = "doubted", .value = json_array()}};
    /* A list too, so that a script can go through all of them alike. */
    ARRAY_EACH (notice, &board->doubted)
        json_append(fields[LIST_COUNT].value,
                    JSON_OBJECT({"thread", json_null()}, {"date", json_time(notice->date)},
                                {"sign", json_text(doubt_names[notice->cause])}));
    for (enum list list = 0; list < LIST_COUNT; list++) {
        fields[list] = (struct field){.name = list_names[list].key, .value = json_array()};
        ARRAY_EACH (card, &board->lists[list])
            json_append(fields[list].value, card_json(card, list));
    }
    return json_fields(fields);
}

bool report_status(struct session *session, struct board *board, bool all, bool json)
{
    bool has_excerpts = all || json || choose_one_screen(board);
    for (enum list list = 0; list < LIST_COUNT; list++)
        ARRAY_EACH (card, &board->lists[list])
            card->is_shown |= all || json;
    bool is_counted = board_complete(session, board);
    if (json)
        print_json(board_json(board), "\n");
    else
        print_screen(session->arena, board, has_excerpts);
    return is_counted;
}
