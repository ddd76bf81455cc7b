/* Undoing what gateways and list servers do to mail on its way, for every sender alike. Only our
 * reading of a message changes, never its bytes. A result is its argument, or a part of it, where
 * there is nothing to undo, and else belongs to the arena. */
#ifndef GITBOX_GATEWAY_H
#define GITBOX_GATEWAY_H

#include "gitbox/mail/mail.h"

enum { GATEWAY_MAX_LINES = 40 }; /* of a warning that is not known by its wording */

/* The text that From had before a list made it `present`; NULL if there is no sign of that. */
const char *gateway_original_from(struct arena *arena, const struct mail *mail,
                                  const char *present);

/* The other fields that it reads. */
#define GATEWAY_FIELDS "X-Original-From X-Original-Sender Reply-To Cc"

/* The text of a Subject without gateways' tags. */
const char *gateway_original_subject(struct arena *arena, const char *present);

/* Takes a tag such as "[EXTERNAL] ". */
bool gateway_take_tag(struct span *text);

/* The text below any warnings that are known by their wording. */
struct span gateway_below_warning(struct span text);

/* Takes a line that could belong to a warning in any wording. Returns false at one that begins a
 * quotation, a forwarded mail, or a person's text in a robot's. */
bool gateway_take_warning_line(struct span *text);

/* Whether text above a lead line has any sign of a warning, in whatever language. */
bool gateway_may_be_warning(struct span text);

/* The text with each link of Safe Links and Proofpoint replaced by its target. */
struct span gateway_unwrap_links(struct arena *arena, struct span text);

#endif
