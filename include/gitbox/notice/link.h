/* Links to threads, and the anchors that name their comments. Results belong to the arena. */
#ifndef GITBOX_LINK_H
#define GITBOX_LINK_H

#include "gitbox/notice/key.h"

enum thread_type { TYPE_PR, TYPE_ISSUE, TYPE_DISCUSSION };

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

#endif
