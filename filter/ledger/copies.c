/* Copies and their texts. */
#include "internal.h"

#include <stdlib.h>
#include <string.h>

/* Of a post's copies that are covered for one cause, only the latest bear on a verdict. Where more
 * than these stay shown, for their extras or for want of distinct dates, the oldest stay for good.
 */
enum { MAX_SIBLINGS = 50, MAX_UNRETIRED = 100, NO_LIMIT = -1 };

#define SELECT_COPIES                                                                     \
    "SELECT copies.id AS id, seq, source, event, " KEY_COLUMNS ", actor, post,"           \
    " message_id, date, confirmed, claimed, text_digest, extras_digest, words_digest,"    \
    " words_length, verdict, ground, revision, supersedes, standing, cover, tags, rules," \
    " is_edit, job, first_line, " FILING_COLUMNS                                          \
    " FROM copies CROSS JOIN threads ON threads.id = thread"

static struct copy read_copy(struct rows *rows, struct arena *arena)
{
    struct copy copy = {0};
    copy.id = (uint64_t)sql_integer(rows, "id");
    copy.serial = sql_integer(rows, "seq");
    copy.source = (enum source)sql_choice(rows, "source", source_names);
    copy.event = (enum event)sql_choice(rows, "event", event_names);
    copy.key = threads_read_key(rows, arena);
    copy.actor = sql_text(rows, "actor", arena);
    copy.post = sql_text(rows, "post", arena);
    copy.message_id = sql_text(rows, "message_id", arena);
    copy.date = (time_t)sql_integer(rows, "date");
    copy.confirmed.date = (time_t)sql_integer(rows, "confirmed");
    copy.confirmed.claimed = (time_t)sql_integer(rows, "claimed");
    copy.text_digest = (uint64_t)sql_integer(rows, "text_digest");
    copy.extras_digest = (uint64_t)sql_integer(rows, "extras_digest");
    copy.words_digest = (uint64_t)sql_integer(rows, "words_digest");
    copy.words_length = (size_t)sql_integer(rows, "words_length");
    copy.verdict = (enum verdict)sql_choice(rows, "verdict", verdict_names);
    copy.ground = (enum ground)sql_choice(rows, "ground", ground_names);
    copy.revision = (int)sql_integer(rows, "revision");
    copy.supersedes = sql_text(rows, "supersedes", arena);
    copy.standing = (enum cause)sql_choice(rows, "standing", cause_names);
    copy.cover = (uint64_t)sql_integer(rows, "cover");
    copy.tags = sql_text(rows, "tags", arena);
    copy.rules = sql_text(rows, "rules", arena);
    copy.is_edit = sql_integer(rows, "is_edit");
    copy.kind.job = (uint32_t)sql_integer(rows, "job");
    copy.kind.first_line = (uint32_t)sql_integer(rows, "first_line");
    copy.filing = filing_read(rows, arena);
    return copy;
}

static void read_copies(struct rows rows, struct arena *arena, struct copies *copies)
{
    while (sql_next(&rows)) {
        struct copy copy = read_copy(&rows, arena);
        *ARRAY_PUSH(arena, copies) = copy;
    }
}

struct copy *ledger_copy(struct ledger *ledger, struct arena *arena, uint64_t id)
{
    struct copies found = {0};
    read_copies(QUERY(ledger, SELECT_COPIES " WHERE copies.id = :id", INT(":id", id)), arena,
                &found);
    return ledger_ok(ledger) ? found.items : NULL;
}

/* An actor's copies in a thread that are covered for one cause, or for none. */
struct criteria {
    const char *actor; /* NULL for anyone */
    const char *first_post, *last_post;
    enum cause standing;
    bool only_ours_to_fold;
    bool in_conversation; /* see post_is_in_conversation() */
    int limit;
};

#define CRITERIA                                                                        \
    " AND standing = :standing AND post BETWEEN :first AND :last AND " SIGNIFICANT_COPY \
    " AND (NOT :to_fold OR (folded = '' AND placed_by != 'reader' AND NOT is_undone))"  \
    " AND (NOT :in_conversation OR (event != 'review' AND NOT extras_digest))"          \
    " ORDER BY post DESC, seq DESC LIMIT :limit"

static void select_copies(struct ledger *ledger, struct arena *arena, const struct thread_ids *ids,
                          const struct criteria *criteria, struct copies *copies)
{
    /* Two statements, since each has an index of its own. */
    const char *sql = criteria->actor
                          ? SELECT_COPIES " WHERE thread = :thread AND actor = :actor" CRITERIA
                          : SELECT_COPIES " WHERE thread = :thread AND :actor IS NULL" CRITERIA;
    ARRAY_EACH (id, ids)
        read_copies(QUERY(ledger, sql, INT(":thread", *id), TEXT(":actor", criteria->actor),
                          TEXT(":standing", cause_names[criteria->standing]),
                          TEXT(":first", criteria->first_post), TEXT(":last", criteria->last_post),
                          INT(":to_fold", criteria->only_ours_to_fold),
                          INT(":in_conversation", criteria->in_conversation),
                          INT(":limit", criteria->limit)),
                    arena, copies);
}

static struct criteria of_post(enum source source, const char *actor, const char *post,
                               enum cause standing)
{
    return (struct criteria){.actor = post_is_shared(source, post) ? NULL : actor,
                             .first_post = post,
                             .last_post = post,
                             .standing = standing,
                             .limit = MAX_SIBLINGS};
}

static struct criteria of_series(struct arena *arena, const struct copy *copy, enum cause standing)
{
    const char *series = post_series(copy->post);
    return (struct criteria){.actor = copy->actor,
                             .first_post = series,
                             .last_post = arena_printf(arena, "%s:", series),
                             .standing = standing,
                             .in_conversation = true,
                             .limit = NO_LIMIT}; /* ":" follows the digits */
}

static bool has_current_copy(const struct copies *siblings, enum source source)
{
    ARRAY_EACH (copy, siblings)
        if (copy->source == source && copy->revision)
            return true;
    return false;
}

static int by_serial(const void *a, const void *b)
{
    const struct copy *left = a, *right = b;
    return (left->serial > right->serial) - (left->serial < right->serial);
}

/* Most posts have only one copy, and the index can tell. */
static bool has_other_copy(struct ledger *ledger, const struct thread_ids *ids, const char *post,
                           const struct copy *own, bool only_covered)
{
    ARRAY_EACH (id, ids)
        if (EXECUTE(ledger,
                    "SELECT 1 FROM copies WHERE thread = :thread AND post = :post AND seq != :own"
                    " AND (NOT :only_covered OR standing != '') LIMIT 1",
                    INT(":thread", *id), TEXT(":post", post), INT(":own", own ? own->serial : 0),
                    INT(":only_covered", only_covered)))
            return true;
    return false;
}

/* Superseded copies are the bulk of a comment that is often edited, and bear only on a sender's
 * first word about it. */
static struct copies read_siblings(struct ledger *ledger, struct arena *arena,
                                   const struct thread_ids *ids, const struct notice *notice)
{
    static const enum cause causes[] = {CAUSE_NONE, CAUSE_REPEAT, CAUSE_OUTRANKED, CAUSE_OUTDATED,
                                        CAUSE_SUPERSEDED};
    struct copies siblings = {0};
    size_t count = has_other_copy(ledger, ids, notice->post, NULL, true) ? COUNT_OF(causes) : 1;
    for (size_t i = 0; i < count; i++) {
        struct criteria criteria = of_post(notice->source, notice->actor, notice->post, causes[i]);
        if (causes[i] != CAUSE_SUPERSEDED || !has_current_copy(&siblings, notice->source))
            select_copies(ledger, arena, ids, &criteria, &siblings);
    }
    if (siblings.count)
        qsort(siblings.items, siblings.count, sizeof *siblings.items, by_serial);
    return siblings;
}

static void read_text(struct ledger *ledger, struct arena *arena, struct copy *copy)
{
    struct rows rows = QUERY(
        ledger, "SELECT text, paths FROM copies LEFT JOIN revisions ON copy = seq WHERE seq = :seq",
        INT(":seq", copy->serial));
    while (sql_next(&rows)) {
        copy->public_text = sql_span(&rows, "text", arena);
        if (!sql_is_null(&rows, "paths"))
            copy->paths = sql_span(&rows, "paths", arena);
    }
}

static struct copies read_beside(struct ledger *ledger, struct arena *arena,
                                 const struct thread_ids *ids, const struct notice *notice)
{
    enum { MOMENT = 5 }; /* seconds */
    struct copies copies = {0};
    ARRAY_EACH (id, ids)
        read_copies(
            QUERY(ledger,
                  SELECT_COPIES " WHERE thread = :thread AND actor = :actor AND standing = ''"
                                " AND " SIGNIFICANT_COPY
                                " AND revision AND abs(claimed - :claimed) <= :moment"
                                " AND (event = 'comment') = :is_review LIMIT :limit",
                  INT(":thread", *id), TEXT(":actor", notice->actor),
                  INT(":claimed", notice->claimed), INT(":moment", MOMENT),
                  INT(":is_review", notice->event != EVENT_COMMENT), INT(":limit", MAX_SIBLINGS)),
            arena, &copies);
    ARRAY_EACH (copy, &copies)
        read_text(ledger, arena, copy);
    return copies;
}

void ledger_read_texts(struct ledger *ledger, struct arena *arena, struct copies *copies)
{
    ARRAY_EACH (copy, copies)
        read_text(ledger, arena, copy);
}

struct copies ledger_copies(struct ledger *ledger, struct arena *arena,
                            const struct thread_key *key)
{
    struct thread_ids ids = threads_find(ledger, arena, key);
    struct copies copies = {0};
    ARRAY_EACH (id, &ids)
        read_copies(QUERY(ledger, SELECT_COPIES " WHERE thread = :thread", INT(":thread", *id)),
                    arena, &copies);
    if (copies.count)
        qsort(copies.items, copies.count, sizeof *copies.items, by_serial);
    return copies;
}

struct recall ledger_recall(struct ledger *ledger, struct arena *arena, const struct notice *notice,
                            unsigned needs)
{
    struct thread_ids ids = {0};
    struct recall recall = {.thread = threads_read(ledger, arena, &notice->key, needs, &ids)};
    if (ids.count)
        recall.seen = ledger_copy(ledger, arena, notice->id);
    if (*notice->post && has_other_copy(ledger, &ids, notice->post, recall.seen, false))
        recall.siblings = read_siblings(ledger, arena, &ids, notice);
    if (*notice->post && notice->twice_for && notice->claimed)
        recall.beside = read_beside(ledger, arena, &ids, notice);
    /* A text that is cut short has to be compared with the others' whole texts. */
    ARRAY_EACH (copy, &recall.siblings)
        if (source_traits[notice->source].may_be_cut && !recall.seen && !copy->standing)
            read_text(ledger, arena, copy);
    return recall;
}

struct copies ledger_last_for_host(struct ledger *ledger, struct arena *arena)
{
    enum { AMONG = 50, WANTED = 5 };
    struct copies copies = {0};
    /* Ours are the files that have the copy's name. */
    read_copies(QUERY(ledger,
                      SELECT_COPIES " WHERE seq > (SELECT max(seq) FROM copies) - :among"
                                    " AND NOT instr(key, printf('%016x', copies.id))"
                                    " ORDER BY seq DESC LIMIT :wanted",
                      INT(":among", AMONG), INT(":wanted", WANTED)),
                arena, &copies);
    return copies;
}

struct copies ledger_conversation(struct ledger *ledger, struct arena *arena,
                                  const struct copy *copy)
{
    /* The earlier ones are about to be covered, and so are read once. The later ones are not. */
    struct criteria earlier = of_series(arena, copy, CAUSE_NONE), later = earlier;
    earlier.last_post = copy->post;
    later.first_post = arena_printf(arena, "%s ", copy->post);
    later.limit = MAX_SIBLINGS;
    struct thread_ids ids = threads_find(ledger, arena, &copy->key);
    struct copies copies = {0};
    select_copies(ledger, arena, &ids, &later, &copies);
    select_copies(ledger, arena, &ids, &earlier, &copies);
    return copies;
}

struct copies ledger_unretired(struct ledger *ledger, struct arena *arena, const struct copy *copy)
{
    struct criteria all[] = {of_post(copy->source, copy->actor, copy->post, CAUSE_SUPERSEDED),
                             of_post(copy->source, copy->actor, copy->post, CAUSE_OUTRANKED),
                             of_series(arena, copy, CAUSE_OUTDATED)};
    struct thread_ids ids = threads_find(ledger, arena, &copy->key);
    struct copies copies = {0};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        all[i].only_ours_to_fold = true;
        all[i].limit = MAX_UNRETIRED;
        select_copies(ledger, arena, &ids, &all[i], &copies);
    }
    return copies;
}

static void keep_text(struct ledger *ledger, int64_t serial, const struct notice *notice)
{
    struct arena arena = {0};
    struct span text = notice_public_text(&arena, notice, LEDGER_MAX_TEXT);
    if (text.len)
        EXECUTE(ledger, "INSERT INTO revisions (copy, text) VALUES (:seq, :text)",
                INT(":seq", serial), SPAN(":text", text));
    arena_free(&arena);
}

void ledger_add_copy(struct ledger *ledger, const struct notice *notice, const struct copy *copy)
{
    struct arena arena = {0};
    const char *former_title;
    int64_t thread =
        threads_record(ledger, &arena, notice, !verdict_is_repeat(copy->verdict), &former_title);
    EXECUTE(ledger,
            "INSERT INTO copies (id, thread, actor, event, source, post, message_id, date,"
            " confirmed, claimed, text_digest, extras_digest, words_digest, words_length, verdict,"
            " ground, revision, supersedes, standing, cover, tags, rules, changed, paths, is_edit,"
            " job, first_line, is_incubating, former_title, " FILING_COLUMNS ")"
            " VALUES (:id, :thread, :actor, :event, :source, :post, :message_id, :date, :date,"
            " :claimed, :text, :extras, :words, :length, :verdict, :ground, :revision, :supersedes,"
            " :standing, :cover, :tags, :rules, :now, :paths, :is_edit, :job, :first_line,"
            " :is_incubating, :former_title, " FILING_VALUES ")",
            INT(":id", copy->id), INT(":thread", thread), TEXT(":actor", copy->actor),
            TEXT(":event", event_names[notice->event]), TEXT(":source", source_names[copy->source]),
            TEXT(":post", copy->post), TEXT(":message_id", copy->message_id),
            INT(":date", copy->date), INT(":claimed", copy->confirmed.claimed),
            INT(":text", copy->text_digest), INT(":extras", copy->extras_digest),
            INT(":words", copy->words_digest), INT(":length", copy->words_length),
            TEXT(":verdict", verdict_names[copy->verdict]),
            TEXT(":ground", ground_names[copy->ground]), INT(":revision", copy->revision),
            TEXT(":supersedes", copy->supersedes), TEXT(":standing", cause_names[copy->standing]),
            INT(":cover", copy->cover), TEXT(":tags", copy->tags), TEXT(":rules", copy->rules),
            INT(":now", time(NULL)), TEXT(":paths", notice_text_paths(&arena, notice)),
            INT(":is_edit", copy->is_edit), INT(":job", (int32_t)copy->kind.job),
            INT(":first_line", (int32_t)copy->kind.first_line),
            INT(":is_incubating", notice->key.is_incubating), TEXT(":former_title", former_title),
            FILING_PARAMETERS(&arena, &copy->filing));
    arena_free(&arena);
    if (copy->verdict != VERDICT_DUPLICATE && copy->verdict != VERDICT_REMOVED)
        keep_text(ledger, sql_last_row(ledger), notice);
}

void ledger_cover(struct ledger *ledger, uint64_t id, enum cause cause, uint64_t cover)
{
    EXECUTE(ledger, "UPDATE copies SET standing = :standing, cover = :cover WHERE id = :id",
            TEXT(":standing", cause_names[cause]), INT(":cover", cover), INT(":id", id));
}

void ledger_note_rules(struct ledger *ledger, const struct copy *copy)
{
    EXECUTE(ledger,
            "UPDATE copies SET former_tags = CASE WHEN tags IN ('', :tags)"
            " OR instr(former_tags || ' ', ' ' || tags || ' ') THEN former_tags"
            " ELSE coalesce(former_tags, '') || ' ' || tags END,"
            " tags = :tags, rules = :rules,"
            " changed = CASE tags WHEN :tags THEN changed ELSE :now END WHERE id = :id",
            TEXT(":tags", copy->tags), TEXT(":rules", copy->rules), INT(":now", time(NULL)),
            INT(":id", copy->id));
}

void ledger_confirm(struct ledger *ledger, uint64_t id, struct dating dating)
{
    EXECUTE(ledger,
            "UPDATE copies SET confirmed = max(confirmed, :date),"
            " claimed = max(claimed, :claimed) WHERE id = :id",
            INT(":date", dating.date), INT(":claimed", dating.claimed), INT(":id", id));
}

int64_t ledger_next_serial(struct ledger *ledger)
{
    return EXECUTE(ledger, "SELECT max(seq) FROM copies", NO_PARAMETERS) + 1;
}
