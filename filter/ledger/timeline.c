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
            "INSERT OR IGNORE INTO learned (thread, copy, date, source, event, actor, post, "
            "is_incubating)"
            " VALUES (:thread, :copy, :date, :source, :event, :actor, :post, :is_incubating)",
            INT(":thread", thread), INT(":copy", notice->id), INT(":date", notice->date),
            TEXT(":source", source_names[notice->source]),
            TEXT(":event", event_names[notice->event]), TEXT(":actor", notice->actor),
            TEXT(":post", notice->post), INT(":is_incubating", notice->key.is_incubating));
}

/* A mail, and what it has told. */
struct told_mail {
    struct act mail;
    bool is_removal;
    ARRAY_OF(struct fact) facts;
};

struct told_mails {
    struct arena arena;
    ARRAY_OF(struct told_mail *) all;
    struct table by_copy;
};

/* A stale copy is a repeat, but it shows that its post is older than the edit which came first. */
static void read_mails(struct ledger *ledger, int64_t thread, struct told_mails *mails)
{
    struct arena *arena = &mails->arena;
    struct rows rows = QUERY(
        ledger,
        "SELECT copy, 0 AS seq, date, source, event, actor, post, 'new' AS verdict FROM learned"
        " WHERE thread = :thread UNION ALL SELECT id, seq, date, source, event, actor, post,"
        " verdict FROM copies WHERE thread = :thread AND verdict != 'duplicate'",
        INT(":thread", thread));
    while (sql_next(&rows)) {
        struct told_mail *told = *ARRAY_PUSH(arena, &mails->all) = arena_alloc(arena, sizeof *told);
        told->mail = read_mail(&rows, arena);
        int verdict = sql_choice(&rows, "verdict", verdict_names);
        told->mail.is_repeat = verdict == VERDICT_STALE;
        told->is_removal = verdict == VERDICT_REMOVED;
        /* Mail can be learned from, and delivered later. Then the first has the facts. */
        if (table_get(&mails->by_copy, told->mail.copy))
            told->mail.is_repeat = true;
        else
            table_set(&mails->by_copy, told->mail.copy, told);
    }
}

/* Format 1 says who has posted, and that a review was asked for, but not when. */
static void read_facts(struct ledger *ledger, int64_t thread, struct told_mails *mails,
                       struct timeline *timeline)
{
    struct rows rows =
        QUERY(ledger,
              "SELECT copy, kind, value FROM facts WHERE thread = :thread AND copy != 0"
              " AND kind != 'participant' AND kind != 'reviewer' UNION ALL"
              " SELECT 0, kind, value FROM facts WHERE thread = :thread AND copy = 0"
              " AND kind IN ('participant', 'review_request')",
              INT(":thread", thread));
    while (sql_next(&rows)) {
        uint64_t copy = (uint64_t)sql_integer(&rows, "copy");
        const struct fact fact = {.kind = (enum fact_kind)sql_choice(&rows, "kind", fact_names),
                                  .value = sql_text(&rows, "value", &mails->arena)};
        struct told_mail *told = copy ? table_get(&mails->by_copy, copy) : NULL;
        if (!copy)
            timeline_add(timeline,
                         &(struct act){.event = EVENT_COMMENT, .actor = fact.value, .post = ""},
                         fact.kind == FACT_PARTICIPANT ? NULL : &fact);
        if (!told)
            continue;
        told->is_removal |= fact.kind == FACT_REMOVAL;
        told->mail.is_edit |= fact.kind == FACT_EDIT;
        *ARRAY_PUSH(&mails->arena, &told->facts) = fact;
    }
}

static void read_thread(struct ledger *ledger, int64_t thread, struct timeline *timeline)
{
    static const struct fact removal = {.kind = FACT_REMOVAL, .value = ""};
    struct told_mails mails = {.by_copy.arena = &mails.arena};
    read_mails(ledger, thread, &mails);
    read_facts(ledger, thread, &mails, timeline);
    ARRAY_EACH (told, &mails.all) {
        timeline_add(timeline, &(*told)->mail, (*told)->is_removal ? &removal : NULL);
        ARRAY_EACH (fact, &(*told)->facts)
            timeline_add(timeline, &(*told)->mail, fact);
    }
    arena_free(&mails.arena);
}

const struct timeline *timeline_recall(struct ledger *ledger, struct arena *arena,
                                       const struct thread_ids *ids, struct known_facts *known)
{
    if (known && known->timeline)
        return known->timeline;
    arena = known ? known->arena : arena;
    struct timeline *timeline = arena_alloc(arena, sizeof *timeline);
    *timeline = (struct timeline){.arena = arena};
    ARRAY_EACH (id, ids)
        read_thread(ledger, *id, timeline);
    if (known)
        known->timeline = timeline;
    return timeline;
}
