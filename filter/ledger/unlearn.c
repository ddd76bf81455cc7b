/* Taking back what was learned of a thread: from a notice that the reader has withdrawn, or from a
 * podling's thread that was taken for its graduate's. */
#include "internal.h"

#include "gitbox/ledger/due.h"

/* All mail that has taught the thread :thread anything. */
#define MAILS                                                                             \
    "(SELECT copy, date, event, actor, is_incubating FROM learned WHERE thread = :thread" \
    " UNION ALL SELECT id, date, event, actor, is_incubating FROM copies"                 \
    " WHERE thread = :thread AND verdict IN ('new', 'revised'))"

/* Works a thread's row out again from the mail that it has left. Only a notice tells the state for
 * certain, so that is touched only if it is of `date`, or if `date` is 0. */
static void relearn(struct ledger *ledger, int64_t thread, bool has_lost_opening, time_t date)
{
    EXECUTE(ledger,
            "UPDATE threads SET author = coalesce("
            "(SELECT value FROM facts WHERE thread = :thread AND kind = 'author' ORDER BY date),"
            " (SELECT actor FROM " MAILS " WHERE event = 'opened' ORDER BY date),"
            " CASE WHEN :has_lost_opening THEN '' ELSE author END),"
            " (last_date, last_actor) = (SELECT coalesce(max(date), 0), coalesce(actor, '')"
            " FROM " MAILS ") WHERE id = :thread",
            INT(":thread", thread), INT(":has_lost_opening", has_lost_opening));
    EXECUTE(ledger,
            "UPDATE threads SET (state_date, state) = (SELECT coalesce(max(date), 0),"
            " CASE event WHEN 'opened' THEN 'open' ELSE coalesce(event, 'unknown') END FROM " MAILS
            " WHERE event IN ('opened', 'closed', 'merged'))"
            " WHERE id = :thread AND :date IN (0, state_date)",
            INT(":thread", thread), INT(":date", date));
    ledger->memo.is_stale = true;
}

/* The other copies of a notice's post by its sender. */
#define SIBLINGS "thread = :thread AND post = :post AND source = :source AND id != :id"
#define SIBLING_PARAMETERS(thread, notice)                 \
    INT(":thread", thread), TEXT(":post", (notice)->post), \
        TEXT(":source", source_names[(notice)->source]), INT(":id", (notice)->id)

/* A repeat has moved its text's date up. */
static void take_date_back(struct ledger *ledger, int64_t thread, const struct notice *notice,
                           const struct copy *withdrawn)
{
    EXECUTE(ledger,
            "UPDATE copies AS own SET (confirmed, claimed) = (SELECT max(date),"
            " CASE WHEN own.claimed THEN max(date) ELSE 0 END FROM copies WHERE " SIBLINGS
            " AND text_digest = :text AND date <= :date)"
            " WHERE " SIBLINGS " AND revision AND text_digest = :text AND confirmed = :date",
            SIBLING_PARAMETERS(thread, notice), INT(":text", withdrawn->text_digest),
            INT(":date", withdrawn->date));
}

/* A real edit is stale beside a false wording, or repeat, that claims to be later. */
static void promote_stale(struct ledger *ledger, int64_t thread, const struct notice *notice)
{
    uint64_t id = (uint64_t)EXECUTE(
        ledger,
        "SELECT id FROM copies WHERE " SIBLINGS " AND verdict = 'stale' AND text_digest AND date >"
        " (SELECT coalesce(max(confirmed), 0) FROM copies WHERE " SIBLINGS " AND revision)"
        " ORDER BY date DESC LIMIT 1",
        SIBLING_PARAMETERS(thread, notice));
    if (!id)
        return;
    EXECUTE(ledger,
            "UPDATE copies SET verdict = 'revised', ground = 'changed', is_edit = 1, standing = '',"
            " cover = 0, revision = 1 + (SELECT max(revision) FROM copies WHERE " SIBLINGS ")"
            " WHERE id = :stale",
            SIBLING_PARAMETERS(thread, notice), INT(":stale", id));
    due_add(ledger, id, REACH_LABELS, TAKER_DELIVERY);
}

/* An earlier ledger, or another computer, may have folded them for a notice that this never had. */
static void release_found_folded(struct ledger *ledger, struct arena *arena, int64_t thread,
                                 const struct notice *notice)
{
    ARRAY_OF(uint64_t) ids = {0};
    struct rows rows = QUERY(ledger,
                             "SELECT id FROM copies WHERE " SIBLINGS " AND revision"
                             " AND folded = 'found' AND standing = '' AND placed_by != 'reader'",
                             SIBLING_PARAMETERS(thread, notice));
    while (sql_next(&rows))
        *ARRAY_PUSH(arena, &ids) = (uint64_t)sql_integer(&rows, "id");
    ARRAY_EACH (id, &ids) {
        EXECUTE(ledger, "UPDATE copies SET folded = 'superseded' WHERE id = :id", INT(":id", *id));
        due_add(ledger, *id, REACH_LABELS, TAKER_DELIVERY);
    }
}

static void uncover(struct ledger *ledger, struct arena *arena, const struct copy *withdrawn)
{
    bool passes_on = withdrawn->standing == CAUSE_SUPERSEDED || withdrawn->standing == CAUSE_REPEAT;
    struct copies copies = ledger_copies(ledger, arena, &withdrawn->key);
    ARRAY_EACH (copy, &copies) {
        if (copy->cover != withdrawn->id)
            continue;
        ledger_cover(ledger, copy->id, passes_on ? copy->standing : CAUSE_NONE,
                     passes_on ? withdrawn->cover : 0);
        due_add(ledger, copy->id, REACH_LABELS, TAKER_DELIVERY);
    }
}

static void forget_copy(struct ledger *ledger, int64_t thread, const struct copy *copy)
{
    EXECUTE(ledger,
            "UPDATE threads SET title = coalesce((SELECT former_title FROM copies WHERE seq ="
            " :seq AND NOT EXISTS (SELECT 1 FROM copies WHERE thread = :thread AND seq > :seq"
            " AND former_title NOT NULL)), title) WHERE id = :thread",
            INT(":thread", thread), INT(":seq", copy->serial));
    EXECUTE(ledger, "DELETE FROM revisions WHERE copy = :seq", INT(":seq", copy->serial));
    EXECUTE(ledger, "DELETE FROM copies WHERE seq = :seq", INT(":seq", copy->serial));
    due_remove(ledger, copy->id);
    /* The last row's number is given out again, and that mail must count as new. */
    int64_t next = ledger_next_serial(ledger);
    if (next > copy->serial)
        return;
    EXECUTE(ledger, "UPDATE threads SET done = :next WHERE done > :next", INT(":next", next));
    EXECUTE(ledger,
            "UPDATE notes SET value = :next WHERE name = 'digest_serial' AND value + 0 > :next",
            INT(":next", next));
}

bool ledger_withdraw(struct ledger *ledger, const struct notice *notice)
{
    int64_t thread = threads_row(ledger, &notice->key);
    struct arena arena = {0};
    const struct copy *copy = ledger_copy(ledger, &arena, notice->id);
    bool is_known =
        copy || EXECUTE(ledger, "SELECT 1 FROM learned WHERE thread = :thread AND copy = :id",
                        INT(":thread", thread), INT(":id", notice->id));
    if (copy) {
        take_date_back(ledger, thread, notice, copy);
        promote_stale(ledger, thread, notice);
        uncover(ledger, &arena, copy);
        forget_copy(ledger, thread, copy);
    } else {
        release_found_folded(ledger, &arena, thread, notice);
    }
    if (is_known) {
        EXECUTE(ledger, "DELETE FROM facts WHERE thread = :thread AND copy = :id",
                INT(":thread", thread), INT(":id", notice->id));
        EXECUTE(ledger, "DELETE FROM learned WHERE thread = :thread AND copy = :id",
                INT(":thread", thread), INT(":id", notice->id));
        relearn(ledger, thread, notice->event == EVENT_OPENED, copy ? copy->date : notice->date);
    }
    arena_free(&arena);
    return is_known;
}

/* A podling mostly keeps its threads when it graduates, but some start again in a new repository.
 */
static bool opens_another_thread(struct ledger *ledger, const struct notice *notice, int64_t thread)
{
    return thread &&
           EXECUTE(ledger,
                   "SELECT 1 FROM threads, " MAILS " WHERE id = :thread AND event = 'opened'"
                   " AND is_incubating = :other AND actor != :actor COLLATE NOCASE"
                   " AND author != :actor COLLATE NOCASE AND title NOT IN ('', :title) LIMIT 1",
                   INT(":thread", thread), INT(":other", !notice->key.is_incubating),
                   TEXT(":actor", notice->actor), TEXT(":title", notice->title));
}

static void move_podlings_mail(struct ledger *ledger, int64_t thread, const struct thread_key *to)
{
    EXECUTE(ledger,
            "INSERT INTO threads SELECT NULL, :repo, number, host, series, type, title, author,"
            " last_actor, state, state_date, last_date, url, done, done_date FROM threads"
            " WHERE id = :thread",
            TEXT(":repo", to->repo), INT(":thread", thread));
    int64_t podling = sql_last_row(ledger);
    static const char *const moves[] = {
        "UPDATE facts SET thread = :podling WHERE thread = :thread"
        " AND copy IN (SELECT copy FROM " MAILS " WHERE is_incubating)",
        "UPDATE learned SET thread = :podling WHERE thread = :thread AND is_incubating",
        "UPDATE copies SET thread = :podling WHERE thread = :thread AND is_incubating",
    };
    for (size_t i = 0; i < COUNT_OF(moves); i++)
        EXECUTE(ledger, moves[i], INT(":podling", podling), INT(":thread", thread));
    relearn(ledger, thread, true, 0);
    relearn(ledger, podling, true, 0);
}

bool ledger_part_threads(struct ledger *ledger, const struct notice *notice)
{
    if (notice->event != EVENT_OPENED || !*notice->title)
        return false;
    struct arena arena = {0};
    int64_t thread = threads_row(ledger, &notice->key);
    struct thread_key podling = thread_key_incubating(&arena, &notice->key);
    bool parts = opens_another_thread(ledger, notice, thread) && !threads_row(ledger, &podling);
    if (parts)
        move_podlings_mail(ledger, thread, &podling);
    arena_free(&arena);
    return parts;
}

struct thread_key ledger_resolve_key(struct ledger *ledger, struct arena *arena,
                                     const struct thread_key *key)
{
    struct thread_key podling = key->is_incubating ? thread_key_incubating(arena, key) : *key;
    return key->is_incubating && threads_row(ledger, &podling) ? podling : *key;
}
