#include "decide/copy.h"

#include <inttypes.h>

const char *const verdict_names[] = {"new", "revised", "duplicate", "stale", "removed", NULL};

const char *const ground_names[] = {"resent",    "removal",      "no_id",     "unknown_comment",
                                    "same_text", "no_text",      "older",     "has_extras",
                                    "changed",   "other_sender", "no_ledger", NULL};

const char *const cause_names[] = {"",     "repeat", "superseded", "outranked", "outdated",
                                   "rule", "muted",  "found",      NULL};

bool verdict_is_repeat(enum verdict verdict)
{
    return verdict != VERDICT_NEW && verdict != VERDICT_REVISED;
}

bool copy_is_displaced(const struct copy *copy)
{
    return copy->standing != CAUSE_NONE && copy->standing != CAUSE_REPEAT;
}

const char *ground_explain(enum ground ground)
{
    static const char *const sentences[] = {
        [GROUND_RESENT] = "this very message has been delivered before",
        [GROUND_REMOVAL] = "it says that the comment was removed",
        [GROUND_NO_ID] = "it has no comment id under which it could repeat",
        [GROUND_UNKNOWN_COMMENT] = "it is the first mail about this comment",
        [GROUND_SAME_TEXT] = "it has the comment's current text",
        [GROUND_NO_TEXT] = "it has no text, and the comment is known",
        [GROUND_OLDER] = "it is older than the comment's current text",
        [GROUND_HAS_EXTRAS] = "it holds further comments, which may be in no other mail",
        [GROUND_CHANGED] = "it differs from the comment's current copy",
        [GROUND_OTHER_SENDER] = "a better sender's mail has the same words",
        [GROUND_NO_LEDGER] = "the ledger cannot be used",
    };
    return sentences[ground];
}

const char *cause_explain(enum cause cause)
{
    static const char *const sentences[] = {
        [CAUSE_NONE] = "",
        [CAUSE_REPEAT] = "a repeat",
        [CAUSE_SUPERSEDED] = "superseded by an edit",
        [CAUSE_OUTRANKED] = "outranked by another sender's copy",
        [CAUSE_OUTDATED] = "outdated by a later comment",
        [CAUSE_RULE] = "by a rule",
        [CAUSE_MUTED] = "in a muted thread",
        [CAUSE_FOUND_FOLDED] = "found in the folded folder",
    };
    return sentences[cause];
}

const char *copy_name(struct arena *arena, uint64_t id)
{
    return arena_printf(arena, "%016" PRIx64, id);
}
