/* A thread's timeline, from its copies and its dated facts. */
#include "ledger/internal.h"

#include "ledger/backlog.h"

static struct act read_mail(struct rows *rows, struct arena *arena)
{
    struct act mail = {.copy = (uint64_t)sql_integer(rows, "copy")};
    mail.serial = sql_integer(rows, "seq");
    mail.date = (time_t)sql_integer(rows, "date");
    mail.source = mail.serial ? (enum source)sql_choice(rows, "source", source_names) : 0;
    mail.event = (enum event)sql_choice(rows, "event", event_names);
    mail.actor = sql_text(rows, "actor", arena);
    mail.post = sql_text(rows, "post", arena);
    return mail;
}

/* A stale copy is a repeat, but it shows that its post is older than the edit which came first. */
static void read_mails(struct ledger *ledger, int64_t thread, struct timeline *timeline)
{
    struct rows rows = QUERY(ledger,
                             "SELECT id AS copy, seq, date, source, event, actor, post FROM copies"
                             " WHERE thread = :thread AND verdict IN ('new', 'revised', 'stale')",
                             INT(":thread", thread));
    struct arena arena = {0};
    while (sql_next(&rows)) {
        struct act mail = read_mail(&rows, &arena);
        timeline_add(timeline, &mail, NULL);
    }
    arena_free(&arena);
}

/* What `import --learn` has seen has facts and no copy. Each such mail passes for a comment. */
static void read_facts(struct ledger *ledger, int64_t thread, struct timeline *timeline)
{
    struct rows rows = QUERY(
        ledger,
        "SELECT copy, seq, facts.date AS date, source, coalesce(event, 'comment') AS event,"
        " coalesce(actor, iif(kind = 'participant', value, made_by)) AS actor, post, kind,"
        " value FROM facts LEFT JOIN copies ON id = copy WHERE facts.thread = :thread"
        " AND kind NOT IN ('reviewer', 'path', 'author') AND (kind != 'participant' OR seq IS NULL)"
        " AND (copy NOT NULL OR kind = 'review_request')",
        INT(":thread", thread));
    struct arena arena = {0};
    while (sql_next(&rows)) {
        struct act mail = read_mail(&rows, &arena);
        struct fact fact = {(enum fact_kind)sql_choice(&rows, "kind", fact_names),
                            sql_text(&rows, "value", &arena), mail.actor};
        timeline_add(timeline, &mail, fact.kind == FACT_PARTICIPANT ? NULL : &fact);
    }
    arena_free(&arena);
}

const struct timeline *timeline_recall(struct ledger *ledger, struct arena *arena,
                                       const struct thread_ids *ids, struct known_facts *known)
{
    if (known && known->timeline)
        return known->timeline;
    arena = known ? known->arena : arena;
    struct timeline *timeline = arena_alloc(arena, sizeof *timeline);
    *timeline = (struct timeline){arena, .is_partial = ids->count && backlog_remains(ledger)};
    ARRAY_EACH (id, ids) {
        read_mails(ledger, *id, timeline);
        read_facts(ledger, *id, timeline);
    }
    if (known)
        known->timeline = timeline;
    return timeline;
}
