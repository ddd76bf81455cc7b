#include "gitbox/decide/copy.h"

#include <inttypes.h>
#include <string.h>

const char *const ground_names[] = {
    "resent",     "removal", "no_id",        "unknown_comment", "same_text",  "no_text",   "older",
    "has_extras", "changed", "other_sender", "no_ledger",       "unreadable", "discarded", NULL};

const char *const cause_names[] = {"",     "repeat", "superseded", "outranked", "outdated",
                                   "rule", "muted",  "found",      NULL};

const char *const placed_by_names[] = {"", "host", "delivery", "us", "reader", "unknown", NULL};

struct filing filing_none(void)
{
    return (struct filing){.place = place_nowhere(), .origin = ""};
}

struct filing filing_copy(struct arena *arena, const struct filing *filing)
{
    struct filing copy = *filing;
    copy.place = place_copy(arena, &filing->place);
    copy.origin = arena_copy(arena, filing->origin);
    copy.given = labels_copy(arena, &filing->given);
    return copy;
}

bool filing_equal(const struct filing *a, const struct filing *b)
{
    return a->placed_by == b->placed_by && place_equal(&a->place, &b->place) &&
           strcmp(a->origin, b->origin) == 0 && a->folded == b->folded &&
           a->was_read == b->was_read && labels_equal(&a->given, &b->given) &&
           a->by_rule == b->by_rule && a->is_undone == b->is_undone;
}

bool cause_is_wish(enum cause cause)
{
    return cause == CAUSE_RULE || cause == CAUSE_MUTED || cause == CAUSE_OUTDATED;
}

bool copy_is_displaced(const struct copy *copy)
{
    return copy->standing != CAUSE_NONE && copy->standing != CAUSE_REPEAT;
}

bool copy_stands_in(const struct copy *copy)
{
    return verdict_is_repeat(copy->verdict) && !copy->standing;
}

bool copy_lies_under_cover(const struct copy *copy)
{
    return copy->filing.folded && copy->filing.folded == copy->standing;
}

bool copy_stays_folded(const struct copy *copy)
{
    enum cause folded = copy->filing.folded;
    /* A copy loses its cover when that is withdrawn. */
    return folded && !cause_is_wish(folded) && folded != CAUSE_FOUND_FOLDED && copy->standing;
}

bool copy_is_settled(const struct copy *copy)
{
    const struct filing *filing = &copy->filing;
    /* A host that cannot set flags leaves folded mail to be marked read. */
    return filing->placed_by == PLACED_BY_READER ||
           (copy_stays_folded(copy) && (filing->given.flags & FLAG_SEEN));
}

bool copy_shares_name(const struct copy *copy, const struct copies *others)
{
    ARRAY_EACH (other, others)
        if (other->id != copy->id && !other->filing.folded && *other->message_id &&
            strcmp(other->message_id, copy->message_id) == 0)
            return true;
    return false;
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
        [GROUND_UNREADABLE] = "it has no plain text to compare, so it is never folded",
        [GROUND_DISCARDED] = "it was first found thrown away, so it stands for no other mail",
    };
    return sentences[ground];
}

const char *cause_explain(enum cause cause)
{
    static const char *const sentences[] = {
        [CAUSE_NONE] = "",
        [CAUSE_REPEAT] = "a repeat",
        [CAUSE_SUPERSEDED] = "superseded by an edit",
        [CAUSE_OUTRANKED] = "outranked by another sender's copy, or by a review that holds it",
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
