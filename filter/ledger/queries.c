#include "gitbox/ledger/queries.h"

#include "gitbox/base/digest.h"
#include "internal.h"

struct thread query_recent_thread(struct ledger *ledger, struct arena *arena,
                                  const struct thread_key *key, time_t since)
{
    struct thread_ids ids = {0};
    struct thread thread = threads_read(ledger, arena, key, NEEDS_TIMELINE, &ids);
    if (!state_is_finished(thread.state) && thread.last_date >= since)
        thread.known = facts_recall(ledger, arena, key, &ids);
    return thread;
}

struct thread query_whole_thread(struct ledger *ledger, struct arena *arena,
                                 const struct thread_key *key, unsigned needs,
                                 struct table *histories)
{
    uint64_t repo = digest_add(digest_of(span_of(key->host)), span_of(key->repo));
    if ((needs & NEEDS_HISTORY) && !table_get(histories, repo))
        table_set(histories, repo, (void *)facts_history(ledger, histories->arena, key));
    struct thread thread = ledger_thread(ledger, arena, key, NEEDS_FACTS | NEEDS_TIMELINE);
    thread.known->history = table_get(histories, repo);
    return thread;
}

struct thread_list query_threads(struct ledger *ledger, struct arena *arena, time_t since)
{
    struct thread_list list = {0};
    struct rows rows =
        QUERY(ledger,
              "SELECT " KEY_COLUMNS ", count(seq) AS mails, total(folded != '') AS folded,"
              " last_date FROM threads LEFT JOIN copies ON thread = threads.id AND date >= :since"
              " GROUP BY threads.id",
              INT(":since", since));
    while (sql_next(&rows)) {
        struct thread_row *row = ARRAY_PUSH(arena, &list);
        row->key = threads_read_key(&rows, arena);
        row->mails = sql_integer(&rows, "mails");
        row->folded = sql_integer(&rows, "folded");
        row->last_date = (time_t)sql_integer(&rows, "last_date");
    }
    return list;
}

struct deeds query_last_deeds(struct ledger *ledger, struct arena *arena,
                              const struct thread_key *key)
{
    struct deeds deeds = {0};
    struct thread_ids ids = threads_find(ledger, arena, key);
    ARRAY_EACH (id, &ids) {
        /* What was only learned has left facts, but no copies. */
        struct rows rows = QUERY(ledger,
                                 "SELECT actor, max(date) AS date FROM (SELECT actor, date FROM"
                                 " copies WHERE thread = :thread AND verdict IN ('new', 'revised')"
                                 " UNION ALL SELECT value, date FROM facts"
                                 " WHERE thread = :thread AND kind = 'participant') GROUP BY actor",
                                 INT(":thread", *id));
        while (sql_next(&rows))
            *ARRAY_PUSH(arena, &deeds) = (struct deed){.actor = sql_text(&rows, "actor", arena),
                                                       .date = (time_t)sql_integer(&rows, "date")};
    }
    return deeds;
}

static struct tallies read_tallies(struct rows rows, struct arena *arena)
{
    struct tallies tallies = {0};
    while (sql_next(&rows)) {
        struct tally *tally = ARRAY_PUSH(arena, &tallies);
        tally->name = sql_text(&rows, "name", arena);
        tally->mails = sql_integer(&rows, "mails");
        tally->folded = sql_integer(&rows, "folded");
    }
    return tallies;
}

struct tallies query_actors(struct ledger *ledger, struct arena *arena, time_t since)
{
    return read_tallies(
        QUERY(ledger,
              "SELECT actor AS name, count(*) AS mails, total(folded != '') AS folded FROM copies"
              " WHERE date >= :since GROUP BY name ORDER BY mails DESC, name",
              INT(":since", since)),
        arena);
}

struct tallies query_causes(struct ledger *ledger, struct arena *arena, time_t since)
{
    return read_tallies(
        QUERY(ledger,
              "SELECT CASE folded WHEN 'repeat' THEN verdict ELSE folded END AS name,"
              " count(*) AS mails, total(folded != '') AS folded FROM copies"
              " WHERE date >= :since GROUP BY name ORDER BY mails DESC, name",
              INT(":since", since)),
        arena);
}

void query_tags(struct ledger *ledger, time_t since, void (*each)(const struct tagged *, void *),
                void *context)
{
    struct arena arena = {0};
    struct rows rows = QUERY(ledger,
                             "SELECT message_id, group_concat(tags, ' ') AS tags,"
                             " group_concat(former_tags, ' ') AS former_tags, count(*) AS copies,"
                             " total(folded != '') AS folded FROM copies WHERE message_id != ''"
                             " GROUP BY message_id HAVING max(changed) >= :since",
                             INT(":since", since));
    while (sql_next(&rows)) {
        struct tagged tagged;
        tagged.message_id = sql_text(&rows, "message_id", &arena);
        tagged.tags = sql_text(&rows, "tags", &arena);
        tagged.former_tags = sql_text(&rows, "former_tags", &arena);
        tagged.copies = sql_integer(&rows, "copies");
        tagged.folded = sql_integer(&rows, "folded");
        each(&tagged, context);
        arena_free(&arena);
    }
}

static void sql_is_me(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    const char *name = (const char *)sqlite3_value_text(arguments[0]);
    sqlite3_result_int(call, name && config_is_me(sqlite3_user_data(call), name));
}

static struct thread_keys read_keys(struct rows rows, struct arena *arena)
{
    struct thread_keys keys = {0};
    while (sql_next(&rows))
        *ARRAY_PUSH(arena, &keys) = threads_read_key(&rows, arena);
    return keys;
}

struct thread_keys query_active_threads(struct ledger *ledger, struct arena *arena, time_t since)
{
    /* In SQL, since most unfinished threads were abandoned long ago, and by other people. */
    if (ledger_ok(ledger))
        sqlite3_create_function(ledger->db, "is_me", 1, SQLITE_UTF8, (void *)ledger->config,
                                sql_is_me, NULL, NULL);
    struct rows rows = QUERY(
        ledger,
        "SELECT " KEY_COLUMNS " FROM threads WHERE last_date >= :since"
        " AND state IN ('unknown', 'open', 'closed', 'merged') UNION ALL"
        " SELECT " KEY_COLUMNS " FROM threads WHERE last_date < :since"
        " AND state IN ('unknown', 'open') AND EXISTS (SELECT 1 FROM facts"
        " WHERE thread = id AND (kind = 'review_request' OR (kind != 'path' AND is_me(value))))",
        INT(":since", since));
    return read_keys(rows, arena);
}

struct thread_keys query_threads_by_number(struct ledger *ledger, struct arena *arena,
                                           int64_t number)
{
    return read_keys(QUERY(ledger, "SELECT " KEY_COLUMNS " FROM threads WHERE number = :number",
                           INT(":number", number)),
                     arena);
}

static void sql_is_wanted(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    const struct text_test *test = sqlite3_user_data(call);
    struct span text = {.data = sqlite3_value_blob(arguments[0])};
    text.len = (size_t)sqlite3_value_bytes(arguments[0]);
    sqlite3_result_int(call, test->accepts(text, test->context));
}

struct thread_keys query_threads_by_text(struct ledger *ledger, struct arena *arena, time_t since,
                                         struct text_test test)
{
    /* It goes through all of the file, and a system call for each page would be half its time. */
    sql_script(ledger, "PRAGMA mmap_size = 2000000000");
    if (ledger_ok(ledger))
        sqlite3_create_function(ledger->db, "is_wanted", 1, SQLITE_UTF8, &test, sql_is_wanted, NULL,
                                NULL);
    return read_keys(QUERY(ledger,
                           "SELECT " KEY_COLUMNS " FROM threads WHERE EXISTS (SELECT 1 FROM copies"
                           " CROSS JOIN revisions ON copy = seq WHERE thread = threads.id"
                           " AND date >= :since AND is_wanted(text))",
                           INT(":since", since)),
                     arena);
}

struct thread_keys query_threads_lacking_text(struct ledger *ledger, struct arena *arena,
                                              time_t since)
{
    return read_keys(
        QUERY(ledger,
              "SELECT " KEY_COLUMNS " FROM threads WHERE id IN (SELECT thread FROM copies"
              " WHERE paths IS NULL AND date >= :since AND standing IN ('', 'outdated')"
              " AND text_digest AND seq NOT IN (SELECT copy FROM revisions))",
              INT(":since", since)),
        arena);
}

bool query_has_threads(struct ledger *ledger)
{
    return EXECUTE(ledger, "SELECT 1 FROM threads LIMIT 1", NO_PARAMETERS);
}

struct names query_own_folders(struct ledger *ledger, struct arena *arena)
{
    struct names folders = {0};
    struct rows rows =
        QUERY(ledger, "SELECT DISTINCT place FROM copies WHERE placed_by = 'us'", NO_PARAMETERS);
    while (sql_next(&rows))
        names_add(arena, &folders, sql_text(&rows, "place", arena));
    return folders;
}
