/* Where a copy is. */
#include "internal.h"

struct filing filing_read(struct rows *rows, struct arena *arena)
{
    struct filing filing;
    filing.placed_by = (enum placed_by)sql_choice(rows, "placed_by", placed_by_names);
    filing.place.folder = sql_text(rows, "place", arena);
    filing.place.key = sql_text(rows, "key", arena);
    filing.origin = sql_text(rows, "origin", arena);
    filing.folded = (enum cause)sql_choice(rows, "folded", cause_names);
    filing.was_read = sql_integer(rows, "was_read");
    filing.given = labels_from_text(arena, sql_text(rows, "given", arena));
    filing.by_rule = sql_integer(rows, "by_rule");
    filing.is_undone = sql_integer(rows, "is_undone");
    return filing;
}

void ledger_file(struct ledger *ledger, uint64_t id, const struct filing *filing)
{
    struct arena arena = {0};
    /* `tags --since` goes by `changed`, and must not bring back tags for a mere move. */
    EXECUTE(ledger,
            "UPDATE copies SET (" FILING_COLUMNS ") = (" FILING_VALUES "),"
            " changed = CASE folded WHEN :folded THEN changed ELSE :now END WHERE id = :id",
            FILING_PARAMETERS(&arena, filing), INT(":now", time(NULL)), INT(":id", id));
    arena_free(&arena);
}
