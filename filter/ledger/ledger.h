/* The ledger: what is remembered of threads, comments and copies.
 *
 * Failure is sticky. The first error is reported, with what to do about it; after that every call
 * does nothing, queries find nothing, and ledger_commit() returns false. So a caller need only ask
 * ledger_ok() before it trusts what it has read. Results belong to the arena that is passed.
 *
 * A thread is looked up under all the names of its repository, and recorded under the one in the
 * mail, so that an alias can be added or removed at any time. */
#ifndef GITBOX_LEDGER_H
#define GITBOX_LEDGER_H

#include "decide/verdict.h"

struct ledger;

enum ledger_mode {
    LEDGER_WRITE,   /* creates or migrates the file if need be */
    LEDGER_READ,    /* changes nothing; a missing file is an empty ledger */
    LEDGER_SCRATCH, /* a private copy, to try things on */
    LEDGER_BLANK,   /* the same, but empty */
};

/* Never NULL, but it may have failed already. ledger_close() rolls back what is not committed. */
struct ledger *ledger_open(const char *path, enum ledger_mode mode);
void ledger_close(struct ledger *ledger);
bool ledger_ok(const struct ledger *ledger);

/* Takes the write lock, waiting as long as patience.h allows. */
bool ledger_begin(struct ledger *ledger);

/* A commit survives a crash of the process; after ledger_sync() it survives a power cut too. */
bool ledger_commit(struct ledger *ledger);
bool ledger_sync(struct ledger *ledger);

/* Keeps the ledger at `path` under the name `aside`, and leaves an empty one. */
bool ledger_set_aside(const char *path, const char *aside);

struct thread_key {
    struct names spellings;
    int64_t number;
};

enum { RECALL_FACTS = 1, RECALL_REPORTS = 2 };

/* `wanted` is a set of RECALL_ bits: what is costly is left out unless it is asked for. */
struct recall ledger_recall(struct ledger *ledger, struct arena *arena,
                            const struct thread_key *key, const struct notice *notice,
                            unsigned wanted);
struct thread ledger_thread(struct ledger *ledger, struct arena *arena,
                            const struct thread_key *key, unsigned wanted);

/* NULL if there is none. */
struct copy *ledger_copy(struct ledger *ledger, struct arena *arena, uint64_t id);

/* Adds what a notice tells of its thread. */
void ledger_learn(struct ledger *ledger, const struct notice *notice);

/* Records a new copy with its text and, unless it is a repeat, learns from it. */
void ledger_add_copy(struct ledger *ledger, const struct notice *notice, const struct copy *copy);

/* Saves what can change: the standing, the place and the labels. */
void ledger_update_copy(struct ledger *ledger, const struct copy *copy);

/* Moves a copy's `confirmed` date up. */
void ledger_confirm(struct ledger *ledger, uint64_t id, time_t date);

/* Puts `cover` in the place of a copy, and of all that this copy stood for. */
void ledger_displace(struct ledger *ledger, uint64_t id, enum cause cause, uint64_t cover);

/* The copies that `id` has displaced, and that are not folded. */
struct copies ledger_displaced_by(struct ledger *ledger, struct arena *arena, uint64_t id);

/* Whether a copy of the same comment and text stands for itself, and yet is folded. */
bool ledger_has_folded_equal(struct ledger *ledger, uint64_t id);

/* A retirement that is decided, but not yet carried out. */
struct pending {
    uint64_t copy;
    time_t since;
};

struct pendings {
    struct pending *items;
    size_t count;
};

/* Notes that a displaced copy is to be retired, unless it is folded already. */
void ledger_add_pending(struct ledger *ledger, uint64_t id);

void ledger_remove_pending(struct ledger *ledger, uint64_t id);

/* With `by_name`, only those where the ledger knows both files' names. */
struct pendings ledger_pending(struct ledger *ledger, struct arena *arena, bool by_name);

/* Drops the texts that are no longer current and were mailed before `before`, and compacts the
 * file. Call it outside a transaction. */
bool ledger_prune(struct ledger *ledger, time_t before, int64_t *dropped);

#endif
