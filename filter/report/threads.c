#include "gitbox/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "gitbox/report/review.h"
#include "gitbox/work/session.h"

enum { STATE_WIDTH = 6, MAILS_WIDTH = 5, DATE_WIDTH = 10, MAX_NAME_WIDTH = 24 };
enum { MAX_PERSON_WIDTH = 16, ROOM_FOR_REVIEWERS = 100 };

struct listing {
    struct session *session;
    const struct thread_choice *choice;
    bool json;
    int name_width;
    size_t printed;
};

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

static const char *short_name(struct arena *arena, const struct thread_row *row)
{
    return thread_short_name(thread_name(arena, &row->key));
}

static bool is_wanted(struct arena *arena, const struct listing *listing,
                      const struct thread_row *row)
{
    const char *wanted = listing->choice->repo;
    const struct session *session = listing->session;
    enum mark mark = listing->choice->mark;
    return row->last_date >= listing->choice->since &&
           (!mark || mark == marks_find(&session->marks, session->config, &row->key)) &&
           (!wanted || config_repo_is_meant(arena, session->config, wanted, &row->key));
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

/* In the order of a pipe's columns, which scripts rely on. REVIEW is for a terminal. */
enum {
    NAME,
    STATE,
    MAILS,
    AUTHOR,
    REVIEWERS,
    LAST_ACTOR,
    TITLE,
    DATE,
    PERSON,
    PERSON_DATE,
    REVIEW,
    CELLS
};

static const char *cell_text(struct arena *arena, const char *cell)
{
    return *cell ? printable(arena, cell) : "-";
}

static void print_fitted(struct arena *arena, const struct listing *listing,
                         const char *const cells[CELLS], enum colour colour)
{
    size_t name = (size_t)listing->name_width, left = output_columns() - 1;
    size_t share = (left - name - STATE_WIDTH - MAILS_WIDTH - DATE_WIDTH) / 5;
    size_t person = share < MAX_PERSON_WIDTH ? share : MAX_PERSON_WIDTH;
    const struct {
        size_t cell, width;
    } columns[] = {
        {NAME, name},         {STATE, STATE_WIDTH},
        {MAILS, MAILS_WIDTH}, {DATE, DATE_WIDTH},
        {AUTHOR, person},     {REVIEWERS, output_columns() < ROOM_FOR_REVIEWERS ? 0 : person},
        {PERSON, person},
    };
    struct names shown = {0};
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        if (!columns[i].width)
            continue;
        names_add(arena, &shown,
                  text_fit(arena, cell_text(arena, cells[columns[i].cell]), columns[i].width));
        left -= columns[i].width + 1;
    }
    const char *title = cell_text(arena, cells[TITLE]);
    if (cells[REVIEW] && *cells[REVIEW])
        title = arena_printf(arena, "(%s) %s", cells[REVIEW], title);
    names_add(arena, &shown, shortened(arena, title, left));
    printf("%s\n", paint(arena, colour, names_join(arena, &shown, " ")));
}

/* The reader's own day on a terminal, and the time as JSON has it in a pipe. */
static const char *date_cell(struct arena *arena, time_t when)
{
    if (!when)
        return "";
    return output_is_terminal() ? local_day(arena, when) : time_for_programs(arena, when);
}

static void print_line(struct arena *arena, const struct listing *listing,
                       const struct thread_row *row, const struct thread *thread, struct deed last)
{
    static const char *const titles[CELLS] = {"THREAD", "STATE",           "MAILS", "AUTHOR",
                                              "REVIEW", [TITLE] = "TITLE", "DATE",  "LAST"};
    struct review review = review_of(arena, listing->session->config, thread);
    struct review_facts facts = review_facts_of(arena, thread, &review);
    struct names reviewers = review_reviewers(arena, thread, &review);
    const char *const cells[CELLS] = {
        [NAME] = output_is_terminal() ? short_name(arena, row) : thread_name(arena, &row->key),
        [STATE] = thread->state == STATE_UNKNOWN ? "" : state_names[thread->state],
        [MAILS] = arena_printf(arena, "%" PRId64, row->mails),
        [AUTHOR] = person_name(arena, thread->author),
        [REVIEWERS] = names_join(arena, &reviewers, ","),
        [LAST_ACTOR] = person_name(arena, thread->last_actor),
        [TITLE] = thread->title,
        [DATE] = date_cell(arena, thread->last_date),
        [PERSON] = person_name(arena, last.actor),
        [PERSON_DATE] = date_cell(arena, last.date),
        [REVIEW] = review_in_brief(arena, &facts),
    };
    if (!output_is_terminal()) {
        for (size_t i = 0; i < REVIEW; i++)
            printf("%s%c", cell_text(arena, cells[i]), i + 1 < REVIEW ? '\t' : '\n');
        return;
    }
    if (listing->printed == 0)
        print_fitted(arena, listing, titles, BOLD);
    print_fitted(arena, listing, cells, PLAIN);
}

static json_t *thread_json(struct arena *arena, const struct config *config,
                           const struct thread_row *row, const struct thread *thread,
                           struct deed last, enum mark mark)
{
    struct review review = review_of(arena, config, thread);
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
    return review_add_json(json_fields(fields), &facts);
}

static void list_thread(struct arena *arena, struct listing *listing, const struct thread_row *row)
{
    const struct session *session = listing->session;
    struct thread thread =
        ledger_thread(session->ledger, arena, &row->key, NEEDS_FACTS | NEEDS_TIMELINE);
    enum mark mark = marks_find(&session->marks, session->config, &row->key);
    enum state state = thread.state == STATE_UNKNOWN ? STATE_OPEN : thread.state;
    if (listing->choice->state != STATE_UNKNOWN && listing->choice->state != state)
        return;
    if (listing->choice->only_mine && mark != MARK_FOLLOW &&
        !rules_involved(session->config, &thread))
        return;
    struct deed last = last_by_person(arena, session, row, &thread);
    if (listing->json)
        print_json_item(thread_json(arena, session->config, row, &thread, last, mark),
                        listing->printed);
    else
        print_line(arena, listing, row, &thread, last);
    listing->printed++;
}

void report_threads(struct session *session, const struct thread_choice *choice, bool json)
{
    struct listing listing = {
        .session = session, .choice = choice, .json = json, .name_width = sizeof "THREAD"};
    struct thread_list all = query_threads(session->ledger, session->arena, 0), wanted = {0};
    ARRAY_EACH (thread, &session->marks.threads)
        if (choice->mark)
            ARRAY_PUSH(session->arena, &all)->key = (*thread)->key;
    all = join_aliases(session, all);
    ARRAY_EACH (row, &all) {
        if (!is_wanted(session->arena, &listing, row))
            continue;
        *ARRAY_PUSH(session->arena, &wanted) = *row;
        int width = (int)strlen(short_name(session->arena, row));
        if (width > listing.name_width)
            listing.name_width = width < MAX_NAME_WIDTH ? width : MAX_NAME_WIDTH;
    }
    if (wanted.count)
        qsort(wanted.items, wanted.count, sizeof *wanted.items, latest_first);

    struct arena arena = {0};
    printf("%s", json ? "[" : "");
    ARRAY_EACH (row, &wanted) {
        list_thread(&arena, &listing, row);
        arena_free(&arena);
    }
    printf("%s", json ? "]\n" : "");
    if (listing.printed == 0 && !json && output_is_terminal())
        printf("No threads.\n");
}
