#include "report/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "report/output.h"

enum { STATE_WIDTH = 6, MAILS_WIDTH = 5, MAX_NAME_WIDTH = 28, GAPS = 6 };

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

struct thread_list threads_after_aliases(struct session *session, time_t since)
{
    struct thread_list rows = query_threads(session->ledger, session->arena, since), joined = {0};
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

static int latest_first(const void *a, const void *b)
{
    const struct thread_row *left = a, *right = b;
    if (left->last_date != right->last_date)
        return left->last_date > right->last_date ? -1 : 1;
    return by_name(a, b);
}

static const char *short_name(struct arena *arena, const struct thread_row *row)
{
    struct span name = span_of(thread_name(arena, &row->key));
    span_take(&name, "apache/");
    return name.data;
}

static bool is_wanted(struct arena *arena, const struct listing *listing,
                      const struct thread_row *row)
{
    const char *wanted = listing->choice->repo;
    if (row->last_date < listing->choice->since)
        return false;
    if (!wanted)
        return true;
    struct thread_key named;
    return config_repo_fits(listing->session->config, wanted, &row->key) ||
           (repo_parse(arena, span_of(wanted), &named) && strcmp(named.host, row->key.host) == 0 &&
            strcmp(config_canonical_repo(listing->session->config, &named), row->key.repo) == 0);
}

enum { NAME, STATE, MAILS, AUTHOR, REVIEWERS, LAST, TITLE, CELL_COUNT };

/* On a terminal each cell is cut to fit; in a pipe nothing is, and tabs keep the cells apart. */
static void print_cells(struct arena *arena, const struct listing *listing,
                        const char *const cells[CELL_COUNT], enum colour colour)
{
    size_t spare =
        output_columns() - 1 - (size_t)listing->name_width - STATE_WIDTH - MAILS_WIDTH - GAPS;
    size_t person = spare / 6 < 16 ? spare / 6 : 16;
    const size_t widths[CELL_COUNT] = {
        (size_t)listing->name_width, STATE_WIDTH, MAILS_WIDTH, person, person, person,
        spare - 3 * person};
    struct names shown = {0};
    bool fit = output_is_terminal();
    for (size_t i = 0; i < CELL_COUNT; i++) {
        const char *cell = *cells[i] ? text_line(arena, span_of(cells[i])) : "-";
        names_add(arena, &shown, fit ? text_fit(arena, cell, widths[i]) : cell);
    }
    struct span line = span_trim_end(span_of(names_join(arena, &shown, fit ? " " : "\t")));
    printf("%s\n", paint(arena, colour, arena_string(arena, line)));
}

static void print_line(struct arena *arena, const struct listing *listing,
                       const struct thread_row *row, const struct thread *thread)
{
    static const char *const titles[CELL_COUNT] = {"THREAD", "STATE", "MAILS", "AUTHOR",
                                                   "REVIEW", "LAST",  "TITLE"};
    if (listing->printed == 0 && output_is_terminal())
        print_cells(arena, listing, titles, BOLD);
    struct names reviewers = thread_reviewers(arena, thread);
    const char *const cells[CELL_COUNT] = {
        [NAME] = output_is_terminal() ? short_name(arena, row) : thread_name(arena, &row->key),
        [STATE] = thread->state == STATE_UNKNOWN ? "" : state_names[thread->state],
        [MAILS] = arena_printf(arena, "%" PRId64, row->mails),
        [AUTHOR] = thread->author,
        [REVIEWERS] = names_join(arena, &reviewers, ","),
        [LAST] = thread->last_actor,
        [TITLE] = thread->title,
    };
    print_cells(arena, listing, cells, PLAIN);
}

static json_t *thread_json(struct arena *arena, const struct thread_row *row,
                           const struct thread *thread, enum mark mark)
{
    struct names reviewers = thread_reviewers(arena, thread);
    const struct field fields[] = {
        {"thread", json_text(thread_name(arena, &row->key))},
        {"type", json_text(type_names[thread->type])},
        {"state", json_text(state_names[thread->state])},
        {"title", json_text(thread->title)},
        {"author", json_text(thread->author)},
        {"reviewers", json_names(&reviewers)},
        {"last_actor", json_text(thread->last_actor)},
        {"last_date", json_time(thread->last_date)},
        {"mails", json_integer(row->mails)},
        {"folded", json_integer(row->folded)},
        {"mark", json_text(mark_names[mark])},
        {NULL},
    };
    return json_fields(fields);
}

static void list_thread(struct arena *arena, struct listing *listing, const struct thread_row *row)
{
    const struct session *session = listing->session;
    struct thread thread = ledger_thread(session->ledger, arena, &row->key, true);
    enum mark mark = marks_find(&session->marks, session->config, &row->key);
    enum state state = thread.state == STATE_UNKNOWN ? STATE_OPEN : thread.state;
    if (listing->choice->state != STATE_UNKNOWN && listing->choice->state != state)
        return;
    if (listing->choice->only_mine && mark != MARK_FOLLOW &&
        !rules_involved(session->config, &thread))
        return;
    if (listing->json) {
        printf("%s", listing->printed ? ",\n" : "");
        print_json(thread_json(arena, row, &thread, mark), "");
    } else {
        print_line(arena, listing, row, &thread);
    }
    listing->printed++;
}

void report_threads(struct session *session, const struct thread_choice *choice, bool json)
{
    struct listing listing = {session, choice, json, .name_width = sizeof "THREAD"};
    struct thread_list all = threads_after_aliases(session, 0), wanted = {0};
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
