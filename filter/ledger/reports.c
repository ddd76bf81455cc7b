#include "ledger/reports.h"

#include <stdlib.h>

#include "ledger/threads.h"

static int by_date(const void *a, const void *b)
{
    const struct revision *left = a, *right = b;
    if (left->date != right->date)
        return left->date < right->date ? -1 : 1;
    return (left->arrival > right->arrival) - (left->arrival < right->arrival);
}

struct revisions report_revisions(struct ledger *ledger, struct arena *arena,
                                  const struct thread_key *key, const char *post)
{
    struct revisions revisions = {0};
    struct thread_rows found = threads_find(ledger, arena, key, 0);
    ARRAY_EACH (id, &found.ids) {
        struct rows rows = QUERY(ledger,
                                 "SELECT seq, date, source, actor, text IS NULL, text FROM copies"
                                 " LEFT JOIN revisions ON copy = seq WHERE thread = ? AND post = ?"
                                 " AND text_digest AND verdict IN ('new', 'revised', 'stale')",
                                 INT(*id), TEXT(post));
        while (sql_next(&rows)) {
            struct revision *revision = ARRAY_PUSH(arena, &revisions);
            revision->arrival = sql_integer(&rows);
            revision->date = (time_t)sql_integer(&rows);
            revision->source = (enum source)sql_choice(&rows, source_names);
            revision->actor = sql_text(&rows, arena);
            revision->pruned = sql_integer(&rows) != 0;
            struct span text = sql_blob(&rows, arena);
            revision->text = span_take_until(&text, NOTICE_SEPARATOR);
        }
    }
    if (revisions.count)
        qsort(revisions.items, revisions.count, sizeof *revisions.items, by_date);
    return revisions;
}

struct thread_list report_threads(struct ledger *ledger, struct arena *arena)
{
    struct thread_list list = {0};
    struct rows rows = QUERY(ledger,
                             "SELECT repo, number, count(seq), total(folded != ''), last_date"
                             " FROM threads LEFT JOIN copies ON thread = threads.id"
                             " GROUP BY threads.id",
                             NO_PARAMETERS);
    while (sql_next(&rows)) {
        struct thread_row *row = ARRAY_PUSH(arena, &list);
        row->repo = sql_text(&rows, arena);
        row->number = sql_integer(&rows);
        row->mails = sql_integer(&rows);
        row->folded = sql_integer(&rows);
        row->last_date = (time_t)sql_integer(&rows);
    }
    return list;
}

static struct tallies read_tallies(struct rows rows, struct arena *arena)
{
    struct tallies tallies = {0};
    while (sql_next(&rows)) {
        struct tally *tally = ARRAY_PUSH(arena, &tallies);
        tally->name = sql_text(&rows, arena);
        tally->mails = sql_integer(&rows);
        tally->folded = sql_integer(&rows);
    }
    return tallies;
}

struct tallies report_actors(struct ledger *ledger, struct arena *arena)
{
    return read_tallies(QUERY(ledger,
                              "SELECT actor, count(*), total(folded != '') FROM copies"
                              " GROUP BY 1 ORDER BY 2 DESC, 1",
                              NO_PARAMETERS),
                        arena);
}

struct tallies report_causes(struct ledger *ledger, struct arena *arena)
{
    return read_tallies(QUERY(ledger,
                              "SELECT CASE folded WHEN 'repeat' THEN verdict ELSE folded END,"
                              " count(*), total(folded != '') FROM copies"
                              " GROUP BY 1 ORDER BY 2 DESC, 1",
                              NO_PARAMETERS),
                        arena);
}

void report_tags(struct ledger *ledger, time_t since, void (*each)(const struct tagged *, void *),
                 void *context)
{
    struct arena arena = {0};
    struct rows rows = QUERY(ledger,
                             "SELECT message_id, group_concat(tags, ' '), count(*),"
                             " total(folded != '') FROM copies WHERE message_id != ''"
                             " GROUP BY message_id HAVING max(changed) >= ?",
                             INT(since));
    while (sql_next(&rows)) {
        struct tagged tagged;
        tagged.message_id = sql_text(&rows, &arena);
        tagged.tags = sql_blob(&rows, &arena).data;
        tagged.copies = sql_integer(&rows);
        tagged.folded = sql_integer(&rows);
        each(&tagged, context);
        arena_free(&arena);
    }
}
