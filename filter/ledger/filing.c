/* Where a copy is. */
#include "internal.h"

#include "gitbox/decide/settle.h"

/* Format 1 had only the spellings of disk and host, and noted the labels as a file's letters. */
static void read_format_1(struct rows *rows, struct arena *arena, struct filing *filing)
{
    const char *host = sql_text(rows, "folder", arena);
    uint64_t letters = (uint64_t)sql_integer(rows, "letters");
    bool has_file = *filing->place.key != '\0';
    filing->custody = has_file ? PLACED_BY_US : PLACED_BY_HOST;
    filing->place.folder = has_file ? folder_of_dir(arena, sql_text(rows, "dir", arena))
                                    : folder_of_host(arena, &rows->ledger->config->spelling, host);
    filing->given.flags = letters & ALL_FLAGS;
    if (letters & ~ALL_FLAGS)
        filing->given.keywords = names_split(arena, sql_text(rows, "tags", arena), ' ');
    if (filing->folded)
        names_add(arena, &filing->given.keywords, FOLDED_KEYWORD);
    if (filing->folded == CAUSE_FOUND_FOLDED)
        filing->given.flags |= FLAG_SEEN;
}

struct filing filing_read(struct rows *rows, struct arena *arena)
{
    struct filing filing;
    bool is_of_format_1 = sql_is_null(rows, "custody");
    filing.custody = (enum custody)sql_choice(rows, "custody", custody_names);
    filing.place.folder = sql_text(rows, "place", arena);
    filing.place.key = sql_text(rows, "base", arena);
    filing.origin = sql_text(rows, "origin", arena);
    filing.folded = (enum cause)sql_choice(rows, "folded", cause_names);
    filing.was_read = sql_integer(rows, "was_read");
    filing.given = labels_from_text(arena, sql_text(rows, "given", arena));
    if (is_of_format_1)
        read_format_1(rows, arena, &filing);
    return filing;
}

void ledger_file(struct ledger *ledger, uint64_t id, const struct filing *filing)
{
    struct arena arena = {0};
    /* `tags --since` goes by `changed`, and must not bring back tags for a mere move. */
    EXECUTE(ledger,
            "UPDATE copies SET custody = :custody, place = :place, base = :key, origin = :origin,"
            " folded = :folded, was_read = :was_read, given = :given, folder = :folder, dir = :dir,"
            " changed = CASE folded WHEN :folded THEN changed ELSE :now END WHERE id = :id",
            FILING_PARAMETERS(&arena, &ledger->config->spelling, filing), INT(":now", time(NULL)),
            INT(":id", id));
    arena_free(&arena);
}
