/* What is read from the words of a post. Results belong to the arena. */
#ifndef GITBOX_PROSE_H
#define GITBOX_PROSE_H

#include "gitbox/notice.h"
#include "gitbox/notice/markdown.h"

/* prose.c */

/* The next sentence or line, with its closing mark; nothing at the end. */
struct span prose_take_sentence(struct span *prose);

/* Adds what one of a notice's texts tells: whom it mentions and how, and whether it asks. */
void prose_read(struct arena *arena, const struct markdown *text, struct notice *notice);

/* Whether it is only a few words of thanks, or a cc. */
bool prose_is_thanks(struct span prose);

/* A digest of the first words, by which a quotation is traced to its post; 0 if there are few. */
uint32_t prose_start(struct span prose);

/* signoff.c: a sign-off, an objection or neither. */
struct stated_vote signoff_find(struct arena *arena, const struct markdown *text);

/* Whether the writer takes an earlier one back. */
bool signoff_is_withdrawn(const struct markdown *text);

/* robots.c: whether a known robot's comment passes the change, fails it or does neither. */
struct stated_vote robots_find_result(struct arena *arena, const struct notice *notice);

#endif
