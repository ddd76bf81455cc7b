/* Which thread is meant: its key, and the names and links that spell one. Results belong to the
 * arena. */
#ifndef GITBOX_LINK_H
#define GITBOX_LINK_H

#include "base/names.h"

/* The host of every thread whose name does not start with one. */
#define DEFAULT_HOST "github.com"

enum thread_type { TYPE_PR, TYPE_ISSUE, TYPE_DISCUSSION };

/* Its strings are borrowed, in lower case, and never NULL. */
struct thread_key {
    const char *host;   /* without a port */
    const char *repo;   /* "apache/tvm", without "incubator-"; elsewhere of any depth */
    const char *series; /* "pr" where those are numbered by themselves, as "!2"; else "" */
    int64_t number;
    struct names aliases; /* other names of `repo`, once config_resolve() has been applied */
};

/* An order like strcmp()'s. Aliases have no part in it. */
int thread_key_compare(const struct thread_key *a, const struct thread_key *b);

/* "apache/tvm#9126" or "gitlab.example/group/project!2". */
const char *thread_name(struct arena *arena, const struct thread_key *key);

struct link {
    struct thread_key key;
    enum thread_type type;
    const char *comment; /* "" unless the anchor names a comment */
    const char *url;     /* up to the number, from link_parse_forge(); else NULL */
};

/* Reads https://github.com/OWNER/REPO/(pull|issues|discussions)/N[/...][#ANCHOR]. */
bool link_parse(struct arena *arena, struct span url, struct link *link);

/* Reads a link to any other forge. The key's `repo` is "" if the link has only a number, and begins
 * with the site's root if nothing shows where that ends. */
bool link_parse_forge(struct arena *arena, struct span url, struct link *link);

/* Reads a thread as people name it: either kind of link, a thread_name(), or "tvm#9126". */
bool link_parse_reference(struct arena *arena, struct span text, struct link *link);

/* The comment that an anchor names, or "". */
const char *link_comment(struct arena *arena, struct span anchor);

/* The link to a post in the thread at `url`, or to the thread itself if the post has no anchor. */
const char *link_to_post(struct arena *arena, const char *url, const char *post);

/* The link to a thread on GitHub. */
const char *link_to_github(struct arena *arena, const struct thread_key *key,
                           enum thread_type type);

/* For a comment in a thread's main conversation: its number, which rises with time, and the start
 * that all such comments share. For any other post: 0 and "". */
int64_t post_position(const char *post);
const char *post_series(const char *post);

/* "apache/tvm" for "Apache/incubator-tvm" or "tvm"; NULL if GitHub allows no such name. */
const char *repo_normalise(struct arena *arena, struct span name);

/* Reads "tvm", "apache/tvm" or "HOST/PATH" into a key with no number. */
bool repo_parse(struct arena *arena, struct span name, struct thread_key *key);

/* Sets only the `host` and `repo` of a key. */
bool repo_parse_on(struct arena *arena, struct span host, struct span path, struct thread_key *key);

/* "tvm" for "apache/tvm": the last level. */
const char *repo_short_name(const char *repo);

/* Whether `name` can be a forge's host. It needs a dot to be told from an owner on GitHub. */
bool host_is_valid(struct span name);

#endif
