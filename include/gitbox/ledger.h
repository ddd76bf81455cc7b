/* The ledger: what is remembered of threads, comments and copies.
 *
 * Failure is sticky. The first error is reported, with what to do about it; after that every call
 * does nothing, queries find nothing, and ledger_commit() returns false. So a caller need only ask
 * ledger_ok() before it trusts what it has read. Results belong to the arena that is passed.
 *
 * A thread is looked up under all the names that the configuration's aliases give it, and recorded
 * under the one in the mail, so that an alias can be added or removed at any time.
 *
 * Under ledger/ are its answers to the reader (queries.h) and its bookkeeping. */
#ifndef GITBOX_LEDGER_H
#define GITBOX_LEDGER_H

#include "gitbox/decide/verdict.h"
#include "gitbox/rules/marks.h"

struct ledger;

enum ledger_mode {
    LEDGER_WRITE,   /* creates the file, converts it, or makes room in it, if need be */
    LEDGER_DELIVER, /* the same, but leaves what takes long to a process in the background */
    LEDGER_READ,    /* only converts a large one; a missing file is an empty ledger */
    LEDGER_SCRATCH, /* a private copy, to try things on */
    LEDGER_BLANK,   /* the same, but empty */
};

/* Never NULL, but it may have failed already. ledger_close() rolls back what is not committed.
 * `config` is borrowed. */
struct ledger *ledger_open(const char *path, enum ledger_mode mode, const struct config *config);
void ledger_close(struct ledger *ledger);
bool ledger_ok(const struct ledger *ledger);

/* From now on a thread's `done_date` counts the mail in `done_folder`. It borrows `marks`. */
void ledger_use_marks(struct ledger *ledger, const struct marks *marks);

/* Whether deliveries may be waiting for its lock: it is no private copy. */
bool ledger_is_shared(const struct ledger *ledger);

/* Takes the write lock, waiting as long as timeout.h allows. */
bool ledger_begin(struct ledger *ledger);

/* Whether the transaction has added as much as a limit on the size of files allows at once. */
bool ledger_should_commit(struct ledger *ledger);

/* Begins a transaction that only reads, and holds nobody up. */
bool ledger_look(struct ledger *ledger);

/* Either ends either kind. A commit survives a crash of the process; after ledger_sync() it
 * survives a power cut too. */
bool ledger_commit(struct ledger *ledger);
void ledger_roll_back(struct ledger *ledger);
bool ledger_sync(struct ledger *ledger);

/* Keeps the ledger at `path` under the name `aside`, and leaves an empty one. */
bool ledger_set_aside(const char *path, const char *aside);

/* Drops the texts that are no longer current and were mailed before `before`, and the runs of
 * that age, and compacts the file. Call it outside a transaction. */
bool ledger_prune(struct ledger *ledger, time_t before, int64_t *dropped);

/* A thread's facts and timeline are costly, so `needs` has a NEEDS_ bit for each that is wanted.
 * They last no longer than until the next transaction begins. */
struct thread ledger_thread(struct ledger *ledger, struct arena *arena,
                            const struct thread_key *key, unsigned needs);
struct recall ledger_recall(struct ledger *ledger, struct arena *arena, const struct notice *notice,
                            unsigned needs);

/* Gives the key from a link the `repo` of the known thread that it fits: see link_parse_forge(). */
void ledger_complete_key(struct ledger *ledger, struct arena *arena, struct thread_key *key);

/* "incubator-x#1" is "x#1", unless their openings differ in both author and title. The first parts
 * the two if this notice shows that, and says whether it has. The second then gives the podling's
 * its own key. */
bool ledger_part_threads(struct ledger *ledger, const struct notice *notice);
struct thread_key ledger_resolve_key(struct ledger *ledger, struct arena *arena,
                                     const struct thread_key *key);

/* NULL if there is none. */
struct copy *ledger_copy(struct ledger *ledger, struct arena *arena, uint64_t id);

/* All of a thread's, in the order of arrival. */
struct copies ledger_copies(struct ledger *ledger, struct arena *arena,
                            const struct thread_key *key);

/* Sets the `public_text` and `paths` of each. The latter is NULL where it is not known. */
void ledger_read_texts(struct ledger *ledger, struct arena *arena, struct copies *copies);

/* The last few that we have not stored ourselves. */
struct copies ledger_last_for_host(struct ledger *ledger, struct arena *arena);

/* Of the copies in its thread by the actor of `copy`: */

/* the uncovered ones of earlier posts in the same series, and of the latest; */
struct copies ledger_conversation(struct ledger *ledger, struct arena *arena,
                                  const struct copy *copy);

/* some that are displaced, within the post or by `keep`, and yet are shown where we put them. */
struct copies ledger_unretired(struct ledger *ledger, struct arena *arena, const struct copy *copy);

/* Adds what a notice tells of its thread. */
void ledger_learn(struct ledger *ledger, const struct notice *notice);

/* Records a new copy with its text and, unless it is a repeat, learns from it. */
void ledger_add_copy(struct ledger *ledger, const struct notice *notice, const struct copy *copy);

/* Forgets a notice and what it taught. What it covered is uncovered, and due. Returns whether it
 * was known. */
bool ledger_withdraw(struct ledger *ledger, const struct notice *notice);

/* The `serial` that the next copy will get. */
int64_t ledger_next_serial(struct ledger *ledger);

/* Sets the thread's `done` and `done_until`. */
void ledger_set_done(struct ledger *ledger, const struct thread_key *key, int64_t serial,
                     time_t date);

/* These save the parts of a copy that can change. */
void ledger_file(struct ledger *ledger, uint64_t id, const struct filing *filing);
void ledger_cover(struct ledger *ledger, uint64_t id, enum cause cause, uint64_t cover);
void ledger_note_rules(struct ledger *ledger, const struct copy *copy);
void ledger_confirm(struct ledger *ledger, uint64_t id, struct dating dating);

/* The most of a text that is kept. */
enum { LEDGER_MAX_TEXT = 1 << 20 };

#endif
