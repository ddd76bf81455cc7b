/* The rows of threads. */
#include "internal.h"

#include <string.h>

#define THIS_THREAD " WHERE repo = :repo AND number = :number AND host = :host AND series = :series"
#define KEY_PARAMETERS(key, repo)                                                   \
    TEXT(":repo", repo), INT(":number", (key)->number), TEXT(":host", (key)->host), \
        TEXT(":series", (key)->series)

struct thread_key threads_read_key(struct rows *rows, struct arena *arena)
{
    struct thread_key key = {.number = sql_integer(rows, "number")};
    key.host = sql_text(rows, "host", arena);
    key.repo = sql_text(rows, "repo", arena);
    key.series = sql_text(rows, "series", arena);
    return key;
}

/* A thread under one name of its repository. */
struct stored_thread {
    int64_t id; /* 0 if it has no row */
    struct thread thread;
};

enum { ROW_WEIGHT = 5 };

static struct stored_thread *read_thread(struct ledger *ledger, struct arena *arena,
                                         const struct thread_key *key, const char *repo)
{
    struct stored_thread *stored = memo_get(ledger, memo_key(MEMO_ROW, key, repo));
    if (stored)
        return stored;
    arena = memo_arena(ledger, arena);
    stored = arena_alloc(arena, sizeof *stored);
    struct thread *thread = &stored->thread;
    *thread = thread_unknown();
    struct rows rows = QUERY(ledger,
                             "SELECT id, type, title, author, last_actor, state, state_date,"
                             " last_date, url, done, done_date FROM threads" THIS_THREAD,
                             KEY_PARAMETERS(key, repo));
    while (sql_next(&rows)) {
        stored->id = sql_integer(&rows, "id");
        thread->type = (enum thread_type)sql_choice(&rows, "type", type_names);
        thread->title = sql_text(&rows, "title", arena);
        thread->author = sql_text(&rows, "author", arena);
        thread->last_actor = sql_text(&rows, "last_actor", arena);
        thread->state = (enum state)sql_choice(&rows, "state", state_names);
        thread->state_date = (time_t)sql_integer(&rows, "state_date");
        thread->last_date = (time_t)sql_integer(&rows, "last_date");
        thread->url = sql_text(&rows, "url", arena);
        thread->done = sql_integer(&rows, "done");
        thread->done_until = (time_t)sql_integer(&rows, "done_date");
    }
    memo_set(ledger, memo_key(MEMO_ROW, key, repo), stored, ROW_WEIGHT);
    return stored;
}

/* Without its facts. */
static struct thread copy_of_row(struct arena *arena, const struct thread *thread)
{
    return (struct thread){.type = thread->type,
                           .title = arena_copy(arena, thread->title),
                           .author = arena_copy(arena, thread->author),
                           .last_actor = arena_copy(arena, thread->last_actor),
                           .url = arena_copy(arena, thread->url),
                           .state = thread->state,
                           .state_date = thread->state_date,
                           .last_date = thread->last_date,
                           .done = thread->done,
                           .done_until = thread->done_until};
}

struct thread threads_read(struct ledger *ledger, struct arena *arena, const struct thread_key *key,
                           unsigned needs, struct thread_ids *ids)
{
    struct thread thread = thread_unknown();
    struct thread_key name = config_resolve(arena, ledger->config, key);
    for (size_t i = 0; i <= name.aliases.count; i++) {
        const struct stored_thread *part =
            read_thread(ledger, arena, key, i ? name.aliases.items[i - 1] : name.repo);
        if (!part->id)
            continue;
        thread_merge(arena, &thread, &part->thread);
        *ARRAY_PUSH(arena, ids) = part->id;
    }
    thread = copy_of_row(arena, &thread);
    const struct marked_thread *marked =
        ledger->marks ? marks_get(ledger->marks, ledger->config, key) : NULL;
    thread.done_date = marked ? marked->done_date : 0;
    thread.done_next = marked ? marked->done_next : 0;
    if (needs & NEEDS_FACTS)
        thread.known = facts_recall(ledger, arena, key, ids);
    if ((needs & NEEDS_FACTS) && (needs & NEEDS_HISTORY))
        thread.known->history = facts_history(ledger, arena, key);
    if (needs & (NEEDS_TIMELINE | NEEDS_TIMELINE_ONCE))
        thread.timeline =
            timeline_recall(ledger, arena, ids, needs & NEEDS_TIMELINE ? thread.known : NULL);
    return thread;
}

struct thread_ids threads_find(struct ledger *ledger, struct arena *arena,
                               const struct thread_key *key)
{
    struct thread_ids ids = {0};
    threads_read(ledger, arena, key, 0, &ids);
    return ids;
}

int64_t threads_row(struct ledger *ledger, const struct thread_key *key)
{
    struct arena arena = {0};
    int64_t id = read_thread(ledger, &arena, key, key->repo)->id;
    arena_free(&arena);
    return id;
}

struct thread ledger_thread(struct ledger *ledger, struct arena *arena,
                            const struct thread_key *key, unsigned needs)
{
    return threads_read(ledger, arena, key, needs, &(struct thread_ids){0});
}

void ledger_complete_key(struct ledger *ledger, struct arena *arena, struct thread_key *key)
{
    struct rows rows = QUERY(ledger,
                             "SELECT repo FROM threads WHERE number = :number AND host = :host"
                             " AND series = :series AND (:repo IN ('', repo)"
                             " OR substr(:repo, -1 - length(repo)) = '/' || repo)"
                             " ORDER BY length(repo) DESC LIMIT 1",
                             KEY_PARAMETERS(key, key->repo));
    while (sql_next(&rows))
        key->repo = sql_text(&rows, "repo", arena);
}

static void write_thread(struct ledger *ledger, struct arena *arena, const struct thread_key *key,
                         struct stored_thread *stored, const struct thread *thread)
{
    const char *sql =
        stored->id
            ? "UPDATE threads SET type = :type, title = :title, author = :author,"
              " last_actor = :last_actor, state = :state, state_date = :state_date,"
              " last_date = :last_date, url = :url" THIS_THREAD
            : "INSERT INTO threads (repo, number, host, series, type, title, author, last_actor,"
              " state, state_date, last_date, url) VALUES (:repo, :number, :host, :series, :type,"
              " :title, :author, :last_actor, :state, :state_date, :last_date, :url)";
    EXECUTE(ledger, sql, KEY_PARAMETERS(key, key->repo), TEXT(":type", type_names[thread->type]),
            TEXT(":title", thread->title), TEXT(":author", thread->author),
            TEXT(":last_actor", thread->last_actor), TEXT(":state", state_names[thread->state]),
            INT(":state_date", thread->state_date), INT(":last_date", thread->last_date),
            TEXT(":url", thread->url));
    stored->id = stored->id ? stored->id : sql_last_row(ledger);
    stored->thread = copy_of_row(memo_arena(ledger, arena), thread);
    memo_set(ledger, memo_key(MEMO_ROW, key, key->repo), stored, ROW_WEIGHT);
}

int64_t threads_record(struct ledger *ledger, struct arena *arena, const struct notice *notice,
                       bool learn, const char **former_title)
{
    struct stored_thread *stored = read_thread(ledger, arena, &notice->key, notice->key.repo);
    struct thread thread = stored->thread;
    if (!stored->id)
        thread.type = notice->type;
    if (learn) {
        struct thread told = thread_of_notice(arena, notice);
        thread_merge(arena, &thread, &told);
    }
    const char *title = stored->thread.title;
    *former_title = *title && strcmp(title, thread.title) != 0 ? arena_copy(arena, title) : NULL;
    if (learn || !stored->id)
        write_thread(ledger, arena, &notice->key, stored, &thread);
    int64_t id = stored->id;
    facts_record(ledger, id, notice, &thread);
    return id;
}

void ledger_set_done(struct ledger *ledger, const struct thread_key *key, int64_t serial,
                     time_t date)
{
    struct arena arena = {0};
    struct thread_ids ids = threads_find(ledger, &arena, key);
    ARRAY_EACH (id, &ids)
        EXECUTE(ledger, "UPDATE threads SET done = :serial, done_date = :date WHERE id = :id",
                INT(":serial", serial), INT(":date", date), INT(":id", *id));
    ledger->memo.is_stale = true;
    arena_free(&arena);
}
