#include "gitbox/ledger/journal.h"

#include "internal.h"

const char *const entry_status_names[] = {"planned", "done", "undone", "dropped", "missed", NULL};

const struct copy *journal_copy_of(struct ledger *ledger, struct arena *arena,
                                   const struct step *step)
{
    return step->is_twin ? NULL : ledger_copy(ledger, arena, step->id);
}

void journal_add(struct ledger *ledger, struct journal_entry *entry)
{
    struct arena arena = {0};
    const struct step *step = &entry->step;
    const struct change *change = &step->change;
    const struct filing *before = &step->before, *after = &step->after;
    EXECUTE(ledger,
            "INSERT INTO steps (run, status, date, reverses, action, copy, is_twin, message_id,"
            " from_folder, from_key, undo_data, to_folder, to_key, added, removed, origin_before,"
            " folded_before, was_read_before, given_before, origin_after, folded_after,"
            " was_read_after, given_after) VALUES (:run, 'planned', :date, :reverses, :action,"
            " :copy, :is_twin, :message_id, :from_folder, :from_key, :undo_data, :to_folder,"
            " :from_key, :added, :removed, :origin_before, :folded_before, :was_read_before,"
            " :given_before, :origin_after, :folded_after, :was_read_after, :given_after)",
            INT(":run", entry->run), INT(":date", entry->date), INT(":reverses", entry->reverses),
            TEXT(":action", action_names[step->action]), INT(":copy", step->id),
            INT(":is_twin", step->is_twin), TEXT(":message_id", step->message_id),
            TEXT(":from_folder", change->from.folder), TEXT(":from_key", change->from.key),
            TEXT(":undo_data", step->found.undo_data), TEXT(":to_folder", change->to),
            TEXT(":added", labels_text(&arena, &change->add)),
            TEXT(":removed", labels_text(&arena, &change->remove)),
            TEXT(":origin_before", before->origin),
            TEXT(":folded_before", cause_names[before->folded]),
            INT(":was_read_before", before->was_read),
            TEXT(":given_before", labels_text(&arena, &before->given)),
            TEXT(":origin_after", after->origin), TEXT(":folded_after", cause_names[after->folded]),
            INT(":was_read_after", after->was_read),
            TEXT(":given_after", labels_text(&arena, &after->given)));
    entry->seq = sql_last_row(ledger);
    arena_free(&arena);
}

static void set_status(struct ledger *ledger, int64_t seq, enum entry_status status,
                       const char *key)
{
    EXECUTE(ledger,
            "UPDATE steps SET status = :status, to_key = coalesce(:key, to_key) WHERE seq = :seq",
            TEXT(":status", entry_status_names[status]), TEXT(":key", key), INT(":seq", seq));
}

void journal_set_undo_data(struct ledger *ledger, const struct journal_entry *entry,
                           const char *undo_data)
{
    EXECUTE(ledger, "UPDATE steps SET undo_data = :undo_data WHERE seq = :seq AND date = :date",
            TEXT(":undo_data", undo_data), INT(":seq", entry->seq), INT(":date", entry->date));
}

void journal_mark(struct ledger *ledger, const struct journal_entry *entry,
                  enum entry_status status)
{
    if (entry->reverses && status == ENTRY_DONE)
        set_status(ledger, entry->reverses, ENTRY_UNDONE, NULL);
    if (entry->run)
        set_status(ledger, entry->seq, status, entry->step.after.place.key);
    else /* Another process may have settled it already, and its number been used again. */
        EXECUTE(ledger, "DELETE FROM steps WHERE seq = :seq AND date = :date AND run = 0",
                INT(":seq", entry->seq), INT(":date", entry->date));
}

static struct step read_step(struct rows *rows, struct arena *arena)
{
    struct step step = {.action = (enum action)sql_choice(rows, "action", action_names)};
    step.id = (uint64_t)sql_integer(rows, "copy");
    step.is_twin = sql_integer(rows, "is_twin");
    step.message_id = sql_text(rows, "message_id", arena);
    step.change.from.folder = sql_text(rows, "from_folder", arena);
    step.change.from.key = sql_text(rows, "from_key", arena);
    step.found = (struct found){step.change.from, .undo_data = sql_text(rows, "undo_data", arena)};
    step.change.to = sql_text(rows, "to_folder", arena);
    step.before = (struct filing){PLACED_BY_US, step.change.from};
    step.after = (struct filing){PLACED_BY_US, {step.change.to, sql_text(rows, "to_key", arena)}};
    step.change.add = labels_from_text(arena, sql_text(rows, "added", arena));
    step.change.remove = labels_from_text(arena, sql_text(rows, "removed", arena));
    step.before.origin = sql_text(rows, "origin_before", arena);
    step.before.folded = (enum cause)sql_choice(rows, "folded_before", cause_names);
    step.before.was_read = sql_integer(rows, "was_read_before");
    step.before.given = labels_from_text(arena, sql_text(rows, "given_before", arena));
    step.after.origin = sql_text(rows, "origin_after", arena);
    step.after.folded = (enum cause)sql_choice(rows, "folded_after", cause_names);
    step.after.was_read = sql_integer(rows, "was_read_after");
    step.after.given = labels_from_text(arena, sql_text(rows, "given_after", arena));
    return step;
}

void journal_list(struct ledger *ledger, struct arena *arena, int64_t run, enum entry_status status,
                  int64_t seq, int limit, struct journal_entries *entries)
{
#define SELECT_STEPS(which)                                                                      \
    "SELECT seq, run, date, reverses, action, copy, is_twin, message_id, from_folder, from_key," \
    " undo_data, to_folder, to_key, added, removed, origin_before, folded_before, "              \
    "was_read_before,"                                                                           \
    " given_before, origin_after, folded_after, was_read_after, given_after FROM steps"          \
    " WHERE status = :status AND " which " AND seq < :seq ORDER BY seq DESC LIMIT :limit"
    struct rows rows =
        QUERY(ledger, run == ANY_RUN ? SELECT_STEPS("run > :run") : SELECT_STEPS("run = :run"),
              TEXT(":status", entry_status_names[status]), INT(":run", run), INT(":seq", seq),
              INT(":limit", limit));
    while (sql_next(&rows)) {
        struct journal_entry *entry = ARRAY_PUSH(arena, entries);
        entry->seq = sql_integer(&rows, "seq");
        entry->run = sql_integer(&rows, "run");
        entry->date = sql_integer(&rows, "date");
        entry->reverses = sql_integer(&rows, "reverses");
        entry->step = read_step(&rows, arena);
    }
}

int64_t journal_start_run(struct ledger *ledger, const char *mailbox)
{
    EXECUTE(ledger, "INSERT INTO runs (mailbox) VALUES (:mailbox)", TEXT(":mailbox", mailbox));
    return sql_last_row(ledger);
}

const char *journal_mailbox_of(struct ledger *ledger, struct arena *arena, int64_t run)
{
    return sql_one_text(
        QUERY(ledger, "SELECT mailbox FROM runs WHERE run = :run", INT(":run", run)), arena, NULL);
}

int64_t journal_run_before(struct ledger *ledger, int64_t run, enum entry_status status)
{
    return EXECUTE(ledger,
                   "SELECT max(run) FROM (SELECT max(run) AS run FROM steps"
                   " WHERE status = :status AND run < :run UNION ALL"
                   " SELECT max(run) FROM moves_1 WHERE status = :status AND run < :run)",
                   TEXT(":status", entry_status_names[status]), INT(":run", run));
}
