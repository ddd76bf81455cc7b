/* What the ledger's files share. */
#ifndef GITBOX_LEDGER_INTERNAL_H
#define GITBOX_LEDGER_INTERNAL_H

#include "gitbox/notice/timeline.h"
#include "sql.h"

/* open.c */

/* The name of a file that belongs to the ledger. */
const char *ledger_beside(struct ledger *ledger, const char *suffix);
int ledger_wait_for_lock(void *unused, int tries);

/* limit.c */

/* Warns, once, if the ledger is near this process's limit on file size or a delivery's. */
void limit_warn(struct ledger *ledger, bool may_write);

/* What to do about a failed write, if that limit is its cause; otherwise NULL. */
const char *limit_advice(struct ledger *ledger);

/* transaction.c. Call it outside a transaction. */
bool transaction_compact(struct ledger *ledger);

/* schema.c */

enum { SCHEMA_FORMAT = 3 };

/* The format of an open ledger: 0 if it is empty. One that is not ours, or is newer, fails. */
int schema_format(struct ledger *ledger);

/* Within a transaction, makes all tables. */
bool schema_create(struct ledger *ledger);

bool schema_bring_up_to_date(struct ledger *ledger);
bool schema_empty_tables(struct ledger *ledger);

#define STEP_COLUMNS                                                                              \
    "run, date, reverses, action, copy, is_twin, message_id, from_folder, from_key, undo_data,"   \
    " to_folder, to_key, added, removed, placed_before, origin_before, folded_before,"            \
    " was_read_before, given_before, by_rule_before, placed_after, origin_after, folded_after,"   \
    " was_read_after, given_after, by_rule_after"

/* The index by actor leaves out the repeats that bear on no verdict, and a query must say
 * the same to use it. */
#define SIGNIFICANT_COPY "(revision > 0 OR standing != 'repeat' OR post = '" POST_OPENING "')"

/* memo.c. Where it may not be used, it has nothing and keeps nothing. */

enum memo_kind { MEMO_ROW, MEMO_FACTS };
uint64_t memo_key(enum memo_kind kind, const struct thread_key *key, const char *repo);
void *memo_get(const struct ledger *ledger, uint64_t key);

/* An entry must belong to memo_arena(). Set it again with the weight that it has gained. */
struct arena *memo_arena(struct ledger *ledger, struct arena *otherwise);
void memo_set(struct ledger *ledger, uint64_t key, void *entry, size_t weight);

/* As a transaction begins, empties it if the database may differ from it. */
void memo_refresh(struct ledger *ledger);

/* threads.c */

struct thread_ids {
    int64_t *items; /* one for each name under which mail has come */
    size_t count;
};

#define KEY_COLUMNS "number, host, repo, series"
struct thread_key threads_read_key(struct rows *rows, struct arena *arena);

struct thread_ids threads_find(struct ledger *ledger, struct arena *arena,
                               const struct thread_key *key);

/* As ledger_thread(), and says which rows it has read. */
struct thread threads_read(struct ledger *ledger, struct arena *arena, const struct thread_key *key,
                           unsigned needs, struct thread_ids *ids);

/* The row of a thread under this very name, or 0. */
int64_t threads_row(struct ledger *ledger, const struct thread_key *key);

/* Returns the row of the notice's thread, which is made if need be. `*former_title` is the title
 * that the notice has replaced, or NULL; it belongs to the arena. */
int64_t threads_record(struct ledger *ledger, struct arena *arena, const struct notice *notice,
                       bool learn, const char **former_title);

/* facts.c */

/* They last as long as the arena, but no longer than until the next transaction begins. */
struct known_facts *facts_recall(struct ledger *ledger, struct arena *arena,
                                 const struct thread_key *key, const struct thread_ids *ids);

/* Both record what a notice tells, but only the first adds it to the facts that are recalled. */
void facts_record(struct ledger *ledger, int64_t thread, const struct notice *notice,
                  const struct thread *told);
void facts_write(struct ledger *ledger, int64_t thread, const struct notice *notice,
                 const struct thread *told);

/* timeline.c. If there are `known` facts, it is kept with them. */
const struct timeline *timeline_recall(struct ledger *ledger, struct arena *arena,
                                       const struct thread_ids *ids, struct known_facts *known);

/* filing.c */

#define FILING_COLUMNS "placed_by, place, key, origin, folded, was_read, given, by_rule, is_undone"
#define FILING_VALUES \
    ":placed_by, :place, :key, :origin, :folded, :was_read, :given, :by_rule, :is_undone"
#define FILING_PARAMETERS(arena, filing) \
    TEXT(":placed_by", placed_by_names[(filing)->placed_by]), TEXT(":place", (filing)->place.folder), \
        TEXT(":key", (filing)->place.key), TEXT(":origin", (filing)->origin),                   \
        TEXT(":folded", cause_names[(filing)->folded]), INT(":was_read", (filing)->was_read),   \
        TEXT(":given", labels_text(arena, &(filing)->given)), INT(":by_rule", (filing)->by_rule), \
        INT(":is_undone", (filing)->is_undone)

struct filing filing_read(struct rows *rows, struct arena *arena);

#endif
