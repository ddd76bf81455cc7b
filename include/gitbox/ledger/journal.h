/* What the ledger keeps of work on the mailbox: retirements that are due, the journal of steps, and
 * how far sweeps have come. Failure and ownership are as in ledger.h. */
#ifndef GITBOX_JOURNAL_H
#define GITBOX_JOURNAL_H

#include "gitbox/decide/step.h"
#include "gitbox/ledger.h"

/* A retirement that is decided, but not yet carried out. */
struct pending {
    uint64_t copy;
    time_t since;
    bool for_delivery; /* any later delivery takes it up; otherwise only `retire` and sweeps do */
};

struct pendings {
    struct pending *items;
    size_t count;
};

void pending_add(struct ledger *ledger, uint64_t copy, bool for_delivery);
void pending_remove(struct ledger *ledger, uint64_t copy);
bool pending_exists(struct ledger *ledger, bool only_for_delivery);
struct pendings pending_list(struct ledger *ledger, struct arena *arena, bool only_for_delivery);

/* A thread of whose earlier mail the rules may now say something else. */
struct unsettled {
    struct thread_key key;
    int64_t row, times; /* private */
};

struct unsettled_threads {
    struct unsettled *items;
    size_t count;
};

void unsettled_add(struct ledger *ledger, const struct thread_key *key);
struct unsettled_threads unsettled_list(struct ledger *ledger, struct arena *arena);

/* It stays if it has been added again since it was listed. */
void unsettled_remove(struct ledger *ledger, const struct unsettled *thread);

/* A step is written down before it is taken, so that a later run can tell what became of it. */
enum entry_status {
    ENTRY_PLANNED,
    ENTRY_DONE,
    ENTRY_UNDONE,
    ENTRY_DROPPED, /* it was never taken */
    ENTRY_MISSED,  /* its message was not there to be restored; that may be tried again */
};

extern const char *const entry_status_names[];

struct journal_entry {
    int64_t seq;
    int64_t run;  /* 0 for a step that cannot be undone; such an entry goes once it is settled */
    int64_t date; /* in nanoseconds */
    int64_t reverses; /* the `seq` of the entry that it undoes, or 0 */
    struct step step; /* of its `found`, only the undo_data is kept */
};

struct journal_entries {
    struct journal_entry *items;
    size_t count;
};

/* The copy that a step is about; NULL if it is about a twin, or there is none. */
const struct copy *journal_copy_of(struct ledger *ledger, struct arena *arena,
                                   const struct step *step);

/* Sets `entry->seq`. */
void journal_add(struct ledger *ledger, struct journal_entry *entry);

void journal_set_undo_data(struct ledger *ledger, const struct journal_entry *entry,
                           const char *undo_data);

/* Also notes the key of `entry->step.after`, and marks any entry that this one has reversed. */
void journal_mark(struct ledger *ledger, const struct journal_entry *entry,
                  enum entry_status status);

enum { ANY_RUN = -1 };

/* Appends up to `limit` of the entries that have this status and come before `seq`, latest first.
 */
void journal_list(struct ledger *ledger, struct arena *arena, int64_t run, enum entry_status status,
                  int64_t seq, int limit, struct journal_entries *entries);

/* Returns the new run's number. */
int64_t journal_start_run(struct ledger *ledger, const char *mailbox);

/* NULL if there is no such run, and "" if it is from before runs knew their mailbox. */
const char *journal_mailbox_of(struct ledger *ledger, struct arena *arena, int64_t run);

/* The highest run below `run` that has an entry of this status, or 0. */
int64_t journal_run_before(struct ledger *ledger, int64_t run, enum entry_status status);

/* A single value, or "". */
const char *ledger_note(struct ledger *ledger, struct arena *arena, const char *name);
void ledger_set_note(struct ledger *ledger, const char *name, const char *value);

/* The mailbox that the ledger was last used with, or "". Only a long command should `replace` it.
 */
const char *ledger_mailbox(struct ledger *ledger, struct arena *arena);
void ledger_set_mailbox(struct ledger *ledger, const char *mailbox, bool replace);

/* A store's cursor for a folder, or "". */
const char *swept_cursor(struct ledger *ledger, struct arena *arena, const char *mailbox,
                         const char *folder);
void swept_set_cursor(struct ledger *ledger, const char *mailbox, const char *folder,
                      const char *cursor);

/* The places that sweeps have dealt with, by their store's tokens. */
bool swept_has(struct ledger *ledger, uint64_t token);
void swept_add(struct ledger *ledger, uint64_t token);

#endif
