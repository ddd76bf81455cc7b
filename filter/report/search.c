/* `search`. One pass over the texts finds the threads that may have a match. Their transcripts then
 * decide, so that what is found is what `show` prints. */
#include "gitbox/report.h"

#include <stdlib.h>

#include "gitbox/base/complain.h"
#include "gitbox/work/session.h"
#include "transcript.h"

struct hit {
    const char *thread, *actor, *url, *line;
    time_t date;
    size_t position; /* among all, as they were found */
};

struct searching {
    struct session *session;
    const struct search *search;
    ARRAY_OF(struct hit) hits;
    int64_t undecided; /* comments on which the pattern gave up */
    int64_t missing;   /* and those of which neither the ledger nor the mailbox has the text */
};

static bool may_match(struct span texts, const void *pattern)
{
    while (texts.len)
        if (pattern_search(pattern, span_take_until(&texts, NOTICE_SEPARATOR), &(size_t){0}))
            return true;
    return false;
}

static struct span line_at(struct span text, size_t offset)
{
    while (offset && text.data[offset - 1] != '\n')
        offset--;
    text = span_from(text, offset);
    return span_trim(span_take_until(&text, '\n'));
}

static enum match find_line(const struct pattern *pattern, struct span text, struct span *line)
{
    size_t offset = 0;
    enum match match = pattern_search(pattern, text, &offset);
    if (match == MATCH_YES)
        *line = line_at(text, offset);
    return match;
}

/* Parsing is slow, so it is done only if the line that matches may be hidden. */
static enum match find_shown_line(struct arena *arena, const struct pattern *pattern,
                                  struct span text, struct span *line)
{
    enum match match = find_line(pattern, text, line);
    if (match != MATCH_YES || !comment_may_hide(span_between(text.data, span_end(*line))))
        return match;
    return find_line(pattern, comment_shown(arena, text), line);
}

static void search_passage(struct searching *searching, struct arena *scratch,
                           const struct thread_key *key, const struct thread *thread,
                           const struct passage *passage)
{
    struct arena *arena = searching->session->arena;
    ARRAY_EACH (remark, &passage->remarks) {
        struct span line = {0};
        enum match match =
            find_shown_line(scratch, searching->search->pattern, remark->text, &line);
        searching->undecided += match == MATCH_GAVE_UP;
        if (match != MATCH_YES)
            continue;
        struct hit hit = {.thread = thread_name(arena, key),
                          .actor = printable_name(arena, passage->first->actor),
                          .url = printable_url(arena, key, thread, passage->first->post),
                          .line = text_line(arena, line),
                          .date = passage->date,
                          .position = searching->hits.count};
        *ARRAY_PUSH(arena, &searching->hits) = hit;
    }
}

static void search_thread(struct searching *searching, const struct thread_key *key)
{
    struct session *session = searching->session;
    struct arena arena = {0};
    struct thread thread = ledger_thread(session->ledger, &arena, key, 0);
    struct copies copies = ledger_copies(session->ledger, &arena, key);
    ledger_read_texts(session->ledger, &arena, &copies);
    texts_recover(session, &copies);
    ARRAY_EACH (copy, &copies)
        searching->missing +=
            copy->text_digest && !copy->public_text.len && !copy->paths.data && !copy->standing;
    struct transcript transcript = transcript_of(&arena, &copies);
    ARRAY_EACH (passage, &transcript)
        if (!passage->is_removed && passage->date >= searching->search->since)
            search_passage(searching, &arena, key, &thread, passage);
    arena_free(&arena);
}

static int newest_first(const void *a, const void *b)
{
    const struct hit *left = a, *right = b;
    if (left->date != right->date)
        return left->date > right->date ? -1 : 1;
    return left->position > right->position ? -1 : 1;
}

static void print_hit(const struct hit *hit, size_t before, bool json)
{
    enum { INDENT = 4 };
    struct arena arena = {0};
    if (json) {
        print_json_item(JSON_OBJECT({"thread", json_text(hit->thread)},
                                    {"actor", json_text(hit->actor)},
                                    {"date", json_time(hit->date)}, {"url", json_text(hit->url)},
                                    {"text", json_text(hit->line)}),
                        before);
    } else if (output_is_terminal()) {
        printf("%s%s  %s, %s\n%s\n%*s", before ? "\n" : "",
               paint(&arena, BOLD, thread_short_name(hit->thread)), hit->actor,
               local_day(&arena, hit->date), paint(&arena, DIM, hit->url), INDENT, "");
        print_wrapped(hit->line, INDENT);
    } else {
        printf("%s\t%s\t%s\t%s\t%s\n", hit->thread, hit->actor,
               time_for_programs(&arena, hit->date), hit->url, hit->line);
    }
    arena_free(&arena);
}

void report_search(struct session *session, const struct search *search, bool json)
{
    struct arena *arena = session->arena;
    struct searching searching = {.session = session, .search = search};
    ledger_look(session->ledger);
    struct text_test test = {.accepts = may_match, .context = search->pattern};
    struct thread_keys keys = query_threads_by_text(session->ledger, arena, search->since, test);
    struct thread_keys shed = query_threads_lacking_text(session->ledger, arena, search->since);
    ARRAY_EACH (key, &shed)
        *ARRAY_PUSH(arena, &keys) = *key;
    keys = threads_resolve(session, keys, search->repo);
    ARRAY_EACH (key, &keys)
        search_thread(&searching, key);
    ledger_commit(session->ledger);
    if (searching.missing)
        complain("the ledger no longer has the text of %s, and the mail was not found",
                 counted(arena, searching.missing, "comment"));
    if (searching.undecided)
        complain("the pattern was too slow for %s; try a simpler one",
                 counted(arena, searching.undecided, "comment"));

    if (searching.hits.count)
        qsort(searching.hits.items, searching.hits.count, sizeof(struct hit), newest_first);
    printf("%s", json ? "[" : "");
    ARRAY_EACH (hit, &searching.hits)
        print_hit(hit, (size_t)(hit - searching.hits.items), json);
    print_list_end(searching.hits.count, "No comment matches.", json);
}
