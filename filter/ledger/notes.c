#include "gitbox/ledger/notes.h"

#include <stdlib.h>

#include "gitbox/base/digest.h"
#include "internal.h"

const char *notes_get(struct ledger *ledger, struct arena *arena, const char *name)
{
    return sql_one_text(
        QUERY(ledger, "SELECT value FROM notes WHERE name = :name", TEXT(":name", name)), arena,
        "");
}

void notes_set(struct ledger *ledger, const char *name, const char *value)
{
    EXECUTE(ledger, "INSERT OR REPLACE INTO notes (name, value) VALUES (:name, :value)",
            TEXT(":name", name), TEXT(":value", value));
}

void notes_set_unless_there(struct ledger *ledger, const char *name, const char *value)
{
    EXECUTE(ledger, "INSERT OR IGNORE INTO notes (name, value) VALUES (:name, :value)",
            TEXT(":name", name), TEXT(":value", value));
}

const char *notes_cursor(struct ledger *ledger, struct arena *arena, const char *mailbox,
                         const char *folder, enum stage stage)
{
    return sql_one_text(QUERY(ledger,
                              "SELECT cursor FROM cursors WHERE mailbox = :mailbox"
                              " AND folder = :folder AND stage = :stage",
                              TEXT(":mailbox", mailbox), TEXT(":folder", folder),
                              INT(":stage", stage)),
                        arena, "");
}

void notes_set_cursor(struct ledger *ledger, const char *mailbox, const char *folder,
                      enum stage stage, const char *cursor)
{
    for (; stage > STAGE_UNSEEN; stage--)
        EXECUTE(ledger,
                "INSERT OR REPLACE INTO cursors (mailbox, folder, stage, cursor)"
                " VALUES (:mailbox, :folder, :stage, :cursor)",
                TEXT(":mailbox", mailbox), TEXT(":folder", folder), INT(":stage", stage),
                TEXT(":cursor", cursor));
}

bool notes_have_places(struct ledger *ledger)
{
    return EXECUTE(ledger, "SELECT EXISTS (SELECT 1 FROM swept)", NO_PARAMETERS);
}

enum stage notes_stage(struct ledger *ledger, uint64_t token)
{
    return (enum stage)EXECUTE(ledger, "SELECT stage FROM swept WHERE token = :token",
                               INT(":token", token));
}

/* It is short, since there is one for each message. Two folders that share it are only read again.
 */
static uint64_t folder_number(const char *folder)
{
    return (digest_of(span_of(folder)) & 0x7FFFFF) | 1;
}

void notes_set_stage(struct ledger *ledger, const char *folder, uint64_t token, enum stage stage)
{
    EXECUTE(ledger,
            "INSERT INTO swept (token, folder, stage) VALUES (:token, :folder, :stage)"
            " ON CONFLICT (token) DO UPDATE SET stage = :stage WHERE stage < :stage",
            INT(":token", token), INT(":folder", folder_number(folder)), INT(":stage", stage));
}

static int by_value(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

void notes_forget_places(struct ledger *ledger, const struct names *folders, struct tokens *listed)
{
    struct arena arena = {0};
    struct table wanted = {.arena = &arena};
    struct tokens gone = {0};
    for (size_t i = 0; folders && i < folders->count; i++)
        table_set(&wanted, folder_number(folders->items[i]), &wanted);
    if (listed->count)
        qsort(listed->items, listed->count, sizeof *listed->items, by_value);
    struct rows rows = QUERY(ledger, "SELECT token, folder FROM swept", NO_PARAMETERS);
    while (sql_next(&rows)) {
        uint64_t token = (uint64_t)sql_integer(&rows, "token");
        uint64_t folder = (uint64_t)sql_integer(&rows, "folder");
        if ((!folders || (folder && table_get(&wanted, folder))) &&
            !(listed->count &&
              bsearch(&token, listed->items, listed->count, sizeof token, by_value)))
            *ARRAY_PUSH(&arena, &gone) = token;
    }
    ARRAY_EACH (token, &gone)
        EXECUTE(ledger, "DELETE FROM swept WHERE token = :token", INT(":token", *token));
    arena_free(&arena);
}
