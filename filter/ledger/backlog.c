#include "gitbox/ledger/backlog.h"

#include <string.h>

#include "gitbox/ledger/journal.h"
#include "internal.h"

enum { SLICE_ROWS = 1000, SLICE_BYTES = 4 << 20 };

/* The note is the last copy whose facts have no date yet, and stays until the moves are done too.
 */
bool backlog_remains(struct ledger *ledger)
{
    return EXECUTE(ledger, "SELECT 1 FROM notes WHERE name = 'backlog'", NO_PARAMETERS);
}

/* Paths, and requests known only from a header, are in no text. They stay undated. */
static size_t date_facts_of(struct ledger *ledger, struct rows *rows)
{
    struct arena arena = {0};
    struct notice notice = {.id = (uint64_t)sql_integer(rows, "id"), .reason = ""};
    notice.actor = sql_text(rows, "actor", &arena);
    notice.event = (enum event)sql_choice(rows, "event", event_names);
    notice.date = (time_t)sql_integer(rows, "date");
    struct span text = sql_blob(rows, "text", &arena);
    size_t size = text.len;
    while (text.len)
        mentions_scan(&arena, DEFAULT_HOST, span_take_until(&text, NOTICE_SEPARATOR),
                      &notice.mentions);
    struct thread told = thread_of_notice(&arena, &notice);
    facts_write(ledger, sql_integer(rows, "thread"), &notice, &told);
    arena_free(&arena);
    return size;
}

/* Newest first, since that is what readers ask about. Returns the last copy that is left. */
static int64_t date_facts(struct ledger *ledger, int64_t last)
{
    int64_t left = last > SLICE_ROWS ? last - SLICE_ROWS : 0;
    struct rows rows = QUERY(ledger,
                             "SELECT seq, id, actor, event, date, text, thread FROM copies"
                             " LEFT JOIN revisions ON copy = seq WHERE seq > :left AND seq <= :last"
                             " AND verdict IN ('new', 'revised') ORDER BY seq DESC",
                             INT(":left", left), INT(":last", last));
    for (size_t size = 0; sql_next(&rows);) {
        if (size < SLICE_BYTES && (size += date_facts_of(ledger, &rows)) >= SLICE_BYTES)
            left = sql_integer(&rows, "seq") - 1;
    }
    return left;
}

static struct journal_entry read_move(struct rows *rows, struct arena *arena,
                                      const char *(*key_of)(struct arena *, const char *))
{
    struct journal_entry entry = {.run = sql_integer(rows, "run"), sql_integer(rows, "date")};
    struct step *step = &entry.step;
    const char *name = sql_text(rows, "from_name", arena);
    struct place from = {folder_of_dir(arena, sql_text(rows, "from_dir", arena)),
                         key_of(arena, name)};
    *step = (struct step){.id = (uint64_t)sql_integer(rows, "copy"),
                          .message_id = "",
                          .found = {from, .undo_data = name}};
    step->is_twin = step->id == 0;
    step->change = (struct change){from, folder_of_dir(arena, sql_text(rows, "to_dir", arena))};
    step->change.add.flags = (uint64_t)sql_integer(rows, "flags");
    step->change.add.keywords = names_split(arena, sql_text(rows, "keywords", arena), ' ');
    step->action = change_moves(&step->change) ? ACTION_REFILE : ACTION_LABEL;
    step->before = (struct filing){PLACED_BY_US, from, ""};
    step->before.folded = (enum cause)sql_choice(rows, "was_folded", cause_names);
    step->before.given.flags = (uint64_t)sql_integer(rows, "was_letters") & ALL_FLAGS;
    step->after = step->before;
    step->after.place.folder = step->change.to;
    step->after.given = labels_with(arena, &step->before.given, &step->change.add);
    return entry;
}

/* The move that folded a copy tells where it came from, and whether it had been read. */
static void complete_from_copy(struct ledger *ledger, struct arena *arena, struct step *step,
                               bool was_read)
{
    struct copy *copy = ledger_copy(ledger, arena, step->id);
    if (!copy)
        return;
    struct filing *filing = &copy->filing;
    step->message_id = copy->message_id;
    if (!filing->folded || step->before.folded ||
        strcmp(filing->place.folder, step->change.to) != 0)
        return;
    step->action = ACTION_FOLD;
    step->after.folded = filing->folded;
    step->after.origin = filing->origin = step->change.from.folder;
    step->after.was_read = filing->was_read = was_read;
    ledger_file(ledger, copy->id, filing);
}

/* Returns whether there were any. */
static bool convert_moves(struct ledger *ledger,
                          const char *(*key_of)(struct arena *, const char *),
                          uint64_t (*flags_of)(const char *))
{
    int64_t last = 0;
    struct rows rows = QUERY(ledger,
                             "SELECT seq, run, date, from_name, from_dir, copy, to_dir, flags,"
                             " keywords, was_folded, was_letters, status FROM moves_1"
                             " ORDER BY seq LIMIT :limit",
                             INT(":limit", SLICE_ROWS));
    while (sql_next(&rows)) {
        struct arena arena = {0};
        last = sql_integer(&rows, "seq");
        struct journal_entry entry = read_move(&rows, &arena, key_of);
        enum entry_status status =
            (enum entry_status)sql_choice(&rows, "status", entry_status_names);
        if (status == ENTRY_PLANNED || status == ENTRY_DONE)
            complete_from_copy(ledger, &arena, &entry.step,
                               flags_of(entry.step.found.undo_data) & FLAG_SEEN);
        journal_add(ledger, &entry);
        journal_mark(ledger, &entry, status);
        arena_free(&arena);
    }
    EXECUTE(ledger, "DELETE FROM moves_1 WHERE seq <= :last", INT(":last", last));
    return last != 0;
}

void backlog_work_off(struct ledger *ledger,
                      const char *(*key_of)(struct arena *, const char *name),
                      uint64_t (*flags_of)(const char *name))
{
    int64_t last = EXECUTE(ledger, "SELECT value FROM notes WHERE name = 'backlog'", NO_PARAMETERS);
    int64_t left = date_facts(ledger, last);
    ledger->memo.is_stale = true;
    if (left || convert_moves(ledger, key_of, flags_of))
        EXECUTE(ledger, "UPDATE notes SET value = :left WHERE name = 'backlog'",
                INT(":left", left));
    else
        EXECUTE(ledger, "DELETE FROM notes WHERE name = 'backlog'", NO_PARAMETERS);
}
