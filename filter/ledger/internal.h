/* What the ledger's files share. */
#ifndef GITBOX_LEDGER_INTERNAL_H
#define GITBOX_LEDGER_INTERNAL_H

#include "gitbox/notice/timeline.h"
#include "sql.h"

/* open.c */

/* The name of a file that belongs to the ledger. */
const char *ledger_beside(struct ledger *ledger, const char *suffix);
int ledger_wait_for_lock(void *unused, int tries);

/* A private copy in the present format. It is for ledger_close(), and may have failed. */
struct ledger *ledger_copy_privately(const struct ledger *ledger);

/* limit.c */

/* This process's limit on the size of files, or 0. */
int64_t limit_own(void);

/* The lower of that and the one which deliveries have, or 0. A delivery notes its own. */
int64_t limit_find(struct ledger *ledger);

/* Whether the ledger, with what is in its log, takes more than this share of its limit. */
bool limit_is_passed(struct ledger *ledger, int percent);

/* What to do about a failed write, if that limit is its cause; otherwise NULL. */
const char *limit_advice(struct ledger *ledger);

/* room.c. Call these outside a transaction. */

bool room_is_short(struct ledger *ledger);

/* Sheds from a private copy until it is well within its limit, and compacts it. */
void room_make(struct ledger *copy);

/* upkeep.c. Within a transaction, drops a bounded part of the bookkeeping that is too old. */
void upkeep_expire(struct ledger *ledger);

/* The same for up to `most` steps, or all for -1, of the runs before a time but for the latest. */
void upkeep_drop_runs(struct ledger *ledger, time_t before, int most);

/* transaction.c. Call these outside a transaction. */

bool transaction_compact(struct ledger *ledger);

/* Converts the file, or makes room in it, unless another process has. It may take seconds. */
bool transaction_rewrite(struct ledger *ledger);

/* After work in bulk, leaves the file as deliveries need it: with room, and with a short log. */
void transaction_tidy(struct ledger *ledger);

/* migrate.c. Within a transaction, converts a private copy from format 1 or 2. */
void migrate(struct ledger *ledger, int format);

/* schema.c */

enum { SCHEMA_FORMAT = 3 };

/* The format of an open ledger: 0 if it is empty. One that is not ours, or is newer, fails. */
int schema_format(struct ledger *ledger);

/* Within a transaction, makes all tables. */
bool schema_create(struct ledger *ledger);

/* For an empty ledger or a private copy. */
bool schema_bring_up_to_date(struct ledger *ledger);
bool schema_empty_tables(struct ledger *ledger);

#define STEP_COLUMNS                                                                            \
    "run, date, reverses, action, copy, is_twin, message_id, from_folder, from_key, undo_data," \
    " to_folder, to_key, added, removed, placed_before, origin_before, folded_before,"          \
    " was_read_before, given_before, by_rule_before, placed_after, origin_after, folded_after," \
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
const struct repo_history *facts_history(struct ledger *ledger, struct arena *arena,
                                         const struct thread_key *key);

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
#define FILING_PARAMETERS(arena, filing)                                                          \
    TEXT(":placed_by", placed_by_names[(filing)->placed_by]),                                     \
        TEXT(":place", (filing)->place.folder), TEXT(":key", (filing)->place.key),                \
        TEXT(":origin", (filing)->origin), TEXT(":folded", cause_names[(filing)->folded]),        \
        INT(":was_read", (filing)->was_read),                                                     \
        TEXT(":given", labels_text(arena, &(filing)->given)), INT(":by_rule", (filing)->by_rule), \
        INT(":is_undone", (filing)->is_undone)

struct filing filing_read(struct rows *rows, struct arena *arena);

#endif
