/* Copies, their texts, and the retirements that they wait for. */
#include "ledger/threads.h"

enum { MAX_KEPT_TEXT = 1 << 20, MAX_PENDING_BY_NAME = 1000 };

/* Users can query the table, so it has a column for each field; read_copy() takes them in order. */
#define SELECT_COPIES "SELECT * FROM copies "
enum { FIRST_COPY_COLUMN = 1, UNREAD_COPY_COLUMNS = 3 };

static struct copy read_copy(struct rows *rows, struct arena *arena)
{
    struct copy copy = {0};
    rows->column += FIRST_COPY_COLUMN;
    copy.id = (uint64_t)sql_integer(rows);
    rows->column += UNREAD_COPY_COLUMNS; /* thread, actor, event */
    copy.source = (enum source)sql_choice(rows, source_names);
    copy.post = sql_text(rows, arena);
    copy.message_id = sql_text(rows, arena);
    copy.date = (time_t)sql_integer(rows);
    copy.confirmed = (time_t)sql_integer(rows);
    copy.text_digest = (uint64_t)sql_integer(rows);
    copy.extras_digest = (uint64_t)sql_integer(rows);
    copy.words_digest = (uint64_t)sql_integer(rows);
    copy.words_length = (size_t)sql_integer(rows);
    copy.verdict = (enum verdict)sql_choice(rows, verdict_names);
    copy.ground = (enum ground)sql_choice(rows, ground_names);
    copy.revision = (int)sql_integer(rows);
    copy.supersedes = sql_text(rows, arena);
    copy.standing = (enum cause)sql_choice(rows, cause_names);
    copy.cover = (uint64_t)sql_integer(rows);
    copy.folded = (enum cause)sql_choice(rows, cause_names);
    copy.folder = sql_text(rows, arena);
    copy.dir = sql_text(rows, arena);
    copy.base = sql_text(rows, arena);
    copy.letters = (uint64_t)sql_integer(rows);
    copy.tags = sql_text(rows, arena);
    copy.rules = sql_text(rows, arena);
    copy.finished = sql_integer(rows) != 0;
    return copy;
}

static void read_copies(struct rows rows, struct arena *arena, struct copies *copies)
{
    while (sql_next(&rows)) {
        struct copy copy = read_copy(&rows, arena);
        *ARRAY_PUSH(arena, copies) = copy;
    }
}

struct copy *ledger_copy(struct ledger *ledger, struct arena *arena, uint64_t id)
{
    struct copies found = {0};
    read_copies(QUERY(ledger, SELECT_COPIES "WHERE id = ?", INT(id)), arena, &found);
    return found.items;
}

/* Jira's copy may be cut short, so it has to be compared with the others' whole texts. */
static void read_texts(struct ledger *ledger, struct arena *arena, struct copies *copies)
{
    ARRAY_EACH (copy, copies) {
        if (copy->standing != CAUSE_NONE)
            continue;
        struct rows rows =
            QUERY(ledger, "SELECT text FROM revisions JOIN copies ON copy = seq WHERE id = ?",
                  INT(copy->id));
        while (sql_next(&rows))
            copy->public_text = sql_blob(&rows, arena);
    }
}

struct recall ledger_recall(struct ledger *ledger, struct arena *arena,
                            const struct thread_key *key, const struct notice *notice,
                            unsigned wanted)
{
    struct thread_rows found = threads_find(ledger, arena, key, wanted);
    struct recall recall = {.thread = found.thread};
    if (found.ids.count)
        recall.seen = ledger_copy(ledger, arena, notice->id);
    ARRAY_EACH (id, &found.ids) {
        if (*notice->post && !recall.seen)
            read_copies(QUERY(ledger,
                              SELECT_COPIES "WHERE thread = ? AND post = ? AND actor = ? AND"
                                            " (revision OR standing != 'repeat' OR post = ?)",
                              INT(*id), TEXT(notice->post), TEXT(notice->actor),
                              TEXT(POST_OPENING)),
                        arena, &recall.siblings);
        if ((wanted & RECALL_REPORTS) && span_starts(span_of(notice->comment), "issuecomment-"))
            read_copies(QUERY(ledger,
                              SELECT_COPIES "WHERE thread = ? AND post GLOB 'issuecomment-*'"
                                            " AND actor = ? AND standing = '' AND folded = ''",
                              INT(*id), TEXT(notice->actor)),
                        arena, &recall.reports);
    }
    if (notice->source == SOURCE_JIRA)
        read_texts(ledger, arena, &recall.siblings);
    return recall;
}

static void keep_text(struct ledger *ledger, const struct notice *notice)
{
    struct arena arena = {0};
    struct span text = span_head(notice_public_text(&arena, notice), MAX_KEPT_TEXT);
    if (text.len && ledger_ok(ledger))
        EXECUTE(ledger, "INSERT INTO revisions VALUES (?, ?)",
                INT(sqlite3_last_insert_rowid(ledger->db)), BLOB(text));
    arena_free(&arena);
}

void ledger_add_copy(struct ledger *ledger, const struct notice *notice, const struct copy *copy)
{
    int64_t thread = threads_record(ledger, notice, !verdict_is_repeat(copy->verdict));
    EXECUTE(ledger,
            "INSERT INTO copies VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?,"
            " ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            INT(copy->id), INT(thread), TEXT(notice->actor), TEXT(event_names[notice->event]),
            TEXT(source_names[copy->source]), TEXT(copy->post), TEXT(copy->message_id),
            INT(copy->date), INT(copy->confirmed), INT(copy->text_digest), INT(copy->extras_digest),
            INT(copy->words_digest), INT(copy->words_length), TEXT(verdict_names[copy->verdict]),
            TEXT(ground_names[copy->ground]), INT(copy->revision), TEXT(copy->supersedes),
            TEXT(cause_names[copy->standing]), INT(copy->cover), TEXT(cause_names[copy->folded]),
            TEXT(copy->folder), TEXT(copy->dir), TEXT(copy->base), INT(copy->letters),
            TEXT(copy->tags), TEXT(copy->rules), INT(copy->finished), INT(time(NULL)));
    if (*copy->post && copy->verdict != VERDICT_DUPLICATE && copy->verdict != VERDICT_REMOVED)
        keep_text(ledger, notice);
}

void ledger_update_copy(struct ledger *ledger, const struct copy *copy)
{
    EXECUTE(ledger,
            "UPDATE copies SET standing = ?2, cover = ?3, folded = ?4, folder = ?5, dir = ?6,"
            " base = ?7, letters = ?8, tags = ?9, rules = ?10, finished = ?11, changed = ?12"
            " WHERE id = ?1 AND (standing, cover, folded, folder, dir, base, letters, tags, rules,"
            " finished) IS NOT (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)",
            INT(copy->id), TEXT(cause_names[copy->standing]), INT(copy->cover),
            TEXT(cause_names[copy->folded]), TEXT(copy->folder), TEXT(copy->dir), TEXT(copy->base),
            INT(copy->letters), TEXT(copy->tags), TEXT(copy->rules), INT(copy->finished),
            INT(time(NULL)));
}

void ledger_confirm(struct ledger *ledger, uint64_t id, time_t date)
{
    EXECUTE(ledger, "UPDATE copies SET confirmed = ? WHERE id = ?", INT(date), INT(id));
}

void ledger_displace(struct ledger *ledger, uint64_t id, enum cause cause, uint64_t cover)
{
    /* An outranked copy hands on its read state, which must not reach a copy with other words. */
    EXECUTE(ledger,
            "UPDATE copies SET cover = ?3,"
            " standing = CASE WHEN id = ?1 OR standing = 'outranked' THEN ?2 ELSE standing END"
            " WHERE thread = (SELECT thread FROM copies WHERE id = ?1) AND ?1 IN (id, cover)",
            INT(id), TEXT(cause_names[cause]), INT(cover));
}

struct copies ledger_displaced_by(struct ledger *ledger, struct arena *arena, uint64_t id)
{
    struct copies displaced = {0};
    read_copies(QUERY(ledger,
                      SELECT_COPIES "WHERE thread = (SELECT thread FROM copies WHERE id = ?1)"
                                    " AND cover = ?1 AND standing != 'repeat' AND folded = ''",
                      INT(id)),
                arena, &displaced);
    return displaced;
}

bool ledger_has_folded_equal(struct ledger *ledger, uint64_t id)
{
    return EXECUTE(ledger,
                   "SELECT 1 FROM copies AS own JOIN copies AS other USING (thread, post, actor)"
                   " WHERE own.id = ? AND other.standing = '' AND other.folded != ''"
                   " AND (own.text_digest = other.text_digest"
                   " OR own.words_digest = other.words_digest)",
                   INT(id)) != 0;
}

void ledger_add_pending(struct ledger *ledger, uint64_t id)
{
    EXECUTE(ledger,
            "INSERT OR REPLACE INTO pending SELECT old.base != '' AND cover.base != '', old.id, ?2"
            " FROM copies AS old JOIN copies AS cover ON cover.id = old.cover"
            " WHERE old.id = ?1 AND old.folded = ''",
            INT(id), INT(time(NULL)));
}

void ledger_remove_pending(struct ledger *ledger, uint64_t id)
{
    EXECUTE(ledger, "DELETE FROM pending WHERE by_name IN (0, 1) AND copy = ?", INT(id));
}

struct pendings ledger_pending(struct ledger *ledger, struct arena *arena, bool by_name)
{
    struct pendings pendings = {0};
    struct rows rows = QUERY(ledger, "SELECT copy, since FROM pending WHERE by_name >= ? LIMIT ?",
                             INT(by_name), INT(by_name ? MAX_PENDING_BY_NAME : -1));
    while (sql_next(&rows)) {
        struct pending *pending = ARRAY_PUSH(arena, &pendings);
        pending->copy = (uint64_t)sql_integer(&rows);
        pending->since = (time_t)sql_integer(&rows);
    }
    return pendings;
}
