/* How mail was before we changed it. The journal cannot tell: it forgets. */
#include "gitbox/ledger/journal.h"

#include "internal.h"

void originals_note(struct ledger *ledger, const struct step *step)
{
    struct original original = original_before(step);
    if (!*original.folder && !original.flags)
        return;
        /* A message is found afresh once the reader has given it another folder. */
#define IS_AFRESH "(:folder != '' AND (:folder != folder OR undo_data = ''))"
    EXECUTE(ledger,
            "INSERT INTO originals VALUES (:copy, :twin, :folder, :undo_data, :date, :flags)"
            " ON CONFLICT (copy, twin) DO UPDATE SET flags = flags | :flags,"
            " folder = CASE WHEN " IS_AFRESH " THEN :folder ELSE folder END,"
            " undo_data = CASE WHEN " IS_AFRESH " THEN :undo_data ELSE undo_data END,"
            " date = CASE WHEN " IS_AFRESH " THEN :date ELSE date END",
            INT(":copy", step->id), TEXT(":twin", step->is_twin ? step->change.place.key : ""),
            TEXT(":folder", original.folder), TEXT(":undo_data", original.undo_data),
            INT(":date", original.date), INT(":flags", original.flags));
}

struct original originals_find(struct ledger *ledger, struct arena *arena, uint64_t copy,
                               const struct place *twin)
{
    struct original original = {.folder = "", .undo_data = ""};
    struct rows rows = QUERY(
        ledger,
        "SELECT folder, undo_data, date, flags FROM originals WHERE copy = :copy AND twin = :twin",
        INT(":copy", copy), TEXT(":twin", twin ? twin->key : ""));
    while (sql_next(&rows))
        original = (struct original){.folder = sql_text(&rows, "folder", arena),
                                     .undo_data = sql_text(&rows, "undo_data", arena),
                                     .date = sql_integer(&rows, "date"),
                                     .flags = (uint64_t)sql_integer(&rows, "flags")};
    return original;
}
