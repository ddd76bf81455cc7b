/* A thread's timeline, from its copies, the mail that was only learned from, and its facts. */
#include "internal.h"

static struct act read_mail(struct rows *rows, struct arena *arena)
{
    struct act mail = {.copy = (uint64_t)sql_integer(rows, "copy")};
    mail.serial = sql_integer(rows, "seq");
    mail.date = (time_t)sql_integer(rows, "date");
    mail.source = (enum source)sql_choice(rows, "source", source_names);
    mail.event = (enum event)sql_choice(rows, "event", event_names);
    mail.actor = sql_text(rows, "actor", arena);
    mail.post = sql_text(rows, "post", arena);
    return mail;
}

void ledger_learn(struct ledger *ledger, const struct notice *notice)
{
    struct arena arena = {0};
    int64_t thread = threads_record(ledger, &arena, notice, true, &(const char *){NULL});
    arena_free(&arena);
    EXECUTE(ledger,
            "INSERT OR IGNORE INTO learned (thread, copy, date, source, event, actor, post, is_incubating)"
            " VALUES (:thread, :copy, :date, :source, :event, :actor, :post, :is_incubating)",
            INT(":thread", thread), INT(":copy", notice->id), INT(":date", notice->date),
            TEXT(":source", source_names[notice->source]),
            TEXT(":event", event_names[notice->event]), TEXT(":actor", notice->actor),
            TEXT(":post", notice->post), INT(":is_incubating", notice->key.is_incubating));
}

/* A stale copy is a repeat, but it shows that its post is older than the edit which came first.
 * Returns the mails by their ids. */
static struct table read_mails(struct ledger *ledger, struct arena *arena, int64_t thread,
                               struct timeline *timeline)
{
    struct table mails = {arena};
    struct rows rows =
        QUERY(ledger,
              "SELECT copy, 0 AS seq, date, source, event, actor, post FROM learned"
              " WHERE thread = :thread UNION ALL SELECT id, seq, date, source, event, actor, post"
              " FROM copies WHERE thread = :thread AND verdict IN ('new', 'revised', 'stale')",
              INT(":thread", thread));
    while (sql_next(&rows)) {
        struct act *mail = arena_alloc(arena, sizeof *mail);
        *mail = read_mail(&rows, arena);
        timeline_add(timeline, mail, NULL);
        table_set(&mails, mail->copy, mail);
    }
    return mails;
}

/* Format 1 says who has posted, and that a review was asked for, but not when. */
static void read_facts(struct ledger *ledger, struct arena *arena, int64_t thread,
                       const struct table *mails, struct timeline *timeline)
{
    struct rows rows = QUERY(ledger,
                             "SELECT copy, kind, value FROM facts WHERE thread = :thread AND copy != 0"
                             " AND kind IN ('mention', 'review_request', 'attention') UNION ALL"
                             " SELECT 0, kind, value FROM facts WHERE thread = :thread AND copy = 0"
                             " AND kind IN ('participant', 'review_request')",
                             INT(":thread", thread));
    while (sql_next(&rows)) {
        uint64_t copy = (uint64_t)sql_integer(&rows, "copy");
        const struct fact fact = {(enum fact_kind)sql_choice(&rows, "kind", fact_names),
                                  sql_text(&rows, "value", arena), ""};
        const struct act undated = {.event = EVENT_COMMENT, fact.value, ""};
        const struct act *mail = copy ? table_get(mails, copy) : &undated;
        if (mail)
            timeline_add(timeline, mail, fact.kind == FACT_PARTICIPANT ? NULL : &fact);
    }
}

const struct timeline *timeline_recall(struct ledger *ledger, struct arena *arena,
                                       const struct thread_ids *ids, struct known_facts *known)
{
    if (known && known->timeline)
        return known->timeline;
    arena = known ? known->arena : arena;
    struct timeline *timeline = arena_alloc(arena, sizeof *timeline);
    *timeline = (struct timeline){arena};
    ARRAY_EACH (id, ids) {
        struct arena scratch = {0};
        struct table mails = read_mails(ledger, &scratch, *id, timeline);
        read_facts(ledger, &scratch, *id, &mails, timeline);
        arena_free(&scratch);
    }
    if (known)
        known->timeline = timeline;
    return timeline;
}
