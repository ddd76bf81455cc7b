/* The ledger's answers to the reader's questions. Failure and ownership are as in ledger.h. */
#ifndef GITBOX_QUERIES_H
#define GITBOX_QUERIES_H

#include "gitbox/ledger.h"

struct thread_keys {
    struct thread_key *items;
    size_t count;
};

/* The threads with mail since a time, and the unfinished ones that may wait for the user. Each
 * comes once for each name of its repository. */
struct thread_keys query_active_threads(struct ledger *ledger, struct arena *arena, time_t since);

/* These too come once for each name. */
struct thread_keys query_threads_by_number(struct ledger *ledger, struct arena *arena,
                                           int64_t number);

/* The threads in which a copy since a time has a `public_text` that passes a test; and those in
 * which one has lost its text to a limit on the ledger's size. */
struct text_test {
    bool (*accepts)(struct span text, const void *context);
    const void *context;
};
struct thread_keys query_threads_by_text(struct ledger *ledger, struct arena *arena, time_t since,
                                         struct text_test test);
struct thread_keys query_threads_lacking_text(struct ledger *ledger, struct arena *arena,
                                              time_t since);

bool query_has_threads(struct ledger *ledger);

/* The folders in which we have put mail. */
struct names query_own_folders(struct ledger *ledger, struct arena *arena);

/* A thread with its timeline. It has its facts too if it is unfinished and has had mail since a
 * time: of the others nobody asks whom they involve. */
struct thread query_recent_thread(struct ledger *ledger, struct arena *arena,
                                  const struct thread_key *key, time_t since);

/* A thread with its facts and timeline. If it `needs` its repository's history too, that is
 * kept in `histories` for the next call, since it takes a look at every thread. */
struct thread query_whole_thread(struct ledger *ledger, struct arena *arena,
                                 const struct thread_key *key, unsigned needs,
                                 struct table *histories);

/* A thread under one name of its repository. */
struct thread_row {
    struct thread_key key;
    int64_t mails, folded;
    time_t last_date;
};

struct thread_list {
    struct thread_row *items;
    size_t count;
};

/* All threads. Here and below, only mail dated `since` or later is counted. */
struct thread_list query_threads(struct ledger *ledger, struct arena *arena, time_t since);

struct deed {
    const char *actor;
    time_t date;
};

struct deeds {
    struct deed *items;
    size_t count;
};

/* When each actor was last heard of in a thread, repeats aside. Its aliases add rows. */
struct deeds query_last_deeds(struct ledger *ledger, struct arena *arena,
                              const struct thread_key *key);

struct tally {
    const char *name;
    int64_t mails, folded;
};

struct tallies {
    struct tally *items;
    size_t count;
};

/* Mail by actor; and by the verdict or other cause that folded it, "" for none. Largest first. */
struct tallies query_actors(struct ledger *ledger, struct arena *arena, time_t since);
struct tallies query_causes(struct ledger *ledger, struct arena *arena, time_t since);

/* All the copies that share a Message-ID. */
struct tagged {
    const char *message_id;
    const char *tags;        /* with spaces between, and with repeats */
    const char *former_tags; /* likewise: those that the rules once gave */
    int64_t copies, folded;
};

/* Calls `each` for every Message-ID of which a copy has changed since `since`. What it is given
 * lasts for the call. */
void query_tags(struct ledger *ledger, time_t since, void (*each)(const struct tagged *, void *),
                void *context);

#endif
