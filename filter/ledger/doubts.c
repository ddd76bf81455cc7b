#include "gitbox/ledger/doubts.h"

#include "internal.h"

struct route_history doubts_history(struct ledger *ledger, const char *repo)
{
    struct route_history history = {0};
    struct rows rows = QUERY(ledger,
                             "SELECT date, notices, authentication, relay, envelope, own_from"
                             " FROM routes WHERE repo = :repo",
                             TEXT(":repo", repo));
    while (sql_next(&rows)) {
        history.date = (time_t)sql_integer(&rows, "date");
        history.notices = (int)sql_integer(&rows, "notices");
        history.agreeing[DOUBT_AUTHENTICATION] = (int)sql_integer(&rows, "authentication");
        history.agreeing[DOUBT_RELAY] = (int)sql_integer(&rows, "relay");
        history.agreeing[DOUBT_ENVELOPE] = (int)sql_integer(&rows, "envelope");
        history.agreeing[DOUBT_FROM] = (int)sql_integer(&rows, "own_from");
    }
    return history;
}

void doubts_set_history(struct ledger *ledger, const char *repo,
                        const struct route_history *history)
{
    EXECUTE(ledger,
            "INSERT OR REPLACE INTO routes"
            " VALUES (:repo, :date, :notices, :authentication, :relay, :envelope, :own_from)",
            TEXT(":repo", repo), INT(":date", history->date), INT(":notices", history->notices),
            INT(":authentication", history->agreeing[DOUBT_AUTHENTICATION]),
            INT(":relay", history->agreeing[DOUBT_RELAY]),
            INT(":envelope", history->agreeing[DOUBT_ENVELOPE]),
            INT(":own_from", history->agreeing[DOUBT_FROM]));
}

enum doubt_cause doubts_cause(struct ledger *ledger, uint64_t id)
{
    enum doubt_cause cause = DOUBT_NONE;
    struct rows rows = QUERY(ledger, "SELECT cause FROM doubted WHERE id = :id", INT(":id", id));
    while (sql_next(&rows))
        cause = (enum doubt_cause)sql_choice(&rows, "cause", doubt_names);
    return cause;
}

void doubts_add(struct ledger *ledger, uint64_t id, enum doubt_cause cause, time_t date,
                bool is_discarded)
{
    /* It is doubted for what it was, should it come out of the junk again. */
    EXECUTE(ledger,
            "INSERT INTO doubted (id, date, cause, is_discarded)"
            " VALUES (:id, :date, :cause, :is_discarded) ON CONFLICT (id) DO UPDATE SET"
            " cause = CASE :cause WHEN 'junk' THEN cause ELSE :cause END,"
            " is_discarded = :is_discarded",
            INT(":id", id), INT(":date", date), TEXT(":cause", doubt_names[cause]),
            INT(":is_discarded", is_discarded));
}

void doubts_remove(struct ledger *ledger, uint64_t id)
{
    EXECUTE(ledger, "DELETE FROM doubted WHERE id = :id", INT(":id", id));
}

struct doubted_notices doubts_list(struct ledger *ledger, struct arena *arena, time_t since)
{
    struct doubted_notices notices = {0};
    struct rows rows = QUERY(ledger,
                             "SELECT date, cause FROM doubted WHERE date >= :since AND NOT "
                             "is_discarded ORDER BY date DESC",
                             INT(":since", since));
    while (sql_next(&rows))
        *ARRAY_PUSH(arena, &notices) = (struct doubted_notice){
            .date = (time_t)sql_integer(&rows, "date"),
            .cause = (enum doubt_cause)sql_choice(&rows, "cause", doubt_names)};
    return notices;
}
