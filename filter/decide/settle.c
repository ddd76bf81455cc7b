#include "gitbox/decide/settle.h"

#include <string.h>

static bool same(const char *folder, const char *other)
{
    return folder && other && strcmp(folder, other) == 0;
}

bool folding_has_folder(const struct folding *folding, const char *folder)
{
    return same(folder, folding->folder);
}

bool looks_folded(const struct folding *folding, const char *folder, const struct labels *labels)
{
    return folding->folder ? folding_has_folder(folding, folder)
                           : names_has(&labels->keywords, FOLDED_KEYWORD);
}

static bool lies_folded(const struct folding *folding, const struct copy *copy,
                        const struct found *found)
{
    const struct filing *filing = &copy->filing;
    /* The second is for mail folded in place, or in a folder that the setting no longer names. */
    return folding_has_folder(folding, found->place.folder) ||
           (filing->folded && (same(found->place.folder, filing->place.folder) ||
                               (!*filing->place.folder && !folding->folder)));
}

bool is_in_sight(const struct folding *folding, const struct copy *copy, const struct found *found)
{
    return !found_is_discarded(found) && found->role != ROLE_ALL &&
           !lies_folded(folding, copy, found);
}

bool cover_holds(const struct folding *folding, const struct copy *copy, enum cause standing,
                 const struct cover *cover)
{
    if (!standing || !cover->copy || !cover->found)
        return false;
    if (is_in_sight(folding, cover->copy, cover->found))
        return true;
    /* A wish to hide one mail extends to its repeats, but not to an earlier wording or to another
     * sender's copy, which the user may well want instead. */
    return standing == CAUSE_REPEAT && copy->ground != GROUND_OTHER_SENDER &&
           cover->is_wished_away && !found_is_discarded(cover->found) &&
           lies_folded(folding, cover->copy, cover->found);
}

bool is_where_it_was_put(const struct filing *filing, const struct found *found)
{
    if (filing->placed_by == PLACED_BY_NOBODY)
        return true;
    return filing->placed_by != PLACED_BY_READER && !(found->labels.flags & FLAG_TRASHED) &&
           (!*filing->place.folder || same(found->place.folder, filing->place.folder));
}

/* The arguments of settle(). */
struct settling {
    struct arena *arena;
    const struct folding *folding;
    const struct wanted *wanted;
    const struct copy *copy;
    const struct found *found;
    const struct cover *cover;
};

/* Once a copy is gone, the search for it turns up its twin. */
static bool is_own_cover(const struct settling *s)
{
    return *s->found->place.key && place_equal(&s->found->place, &s->cover->found->place);
}

static bool is_covered(const struct settling *s)
{
    const struct filing *filing = &s->copy->filing;
    if (!cover_holds(s->folding, s->copy, s->wanted->standing, s->cover) || is_own_cover(s))
        return false;
    const char *home = filing->folded ? filing->origin : s->found->place.folder;
    return !s->wanted->is_readers || same(s->cover->found->place.folder, home);
}

/* Only the end of a wish brings mail back, or a cover that never counted; the reader's deleting the
 * cover does not. */
static bool stays_folded(const struct settling *s)
{
    const struct wanted *wanted = s->wanted;
    enum cause was = s->copy->filing.folded;
    if (!wanted->by_rules || !cause_is_wish(was))
        return was && !wanted->has_lost_cover;
    enum cause of_cover = s->cover->copy ? s->cover->copy->filing.folded : CAUSE_NONE;
    return was == CAUSE_OUTDATED && wanted->keeps_latest && !wanted->has_lost_cover &&
           of_cover != CAUSE_RULE && of_cover != CAUSE_MUTED;
}

static enum cause cause_to_hide(const struct settling *s)
{
    const struct wanted *wanted = s->wanted;
    enum cause was = s->copy->filing.folded;
    if (was == CAUSE_FOUND_FOLDED)
        return wanted->wish ? wanted->wish : wanted->standing ? wanted->standing : was;
    if (stays_folded(s))
        return was;
    bool holds = is_covered(s);
    if (wanted->wish && !(holds && wanted->standing == CAUSE_REPEAT))
        return wanted->wish;
    return holds ? wanted->standing : CAUSE_NONE;
}

static void give(struct arena *arena, struct step *step, const struct labels *labels)
{
    struct labels fresh = labels_without(arena, labels, &step->after.given);
    struct labels missing = labels_without(arena, &fresh, &step->found.labels);
    step->change.add = labels_with(arena, &step->change.add, &missing);
    step->after.given = labels_with(arena, &step->after.given, labels);
}

static struct labels fold_marks(struct arena *arena, bool keyword)
{
    struct labels marks = {.flags = FLAG_SEEN};
    if (keyword)
        names_add(arena, &marks.keywords, FOLDED_KEYWORD);
    return marks;
}

static const char *first_folder(const struct wanted *wanted, const char *origin,
                                const char *otherwise)
{
    if (wanted->folder || *origin)
        return wanted->folder ? wanted->folder : origin;
    return wanted->fallback ? wanted->fallback : otherwise;
}

/* notmuch takes all files of one Message-ID for one message, which is read if any of them is. One
 * that is read only for being folded may come back. */
static bool would_mark_another_read(const struct settling *s)
{
    const struct cover *cover = s->cover;
    if (*s->copy->message_id && cover->found && same(cover->copy->message_id, s->copy->message_id))
        return !(cover->found->labels.flags & FLAG_SEEN) ||
               (cover->copy->filing.folded && !cover->copy->filing.was_read);
    return s->wanted->shares_name;
}

/* The setting may have changed since. Mail that was never shown has no origin, nor has what the
 * host folded in place. */
static bool lies_where_it_was_shown(const struct settling *s, const char *origin)
{
    const char *folder = s->found->place.folder;
    if (folding_has_folder(s->folding, folder) || same(folder, DEFAULT_FOLDED))
        return false;
    return *origin ? same(origin, folder) : !s->folding->folder;
}

static bool refile(const struct settling *s, struct step *step)
{
    const struct wanted *wanted = s->wanted;
    if (!wanted->refile || !wanted->folder || same(wanted->folder, step->change.to))
        return false;
    step->action = step->action == ACTION_FOLD ? ACTION_FOLD : ACTION_REFILE;
    step->change.to = wanted->folder;
    return true;
}

static void hide(const struct settling *s, enum cause cause, struct step *step)
{
    const struct folding *folding = s->folding;
    struct labels marks = fold_marks(s->arena, !folding->folder && folding->keyword);
    if (!step->before.folded) {
        step->action = ACTION_FOLD;
        bool was_never_shown = folding->folder && !s->wanted->is_readers &&
                               (step->before.placed_by == PLACED_BY_NOBODY ||
                                folding_has_folder(folding, step->change.to));
        step->after.origin = was_never_shown ? "" : step->change.to;
        step->after.was_read = s->found->labels.flags & FLAG_SEEN;
        step->after.given = labels_without(s->arena, &step->after.given, &marks);
        step->change.to = folding->folder ? folding->folder : step->change.to;
    }
    /* What is folded in place stays with its thread. */
    if (!folding->folder && lies_where_it_was_shown(s, step->after.origin) && refile(s, step))
        step->after.origin = step->change.to;
    if (would_mark_another_read(s))
        step->after.given.flags |= FLAG_SEEN;
    if (s->wanted->may_be_unmarked)
        step->after.given = labels_with(s->arena, &step->after.given, &marks);
    step->after.folded = cause;
    give(s->arena, step, &marks);
}

static void unfold(const struct settling *s, struct step *step)
{
    struct labels marks = fold_marks(s->arena, true);
    if (step->before.was_read || (s->wanted->labels.flags & FLAG_SEEN))
        marks.flags = 0;
    step->action = ACTION_UNFOLD;
    step->change.remove = labels_common(s->arena, &marks, &s->found->labels);
    if (!lies_where_it_was_shown(s, step->before.origin))
        step->change.to = first_folder(s->wanted, step->before.origin, s->found->place.folder);
    step->after.origin = "";
    step->after.folded = CAUSE_NONE;
    step->after.was_read = false;
    step->after.given = labels_without(s->arena, &step->before.given, &marks);
}

static void take_back(const struct settling *s, struct step *step)
{
    struct labels lapsed = labels_common(s->arena, &s->wanted->lapsed, &step->after.given);
    struct labels there = labels_common(s->arena, &lapsed, &s->found->labels);
    step->change.remove = labels_with(s->arena, &step->change.remove, &there);
    step->after.given = labels_without(s->arena, &step->after.given, &there);
}

static void show(const struct settling *s, struct step *step)
{
    const struct wanted *wanted = s->wanted;
    refile(s, step);
    if (step->before.folded)
        unfold(s, step);
    else
        step->after.given = labels_with(s->arena, &step->after.given, &wanted->noted);
    if (same(wanted->folder, step->change.to))
        step->after.by_rule = wanted->by_rule;
    give(s->arena, step, &wanted->labels);
}

/* What the rules would have given it, and its cover then have inherited, had it been shown first.
 */
static struct labels labels_owed(const struct settling *s, enum cause cause)
{
    const struct filing *own = &s->copy->filing, *of_cover = &s->cover->copy->filing;
    bool is_beside =
        same(s->found->place.folder, s->cover->found->place.folder) && !s->wanted->is_readers;
    if (cause == CAUSE_REPEAT || own->folded || own->placed_by == PLACED_BY_NOBODY ||
        (of_cover->placed_by != PLACED_BY_US && !is_beside))
        return (struct labels){0};
    struct labels owed = labels_without(s->arena, &s->wanted->labels, &own->given);
    return labels_without(s->arena, &owed, &s->wanted->noted);
}

/* What the reader has set on a copy must not go out of sight with it. */
static struct step inherit(const struct settling *s, enum cause cause)
{
    /* Words that have been read need no second reading; an edit does. */
    bool same_words = cause == CAUSE_OUTRANKED && s->copy->cover == s->cover->copy->id;
    bool has_own_mark = !s->copy->filing.folded || s->copy->filing.was_read;
    struct labels withheld = fold_marks(s->arena, true);
    withheld.flags = ~(FLAG_FLAGGED | FLAG_ANSWERED | (same_words && has_own_mark ? FLAG_SEEN : 0));
    struct labels owed = labels_owed(s, cause),
                  all = labels_with(s->arena, &s->found->labels, &owed);
    struct labels inherited = labels_without(s->arena, &all, &withheld);
    struct step step = step_begin(ACTION_INHERIT, s->cover->copy, s->cover->found);
    give(s->arena, &step, &inherited);
    return step;
}

struct steps settle(struct arena *arena, const struct folding *folding, const struct wanted *wanted,
                    const struct copy *copy, const struct found *found, const struct cover *cover)
{
    const struct settling s = {.arena = arena,
                               .folding = folding,
                               .wanted = wanted,
                               .copy = copy,
                               .found = found,
                               .cover = cover};
    struct steps steps = {0};
    if (!is_where_it_was_put(&copy->filing, found))
        return steps;
    struct step own = step_begin(ACTION_LABEL, copy, found);
    bool arrives = copy->filing.placed_by == PLACED_BY_NOBODY;
    if (arrives) {
        own.change.to = first_folder(wanted, "", "");
        own.after.given = wanted->noted;
        give(arena, &own, &wanted->labels);
    }
    enum cause cause = cause_to_hide(&s);
    if (cause)
        hide(&s, cause, &own);
    else if (wanted->by_rules)
        show(&s, &own);
    take_back(&s, &own);
    own.after.place.folder = own.change.to;
    if (arrives || change_moves(&own.change))
        own.after.placed_by = wanted->is_readers && !cause ? PLACED_BY_UNKNOWN : PLACED_BY_US;

    enum cause was = copy->filing.folded;
    bool is_newly_covered =
        cause && cause == wanted->standing && cause != was && was != CAUSE_FOUND_FOLDED;
    if (is_newly_covered && !wanted->may_be_unmarked) {
        struct step of_cover = inherit(&s, cause);
        own.needs_previous = !change_is_empty(&of_cover.change);
        if (own.needs_previous)
            *ARRAY_PUSH(arena, &steps) = of_cover;
    }
    *ARRAY_PUSH(arena, &steps) = own;
    return steps;
}
