/* Bringing the ledger up to date with the mailbox: judging the notices that it lacks, and tying its
 * copies to messages that a host, a client or mbsync has stored, moved or renamed. */
#include "survey.h"

#include <string.h>

#include "planner.h"

static void claim(struct sweep *sweep, struct arena *arena, const struct letter *letter,
                  const struct copy *copy)
{
    struct filing filing =
        filing_on_finding(arena, &sweep->policy.folding, copy, &letter->found, &letter->headers);
    if (!filing_equal(&filing, &copy->filing))
        ledger_file(sweep->session->ledger, copy->id, &filing);
    letter->item->state = ITEM_OWN;
}

static void adopt(struct sweep *sweep, struct arena *arena, const struct letter *letter)
{
    struct session *session = sweep->session;
    const struct copy *copy = ledger_copy(session->ledger, arena, letter->notice->id);
    if (copy && place_equal(&copy->filing.place, &letter->found.place)) {
        claim(sweep, arena, letter, copy);
    } else if (copy) {
        letter->item->state = ITEM_STRAY;
    } else {
        struct plan plan = planner_judge(session, arena, &sweep->policy, letter->notice);
        plan.copy.filing = filing_on_finding(arena, &sweep->policy.folding, &plan.copy,
                                             &letter->found, &letter->headers);
        planner_record(session, arena, &plan, false,
                       sweep->options->only_new ? RETIRER_LATER : RETIRER_NOBODY);
        letter->item->state = ITEM_OWN;
    }
}

static bool is_candidate(void *context, struct arena *arena, struct item *item)
{
    (void)context;
    (void)arena;
    return item->state == ITEM_CANDIDATE;
}

static bool adopt_letters(void *context, struct arena *arena, const struct letters *letters)
{
    (void)arena;
    struct sweep *sweep = context;
    session_lock(sweep->session);
    for (size_t i = 0; i < letters->count && session_share_lock(sweep->session); i++) {
        struct arena scratch = {0};
        adopt(sweep, &scratch, &letters->items[i]);
        arena_free(&scratch);
    }
    return session_unlock(sweep->session);
}

/* A second message in another folder is the reader's own copying. But one in the inbox that came at
 * another time, or by another route, has been sent again. */
static bool is_twin(const struct letter *letter, const struct filing *filing,
                    const struct found *first)
{
    const struct found *found = &letter->found;
    if (letter->item->is_hidden)
        return false;
    return strcmp(filing->place.folder, found->place.folder) == 0 ||
           (folder_is_inbox(found->place.folder) && first &&
            (first->arrival != found->arrival || first->size != found->size));
}

/* Nothing records a twin's marks, so one that is folded in place gets them only once. */
static bool has_had_marks(const struct sweep *sweep, const struct letter *letter)
{
    struct store *store = sweep->session->store;
    return !sweep->policy.folding.folder &&
           ((letter->headers.are_a_twins && !letter->found.untouched) ||
            swept_has(sweep->session->ledger, store->ops->token(store, &letter->found.place)));
}

/* `recorded` is the question whether the copy is still where the ledger had it. */
static void place_stray(struct sweep *sweep, struct arena *arena, const struct letter *letter,
                        const struct question *recorded)
{
    struct item *item = letter->item;
    struct copy *copy = ledger_copy(sweep->session->ledger, arena, item->id);
    if (!copy || recorded->failed) {
        sweep->summary->failed++;
        survey_fail(sweep, item);
        return;
    }
    const struct filing *filing = &copy->filing;
    const struct found *first =
        recorded->sightings.count ? &recorded->sightings.items->found : NULL;
    /* A client may move mail by copying it, and marking the first as deleted. */
    bool is_taken = !place_equal(&filing->place, &item->place) &&
                    ((first && !(first->labels.flags & FLAG_TRASHED)) ||
                     !place_equal(&filing->place, &recorded->search.place));
    /* Of two messages that were both just found, the one in sight is the copy. */
    bool first_is_unseen =
        filing->folded ? filing->folded == CAUSE_FOUND_FOLDED : first && first->role == ROLE_ALL;
    if (is_taken && first_is_unseen && filing->custody == PLACED_BY_US && !item->is_hidden &&
        strcmp(filing->place.folder, item->place.folder) != 0) {
        copy->filing = filing_none();
        is_taken = false;
    }
    if (is_taken)
        item->state =
            is_twin(letter, filing, first) && !has_had_marks(sweep, letter) ? ITEM_TWIN : ITEM_DONE;
    else
        claim(sweep, arena, letter, copy);
}

struct strays {
    struct sweep *sweep;
    bool hidden;
};

static bool is_stray(void *context, struct arena *arena, struct item *item)
{
    (void)arena;
    return item->state == ITEM_STRAY && item->is_hidden == ((struct strays *)context)->hidden;
}

static bool place_strays(void *context, struct arena *arena, const struct letters *letters)
{
    struct sweep *sweep = ((struct strays *)context)->sweep;
    struct session *session = sweep->session;
    struct finder finder = {session, arena};
    const struct question **recorded =
        arena_alloc(arena, letters->count * sizeof(struct question *));
    ledger_look(session->ledger);
    ARRAY_EACH (letter, letters) {
        const struct copy *copy = ledger_copy(session->ledger, arena, letter->item->id);
        struct place place = copy ? copy->filing.place : place_nowhere();
        recorded[letter - letters->items] = finder_ask(&finder, letter->item->id, &place, "");
    }
    ledger_commit(session->ledger);
    finder_search(&finder);
    session_lock(session);
    for (size_t i = 0; i < letters->count && session_share_lock(session); i++)
        place_stray(sweep, arena, &letters->items[i], recorded[i]);
    return session_unlock(session);
}

bool adopt_notices(struct sweep *sweep)
{
    struct strays shown = {sweep, false}, hidden = {sweep, true};
    return survey_read(sweep,
                       &(struct phase){"Judging", false, is_candidate, adopt_letters, sweep}) &&
           survey_read(sweep, &(struct phase){"Matching", false, is_stray, place_strays, &shown}) &&
           survey_read(sweep, &(struct phase){"Matching", false, is_stray, place_strays, &hidden});
}
