/* Which thread is meant: its key, and the names that spell one. Results belong to the arena. */
#ifndef GITBOX_KEY_H
#define GITBOX_KEY_H

#include "gitbox/base/names.h"

/* The host of every thread whose name does not start with one. */
#define DEFAULT_HOST "github.com"

/* Its strings are borrowed, in lower case, and never NULL. */
struct thread_key {
    const char *host;   /* without a port */
    const char *repo;   /* "apache/tvm", without "incubator-"; elsewhere of any depth */
    const char *series; /* "pr" where those are numbered by themselves, as "!2"; else "" */
    int64_t number;
    struct names aliases; /* other names of `repo`, once config_resolve() has been applied */
    bool is_incubating;   /* it was written with "incubator-" */
};

/* An order like strcmp()'s. Aliases have no part in it. */
int thread_key_compare(const struct thread_key *a, const struct thread_key *b);

/* "apache/tvm#9126" or "gitlab.example/group/project!2". */
const char *thread_name(struct arena *arena, const struct thread_key *key);

/* "apache/tvm" for "Apache/incubator-tvm" or "tvm"; NULL if GitHub allows no such name. */
const char *repo_normalise(struct arena *arena, struct span name);

/* The key with its "incubator-", which a thread keeps if another has its number without. */
struct thread_key thread_key_incubating(struct arena *arena, const struct thread_key *key);

/* Reads "tvm", "apache/tvm" or "HOST/PATH" into a key with no number. */
bool repo_parse(struct arena *arena, struct span name, struct thread_key *key);

/* The name that repo_parse() reads as this host and repository. It may borrow from `key`. */
const char *repo_name(struct arena *arena, const struct thread_key *key);

/* Sets only the `host` and `repo` of a key. */
bool repo_parse_on(struct arena *arena, struct span host, struct span path, struct thread_key *key);

/* "tvm" for "apache/tvm": the last level. */
const char *repo_short_name(const char *repo);

/* Whether `name` can be a forge's host. It has a dot, or is "localhost". */
bool host_is_valid(struct span name);

#endif
