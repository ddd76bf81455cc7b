#include "gitbox/decide/others.h"

#include <stdlib.h>
#include <string.h>

#include "gitbox/base/digest.h"
#include "plan.h"

#define LATEST_MARK "=t"

static time_t latest_in(const char *marks)
{
    struct span rest = span_of(marks);
    int64_t latest = 0;
    if (span_take(&rest, LATEST_MARK))
        span_take_number(&rest, &latest);
    return (time_t)latest;
}

const char *others_begin_marks(struct arena *arena, const char *before, time_t latest)
{
    time_t was = latest_in(before);
    return arena_printf(arena, LATEST_MARK "%jd", (intmax_t)(latest > was ? latest : was));
}

/* "=", and four digits that stand for the folder, its series of keys and the reach. The cursor's
 * number follows that; `key` is left at its own. */
static const char *start_of_mark(struct arena *arena, const char *folder, struct span *key,
                                 enum reach reach)
{
    uint64_t digest = digest_add(digest_of(span_of(folder)), span_take_until(key, '.'));
    return arena_printf(arena, "=%04x", (unsigned)((digest + reach) & 0xFFFF));
}

const char *others_mark(struct arena *arena, const char *folder, const char *cursor,
                        enum reach reach)
{
    struct span number = span_of(cursor);
    const char *start = start_of_mark(arena, folder, &number, reach);
    return number.len ? arena_printf(arena, "%s%s", start, number.data) : "";
}

static bool is_below_mark(struct arena *arena, const struct policy *policy,
                          const struct place *place, enum reach reach)
{
    struct span number = span_of(place->key);
    const char *start = start_of_mark(arena, place->folder, &number, reach);
    const char *mark = strstr(policy->others_marks, start);
    return mark && strtoul(number.data, NULL, 10) < strtoul(mark + strlen(start), NULL, 10);
}

bool others_have_left(struct arena *arena, const struct plan *plan, const struct found *found,
                      enum reach reach)
{
    return plan->follows_others &&
           (is_below_mark(arena, plan->policy, &found->place, REACH_FOLDERS) ||
            (reach == REACH_LABELS && is_below_mark(arena, plan->policy, &found->place, reach)));
}

/* A move gives mail a new key, but keeps its time of arrival. That is only exact to the second, and
 * whoever uploads mail can set it, so it does not count for unread mail where new mail arrives. */
static bool was_swept(struct arena *arena, const struct plan *plan, const struct found *found)
{
    if (others_have_left(arena, plan, found, REACH_LABELS))
        return true;
    return found->arrival > 0 && found->arrival <= latest_in(plan->policy->others_marks) &&
           ((found->labels.flags & FLAG_SEEN) ||
            reach_can_file_into(arena, plan, found->place.folder));
}

/* One that we have filed may have been new a moment ago. */
static bool was_there_too(struct arena *arena, const struct plan *plan, const struct cover *cover)
{
    time_t latest = latest_in(plan->policy->others_marks);
    if (policy_is_inbox(arena, plan->policy, cover->found->place.folder))
        return others_have_left(arena, plan, cover->found, REACH_LABELS);
    return cover->copy->filing.placed_by == PLACED_BY_US ? cover->found->arrival < latest
                                                         : cover->found->arrival <= latest;
}

void others_respect_rescue(struct arena *arena, struct plan *plan, const struct found *found,
                           const struct cover *cover)
{
    const struct policy *policy = plan->policy;
    if (!plan->follows_others || !plan->steps.count)
        return;
    const struct step *fold = plan_step(plan);
    bool is_read = found->labels.flags & FLAG_SEEN, is_wish = cause_is_wish(fold->after.folded);
    /* A wish may be newer than that sweep, and only a first one has to change nothing. */
    if (fold->action != ACTION_FOLD || change_is_empty(&fold->change) ||
        (is_wish && (policy->has_swept_before || !is_read)))
        return;
    if (!was_swept(arena, plan, found) || (cover->found && !was_there_too(arena, plan, cover)))
        return;
    struct step stay = step_begin(ACTION_LABEL, &plan->copy, found);
    stay.is_twin = fold->is_twin;
    stay.after.is_undone = is_wish;
    stay.after.placed_by = is_wish ? stay.after.placed_by : PLACED_BY_READER;
    plan->steps.count = 0;
    *ARRAY_PUSH(arena, &plan->steps) = stay;
}

/* Only the end of a wish unfolds mail. Into an inbox the reader rescues it too, so there that end
 * must be known. */
static bool is_like_our_moves(struct arena *arena, const struct plan *plan, const char *to)
{
    const struct policy *policy = plan->policy;
    const struct filing *was = &plan->copy.filing;
    if (reach_is_marking_folder(policy, to))
        return false;
    if (folding_has_folder(&policy->folding, to))
        return true;
    bool is_to_ours = reach_can_file_into(arena, plan, to);
    if (was->folded == CAUSE_MUTED)
        return plan->mark != MARK_MUTE && (is_to_ours || policy_is_inbox(arena, policy, to));
    if (was->folded)
        return is_to_ours && !copy_stays_folded(&plan->copy);
    return is_to_ours && (policy_is_inbox(arena, policy, was->place.folder) ||
                          reach_can_file_into(arena, plan, was->place.folder));
}

struct filing others_filing_before(struct arena *arena, const struct plan *plan,
                                   const struct found *found)
{
    const struct folding *folding = &plan->policy->folding;
    struct filing filing = plan->copy.filing;
    const char *from = filing.place.folder, *to = found->place.folder;
    if (!plan->policy->others_have_filed || filing.placed_by == PLACED_BY_READER || !*from ||
        strcmp(from, to) == 0 || !is_like_our_moves(arena, plan, to))
        return filing;
    filing.placed_by = PLACED_BY_UNKNOWN;
    filing.place = found->place;
    filing.origin = folding_has_folder(folding, to) ? from : "";
    filing.folded = CAUSE_NONE;
    filing.given.flags &= ~FLAG_SEEN;
    filing.was_read = filing.is_undone = false;
    return filing;
}
