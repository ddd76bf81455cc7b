#include "gitbox/ledger/journal.h"

#include "internal.h"

static const char *const status_names[] = {"planned", "done", "undone", "dropped", "missed"};

const struct copy *journal_copy_of(struct ledger *ledger, struct arena *arena,
                                   const struct step *step)
{
    return step->is_twin ? NULL : ledger_copy(ledger, arena, step->id);
}

/* For the columns of one of a step's two filings. */
#define FILING_OF_STEP(arena, filing, when)                         \
    TEXT(":placed_" when, placed_by_names[(filing)->placed_by]),    \
        TEXT(":origin_" when, (filing)->origin),                    \
        TEXT(":folded_" when, cause_names[(filing)->folded]),       \
        INT(":was_read_" when, (filing)->was_read),                 \
        TEXT(":given_" when, labels_text(arena, &(filing)->given)), \
        INT(":by_rule_" when, (filing)->by_rule)

void journal_add(struct ledger *ledger, struct step *step)
{
    struct arena arena = {0};
    const struct change *change = &step->change;
    EXECUTE(ledger,
            "INSERT INTO steps (status, " STEP_COLUMNS ") VALUES ('planned', :run, :date,"
            " :reverses, :action, :copy, :is_twin, :message_id, :from_folder, :from_key,"
            " :undo_data, :to_folder, :from_key, :added, :removed, :placed_before, :origin_before,"
            " :folded_before, :was_read_before, :given_before, :by_rule_before, :placed_after,"
            " :origin_after, :folded_after, :was_read_after, :given_after, :by_rule_after)",
            INT(":run", step->run), INT(":date", step->date), INT(":reverses", step->reverses),
            TEXT(":action", action_names[step->action]), INT(":copy", step->id),
            INT(":is_twin", step->is_twin), TEXT(":message_id", change->message_id),
            TEXT(":from_folder", change->from.folder), TEXT(":from_key", change->from.key),
            TEXT(":undo_data", step->found.undo_data), TEXT(":to_folder", change->to),
            TEXT(":added", labels_text(&arena, &change->add)),
            TEXT(":removed", labels_text(&arena, &change->remove)),
            FILING_OF_STEP(&arena, &step->before, "before"),
            FILING_OF_STEP(&arena, &step->after, "after"));
    step->seq = sql_last_row(ledger);
    arena_free(&arena);
}

void journal_mark(struct ledger *ledger, const struct step *step, enum step_status status)
{
    if (step->reverses && status == STEP_DONE)
        EXECUTE(ledger, "UPDATE steps SET status = 'undone' WHERE seq = :seq",
                INT(":seq", step->reverses));
    if (step->run)
        EXECUTE(ledger,
                "UPDATE steps SET status = :status, to_key = :key, undo_data = :undo_data"
                " WHERE seq = :seq",
                TEXT(":status", status_names[status]), TEXT(":key", step->after.place.key),
                TEXT(":undo_data", step->found.undo_data), INT(":seq", step->seq));
    else /* Another process may have settled it already, and its number been used again. */
        EXECUTE(ledger, "DELETE FROM steps WHERE seq = :seq AND date = :date AND run = 0",
                INT(":seq", step->seq), INT(":date", step->date));
}

/* `columns` are those of FILING_OF_STEP. */
static struct filing read_filing(struct rows *rows, struct arena *arena, const char *const *columns)
{
    struct filing filing = {0};
    filing.placed_by = (enum placed_by)sql_choice(rows, *columns++, placed_by_names);
    filing.origin = sql_text(rows, *columns++, arena);
    filing.folded = (enum cause)sql_choice(rows, *columns++, cause_names);
    filing.was_read = sql_integer(rows, *columns++);
    filing.given = labels_from_text(arena, sql_text(rows, *columns++, arena));
    filing.by_rule = sql_integer(rows, *columns);
    return filing;
}

static struct step read_step(struct rows *rows, struct arena *arena)
{
    static const char *const before[] = {"placed_before",   "origin_before", "folded_before",
                                         "was_read_before", "given_before",  "by_rule_before"};
    static const char *const after[] = {"placed_after",   "origin_after", "folded_after",
                                        "was_read_after", "given_after",  "by_rule_after"};
    struct step step = {.seq = sql_integer(rows, "seq")};
    step.run = sql_integer(rows, "run");
    step.date = sql_integer(rows, "date");
    step.reverses = sql_integer(rows, "reverses");
    step.action = (enum action)sql_choice(rows, "action", action_names);
    step.id = (uint64_t)sql_integer(rows, "copy");
    step.is_twin = sql_integer(rows, "is_twin");
    const char *message_id = sql_text(rows, "message_id", arena);
    step.found.place.folder = sql_text(rows, "from_folder", arena);
    step.found.place.key = sql_text(rows, "from_key", arena);
    step.found.undo_data = sql_text(rows, "undo_data", arena);
    step.change = change_none(step.found.place, message_id);
    step.change.to = sql_text(rows, "to_folder", arena);
    const char *to_key = sql_text(rows, "to_key", arena);
    step.change.add = labels_from_text(arena, sql_text(rows, "added", arena));
    step.change.remove = labels_from_text(arena, sql_text(rows, "removed", arena));
    step.before = read_filing(rows, arena, before);
    step.before.place = step.found.place;
    step.after = read_filing(rows, arena, after);
    step.after.place = (struct place){.folder = step.change.to, .key = to_key};
    step.after.is_undone = step.action == ACTION_RESTORE;
    return step;
}

struct steps journal_list(struct ledger *ledger, struct arena *arena, int64_t run,
                          enum step_status status, int64_t seq, int limit)
{
#define SELECT_STEPS(which)                                                     \
    "SELECT seq, " STEP_COLUMNS " FROM steps WHERE status = :status AND " which \
    " AND seq < :seq ORDER BY seq DESC LIMIT :limit"
    struct steps steps = {0};
    struct rows rows =
        QUERY(ledger, run == ANY_RUN ? SELECT_STEPS("run > :run") : SELECT_STEPS("run = :run"),
              TEXT(":status", status_names[status]), INT(":run", run), INT(":seq", seq),
              INT(":limit", limit));
    while (sql_next(&rows)) {
        struct step step = read_step(&rows, arena);
        *ARRAY_PUSH(arena, &steps) = step;
    }
    return steps;
}

int64_t journal_start_run(struct ledger *ledger, const char *mailbox)
{
    EXECUTE(ledger, "INSERT INTO runs (mailbox, date) VALUES (:mailbox, :now)",
            TEXT(":mailbox", mailbox), INT(":now", time(NULL)));
    return sql_last_row(ledger);
}

const char *journal_mailbox_of(struct ledger *ledger, struct arena *arena, int64_t run)
{
    return sql_one_text(
        QUERY(ledger, "SELECT mailbox FROM runs WHERE run = :run", INT(":run", run)), arena, NULL);
}

int64_t journal_run_before(struct ledger *ledger, int64_t run, enum step_status status)
{
    return EXECUTE(ledger, "SELECT max(run) FROM steps WHERE status = :status AND run < :run",
                   TEXT(":status", status_names[status]), INT(":run", run));
}
