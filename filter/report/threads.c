#include "gitbox/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "gitbox/base/complain.h"
#include "gitbox/report/review.h"
#include "gitbox/rules/turn.h"
#include "gitbox/work/session.h"
#include "transcript.h"

/* In the order of a pipe's columns, which scripts rely on. */
enum cell { NAME, STATE, MAILS, AUTHOR, REVIEWERS, ACTOR, TITLE, DATE, PERSON, PERSON_DATE, CELLS };

struct line {
    const char *cells[CELLS];
};

struct overview {
    struct session *session;
    const struct thread_choice *choice;
    bool json;
    size_t count;
    struct table histories;
    ARRAY_OF(struct line) lines; /* for a terminal, whose columns depend on all of them */
};

static int by_key(const void *a, const void *b)
{
    return thread_key_compare(a, b);
}

struct thread_keys threads_resolve(struct session *session, struct thread_keys keys,
                                   const char *repo)
{
    struct thread_keys kept = {0};
    ARRAY_EACH (key, &keys)
        *key = config_resolve(session->arena, session->config, key);
    if (keys.count)
        qsort(keys.items, keys.count, sizeof *keys.items, by_key);
    ARRAY_EACH (key, &keys)
        if ((key == keys.items || by_key(key - 1, key) != 0) &&
            (!repo || config_repo_is_meant(session->arena, session->config, repo, key)))
            *ARRAY_PUSH(session->arena, &kept) = *key;
    return kept;
}

static int by_name(const void *a, const void *b)
{
    const struct thread_row *left = a, *right = b;
    return thread_key_compare(&left->key, &right->key);
}

static struct thread_list join_aliases(struct session *session, struct thread_list rows)
{
    struct thread_list joined = {0};
    ARRAY_EACH (row, &rows)
        row->key = config_resolve(session->arena, session->config, &row->key);
    if (rows.count)
        qsort(rows.items, rows.count, sizeof *rows.items, by_name);
    ARRAY_EACH (row, &rows) {
        if (row == rows.items || by_name(row - 1, row) != 0) {
            *ARRAY_PUSH(session->arena, &joined) = *row;
            continue;
        }
        struct thread_row *same = &joined.items[joined.count - 1];
        same->mails += row->mails;
        same->folded += row->folded;
        same->last_date = row->last_date > same->last_date ? row->last_date : same->last_date;
    }
    return joined;
}

struct thread_list threads_after_aliases(struct session *session, time_t since)
{
    return join_aliases(session, query_threads(session->ledger, session->arena, since));
}

static int latest_first(const void *a, const void *b)
{
    const struct thread_row *left = a, *right = b;
    if (left->last_date != right->last_date)
        return left->last_date > right->last_date ? -1 : 1;
    return by_name(a, b);
}

/* Conditions on a mail hold of a thread if one of its mails meets them all. */
static enum match try_where(struct session *session, struct arena *arena, const struct where *where,
                            const struct thread_key *key, struct situation situation)
{
    struct copies copies = {0};
    if (where->depth == WHERE_THREAD)
        *ARRAY_PUSH(arena, &copies) = (struct copy){.key = *key, .actor = "", .post = ""};
    else
        copies = ledger_copies(session->ledger, arena, key);
    if (where->depth == WHERE_TEXTS) {
        ledger_read_texts(session->ledger, arena, &copies);
        texts_recover(session, &copies);
    }
    enum match match = MATCH_NO;
    ARRAY_EACH (copy, &copies) {
        if (match == MATCH_YES || copy->standing == CAUSE_SUPERSEDED)
            continue;
        situation.notice = notice_of_copy(arena, copy, situation.thread);
        situation.verdict = copy->verdict;
        enum match own = where_holds(where, situation);
        match = own == MATCH_NO ? match : own;
    }
    if (match == MATCH_GAVE_UP)
        complain("a pattern was too slow for %s, which stays listed", thread_name(arena, key));
    return match;
}

static bool is_chosen(const struct overview *overview, struct arena *arena,
                      const struct thread_key *key, const struct thread *thread, enum mark mark)
{
    struct session *session = overview->session;
    const struct thread_choice *choice = overview->choice;
    const struct situation situation = {.thread = thread,
                                        .followed = mark == MARK_FOLLOW,
                                        .muted = mark == MARK_MUTE,
                                        .now = time(NULL)};
    if (choice->only_mine && !situation.followed && !rules_involved(session->config, thread))
        return false;
    if (choice->only_done &&
        (!(thread->done || thread->done_date) || turn_of(arena, session->config, thread).act))
        return false;
    if (choice->where && try_where(session, arena, choice->where, key, situation) == MATCH_NO)
        return false;
    return !choice->unless ||
           try_where(session, arena, choice->unless, key, situation) != MATCH_YES;
}

/* The latest by anyone but a robot; its actor is "" if there is none. */
static struct deed last_by_person(struct arena *arena, const struct session *session,
                                  const struct thread_row *row, const struct thread *thread)
{
    if (!config_is_bot(session->config, thread->last_actor))
        return (struct deed){.actor = thread->last_actor, .date = thread->last_date};
    struct deed last = {.actor = ""};
    struct deeds deeds = query_last_deeds(session->ledger, arena, &row->key);
    ARRAY_EACH (deed, &deeds)
        if (deed->date > last.date && !config_is_bot(session->config, deed->actor))
            last = *deed;
    return last;
}

static json_t *thread_json(struct arena *arena, const struct session *session,
                           const struct thread_row *row, const struct thread *thread,
                           enum mark mark, const char **brief)
{
    struct deed last = last_by_person(arena, session, row, thread);
    struct review review = review_of(arena, session->config, thread);
    struct review_facts facts = review_facts_of(arena, thread, &review);
    struct names reviewers = review_reviewers(arena, thread, &review);
    const struct field fields[] = {
        {"thread", json_text(thread_name(arena, &row->key))},
        {"type", json_text(row->mails || row->last_date ? type_names[thread->type] : NULL)},
        {"state", json_text(state_names[thread->state])},
        {"title", json_text(thread->title)},
        {"author", json_person(thread->author)},
        {"reviewers", json_names(&reviewers)},
        {"last_actor", json_person(thread->last_actor)},
        {"last_date", json_time(thread->last_date)},
        {"last_person", json_person(last.actor)},
        {"last_person_date", json_time(last.date)},
        {"mails", json_integer(row->mails)},
        {"folded", json_integer(row->folded)},
        {"mark", json_text(mark_names[mark])},
        {NULL},
    };
    *brief = review_in_brief(arena, &facts);
    return review_add_json(json_fields(fields), &facts);
}

static const char *cell_of(struct arena *arena, const json_t *value)
{
    if (json_is_integer(value))
        return arena_printf(arena, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    struct names items = {0};
    for (size_t i = 0; i < json_array_size(value); i++)
        names_add(arena, &items, cell_of(arena, json_array_get(value, i)));
    const char *text = json_is_string(value) ? json_string_value(value) : "-";
    return items.count ? names_join(arena, &items, ",") : text_line(arena, span_of(text));
}

static struct line line_of(struct arena *arena, const json_t *object, enum state state)
{
    static const char *const keys[CELLS] = {"thread",      "state",           "mails", "author",
                                            "reviewers",   "last_actor",      "title", "last_date",
                                            "last_person", "last_person_date"};
    struct line line;
    for (enum cell cell = 0; cell < CELLS; cell++)
        line.cells[cell] = cell_of(arena, json_object_get(object, keys[cell]));
    line.cells[STATE] = state == STATE_UNKNOWN ? "-" : line.cells[STATE];
    return line;
}

static void keep_for_terminal(struct overview *overview, struct line line, time_t date,
                              const char *brief)
{
    struct arena *arena = overview->session->arena;
    line.cells[NAME] = thread_short_name(line.cells[NAME]);
    line.cells[DATE] = date ? local_day(arena, date) : "-";
    if (*brief)
        line.cells[TITLE] = arena_printf(arena, "(%s) %s", brief, line.cells[TITLE]);
    *ARRAY_PUSH(arena, &overview->lines) = line;
}

static void list_thread(struct arena *arena, struct overview *overview,
                        const struct thread_row *row)
{
    struct session *session = overview->session;
    struct thread thread = query_whole_thread(session->ledger, arena, &row->key,
                                              overview->choice->needs, &overview->histories);
    enum mark mark = marks_find(&session->marks, session->config, &row->key);
    if (!is_chosen(overview, arena, &row->key, &thread, mark))
        return;
    const char *brief;
    json_t *object = thread_json(arena, session, row, &thread, mark, &brief);
    if (overview->json) {
        print_json_item(json_incref(object), overview->count);
    } else if (output_is_terminal()) {
        keep_for_terminal(overview, line_of(session->arena, object, thread.state), row->last_date,
                          brief);
    } else {
        struct line line = line_of(arena, object, thread.state);
        printf("%s\n",
               names_join(arena, &(struct names){.items = line.cells, .count = CELLS}, "\t"));
    }
    json_decref(object);
    overview->count++;
}

/* The width of each column, or 0 to leave it out. Titles come before all but the first few. */
static void choose_widths(const struct overview *overview, const struct line *heading,
                          size_t widths[CELLS])
{
    static const struct {
        enum cell cell;
        size_t most;
    } wishes[] = {{.cell = NAME, .most = 44},   {.cell = STATE, .most = 6},
                  {.cell = DATE, .most = 10},   {.cell = TITLE, .most = 48},
                  {.cell = AUTHOR, .most = 16}, {.cell = PERSON, .most = 16},
                  {.cell = MAILS, .most = 5},   {.cell = REVIEWERS, .most = 16}};
    size_t left = output_columns();
    for (size_t i = 0; i < COUNT_OF(wishes); i++) {
        enum cell cell = wishes[i].cell;
        size_t width = 0;
        ARRAY_EACH (line, &overview->lines)
            if (strcmp(line->cells[cell], "-") != 0 && strlen(line->cells[cell]) > width)
                width = strlen(line->cells[cell]);
        if (width && width < strlen(heading->cells[cell]))
            width = strlen(heading->cells[cell]);
        width = width < wishes[i].most ? width : wishes[i].most;
        widths[cell] = width < left ? width : cell == TITLE ? left - 1 : 0;
        left -= widths[cell] ? widths[cell] + 1 : 0;
    }
    widths[TITLE] += left;
}

static void print_fitted(const struct line *line, const size_t widths[CELLS], enum colour colour)
{
    static const enum cell order[] = {NAME, STATE, MAILS, DATE, AUTHOR, REVIEWERS, PERSON};
    struct arena arena = {0};
    struct names shown = {0};
    for (size_t i = 0; i < COUNT_OF(order); i++)
        if (widths[order[i]])
            names_add(&arena, &shown, text_fit(&arena, line->cells[order[i]], widths[order[i]]));
    names_add(&arena, &shown, shortened(&arena, line->cells[TITLE], widths[TITLE]));
    printf("%s\n", paint(&arena, colour, names_join(&arena, &shown, " ")));
    arena_free(&arena);
}

static void print_table(const struct overview *overview)
{
    static const struct line heading = {
        .cells = {"THREAD", "STATE", "MAILS", "AUTHOR", "REVIEW", "", "TITLE", "DATE", "LAST"}};
    size_t widths[CELLS] = {0};
    choose_widths(overview, &heading, widths);
    print_fitted(&heading, widths, BOLD);
    ARRAY_EACH (line, &overview->lines)
        print_fitted(line, widths, PLAIN);
}

/* What can be told without the thread's facts. If finished threads are asked for, the row gets the
 * date of its end. */
static bool is_candidate(struct session *session, struct arena *arena,
                         const struct thread_choice *choice, struct thread_row *row)
{
    if (row->last_date < choice->since ||
        (choice->mark && choice->mark != marks_find(&session->marks, session->config, &row->key)) ||
        (choice->repo && !config_repo_is_meant(arena, session->config, choice->repo, &row->key)))
        return false;
    if (choice->state == STATE_UNKNOWN)
        return true;
    struct thread thread = ledger_thread(session->ledger, arena, &row->key, 0);
    if (!state_is_finished(thread.state))
        return choice->state == STATE_OPEN;
    row->last_date = thread.state_date;
    return choice->state == thread.state && thread.state_date >= choice->since;
}

void report_threads(struct session *session, const struct thread_choice *choice, bool json)
{
    struct overview overview = {
        .session = session, .choice = choice, .json = json, .histories.arena = session->arena};
    struct arena arena = {0};
    struct thread_list all = query_threads(session->ledger, session->arena, 0), wanted = {0};
    ARRAY_EACH (thread, &session->marks.threads)
        if (choice->mark)
            ARRAY_PUSH(session->arena, &all)->key = (*thread)->key;
    all = join_aliases(session, all);
    ARRAY_EACH (row, &all) {
        if (is_candidate(session, &arena, choice, row))
            *ARRAY_PUSH(session->arena, &wanted) = *row;
        arena_free(&arena);
    }
    if (wanted.count)
        qsort(wanted.items, wanted.count, sizeof *wanted.items, latest_first);

    printf("%s", json ? "[" : "");
    ARRAY_EACH (row, &wanted) {
        list_thread(&arena, &overview, row);
        arena_free(&arena);
    }
    if (overview.lines.count)
        print_table(&overview);
    print_list_end(overview.count, "No threads.", json);
}
