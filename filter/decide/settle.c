#include "gitbox/decide/settle.h"

#include <string.h>

#include "gitbox/rules/config.h"

static bool same(const char *folder, const char *other)
{
    return folder && other && strcmp(folder, other) == 0;
}

bool is_folded_folder(const struct folding *folding, const char *folder)
{
    return same(folder, folding->folder);
}

static bool lies_folded(const struct folding *folding, const struct copy *copy,
                        const struct found *found)
{
    const struct filing *filing = &copy->filing;
    /* The second is for mail folded in place, or in a folder that the setting no longer names. */
    return is_folded_folder(folding, found->place.folder) ||
           (filing->folded && (same(found->place.folder, filing->place.folder) ||
                               (!*filing->place.folder && !folding->folder)));
}

bool is_in_sight(const struct folding *folding, const struct copy *copy, const struct found *found)
{
    return !found_is_discarded(found) && found->role != ROLE_ALL &&
           !lies_folded(folding, copy, found);
}

bool cover_holds(const struct folding *folding, const struct copy *copy, enum cause covered,
                 const struct cover *cover)
{
    if (!covered || !cover->copy || !cover->found)
        return false;
    if (is_in_sight(folding, cover->copy, cover->found))
        return true;
    /* A wish to hide one mail extends to its repeats, but not to an earlier wording or to another
     * sender's copy, which the user may well want instead. */
    return covered == CAUSE_REPEAT && copy->row != GROUND_OTHER_SENDER && cover->is_wished_away &&
           !found_is_discarded(cover->found) && lies_folded(folding, cover->copy, cover->found);
}

bool is_at_home(const struct copy *copy, const struct found *found, const struct cover *cover)
{
    const struct filing *filing = &copy->filing;
    if (filing->custody == PLACED_BY_READER || (found->labels.flags & FLAG_TRASHED))
        return false;
    if (*filing->place.folder || filing->custody == PLACED_BY_NOBODY)
        return same(found->place.folder, filing->place.folder);
    /* The host's own rules filed it: in the inbox, or where they have now filed its cover. */
    bool beside_cover = cover->found && !*cover->copy->filing.place.folder;
    return same(found->place.folder, beside_cover ? cover->found->place.folder : "INBOX");
}

/* One copy's case. */
struct matter {
    struct arena *arena;
    const struct folding *folding;
    const struct wanted *wanted;
    const struct copy *copy;
    const struct found *found;
    const struct cover *cover;
};

/* Once a copy is gone, the search for it turns up its twin. */
static bool is_own_cover(const struct matter *m)
{
    return *m->found->place.key && place_equal(&m->found->place, &m->cover->found->place);
}

static enum cause cause_to_hide(const struct matter *m)
{
    const struct wanted *wanted = m->wanted;
    enum cause was = m->copy->filing.folded;
    /* Only the end of a wish brings mail back; the reader's deleting its cover does not. */
    if (was == CAUSE_FOUND_FOLDED)
        return wanted->wish ? wanted->wish : wanted->covered ? wanted->covered : was;
    bool is_kept_out = was == CAUSE_OUTDATED && wanted->keeps_latest &&
                       !(m->cover->copy && cause_is_wish(m->cover->copy->filing.folded));
    if (was && (!wanted->by_rules || !cause_is_wish(was) || is_kept_out))
        return was;
    bool holds = cover_holds(m->folding, m->copy, wanted->covered, m->cover) && !is_own_cover(m);
    if (wanted->wish && !(holds && wanted->covered == CAUSE_REPEAT))
        return wanted->wish;
    return holds ? wanted->covered : CAUSE_NONE;
}

static struct step begin_step(enum action action, const struct copy *copy,
                              const struct found *found)
{
    return (struct step){action,
                         copy->id,
                         .message_id = copy->message_id,
                         .found = *found,
                         .change = {found->place, found->place.folder},
                         .before = copy->filing,
                         .after = copy->filing};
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
    struct labels marks = {FLAG_SEEN};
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
static bool would_mark_another_read(const struct matter *m)
{
    const struct cover *cover = m->cover;
    if (*m->copy->message_id && cover->found && same(cover->copy->message_id, m->copy->message_id))
        return !(cover->found->labels.flags & FLAG_SEEN) ||
               (cover->copy->filing.folded && !cover->copy->filing.was_read);
    return m->wanted->shares_name;
}

/* Without a ledger, mail that was folded in place and then marked unread looks like any other. */
static bool may_be_unmarked(const struct matter *m)
{
    return m->wanted->only_note && !m->folding->folder;
}

static void hide(const struct matter *m, enum cause cause, struct step *step)
{
    const struct folding *folding = m->folding;
    struct labels marks = fold_marks(m->arena, !folding->folder && folding->keyword);
    if (!step->before.folded) {
        step->action = ACTION_FOLD;
        bool was_never_shown = folding->folder && (step->before.custody == PLACED_BY_NOBODY ||
                                                   is_folded_folder(folding, step->change.to));
        step->after.origin = was_never_shown ? "" : step->change.to;
        step->after.was_read = m->found->labels.flags & FLAG_SEEN;
        step->after.given = labels_without(m->arena, &step->after.given, &marks);
        step->change.to = folding->folder ? folding->folder : step->change.to;
    }
    if (would_mark_another_read(m))
        step->after.given.flags |= FLAG_SEEN;
    if (may_be_unmarked(m))
        step->after.given = labels_with(m->arena, &step->after.given, &marks);
    step->after.folded = cause;
    give(m->arena, step, &marks);
}

/* The setting may have changed since. Mail that was never shown has no origin, nor has what the
 * host or ledger format 1 folded in place. */
static bool lies_where_it_was_shown(const struct matter *m, const char *origin)
{
    const char *folder = m->found->place.folder;
    if (is_folded_folder(m->folding, folder) || same(folder, DEFAULT_FOLDED))
        return false;
    return *origin ? same(origin, folder) : !m->folding->folder;
}

static void unfold(const struct matter *m, struct step *step)
{
    struct labels marks = fold_marks(m->arena, true);
    if (step->before.was_read || (m->wanted->labels.flags & FLAG_SEEN))
        marks.flags = 0;
    struct labels absent = labels_without(m->arena, &marks, &m->found->labels);
    step->action = ACTION_UNFOLD;
    step->change.remove = labels_without(m->arena, &marks, &absent);
    if (!lies_where_it_was_shown(m, step->before.origin))
        step->change.to = first_folder(m->wanted, step->before.origin, m->found->place.folder);
    step->after.origin = "";
    step->after.folded = CAUSE_NONE;
    step->after.was_read = false;
    step->after.given = labels_without(m->arena, &step->before.given, &marks);
}

static void show(const struct matter *m, struct step *step)
{
    const struct wanted *wanted = m->wanted;
    if (wanted->refile && wanted->folder && !same(wanted->folder, step->change.to)) {
        step->action = ACTION_REFILE;
        step->change.to = wanted->folder;
    }
    if (step->before.folded)
        unfold(m, step);
    if (wanted->only_note && !step->before.folded)
        step->after.given = labels_with(m->arena, &step->after.given, &wanted->labels);
    give(m->arena, step, &wanted->labels);
}

/* What the reader has set on a copy must not go out of sight with it. */
static struct step inherit(const struct matter *m, enum cause cause)
{
    /* Words that have been read need no second reading; an edit does. */
    bool same_words = cause == CAUSE_OUTRANKED && m->copy->cover == m->cover->copy->id;
    bool has_own_mark = !m->copy->filing.folded || m->copy->filing.was_read;
    struct labels withheld = fold_marks(m->arena, true);
    withheld.flags = ~(FLAG_FLAGGED | FLAG_ANSWERED | (same_words && has_own_mark ? FLAG_SEEN : 0));
    struct labels bequest = labels_without(m->arena, &m->found->labels, &withheld);
    struct step step = begin_step(ACTION_INHERIT, m->cover->copy, m->cover->found);
    give(m->arena, &step, &bequest);
    return step;
}

struct steps settle(struct arena *arena, const struct folding *folding, const struct wanted *wanted,
                    const struct copy *copy, const struct found *found, const struct cover *cover)
{
    const struct matter m = {arena, folding, wanted, copy, found, cover};
    struct steps steps = {0};
    if (!is_at_home(copy, found, cover) || same(found->place.folder, folding->mute_folder))
        return steps;
    struct step own = begin_step(ACTION_LABEL, copy, found);
    if (copy->filing.custody == PLACED_BY_NOBODY) {
        own.change.to = first_folder(wanted, "", "");
        give(arena, &own, &wanted->labels);
    }
    enum cause cause = cause_to_hide(&m);
    if (cause)
        hide(&m, cause, &own);
    else if (wanted->by_rules)
        show(&m, &own);
    own.after.place.folder = own.change.to;

    enum cause was = copy->filing.folded;
    bool is_newly_covered =
        cause && cause == wanted->covered && cause != was && was != CAUSE_FOUND_FOLDED;
    if (is_newly_covered && !may_be_unmarked(&m)) {
        struct step heir = inherit(&m, cause);
        own.needs_previous = !change_is_empty(&heir.change);
        if (own.needs_previous)
            *ARRAY_PUSH(arena, &steps) = heir;
    }
    *ARRAY_PUSH(arena, &steps) = own;
    return steps;
}
