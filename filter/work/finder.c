#include "finder.h"

#include "gitbox/base/digest.h"

struct question *finder_ask(struct finder *finder, uint64_t id, const struct place *place,
                            const char *message_id)
{
    struct arena *arena = finder->arena;
    struct question *lookup = arena_alloc(arena, sizeof *lookup);
    lookup->id = id;
    lookup->search =
        (struct lookup){place_copy(arena, place), .message_id = arena_copy(arena, message_id),
                        copy_name(arena, id)};
    return *ARRAY_PUSH(arena, &finder->waiting) = lookup;
}

static void add_sighting(struct finder *finder, struct question *lookup, const struct found *found)
{
    ARRAY_PUSH(finder->arena, &lookup->sightings)->found = found_copy(finder->arena, found);
}

static struct question *answer(struct finder *finder, uint64_t id, const struct found *found)
{
    struct question *lookup = arena_alloc(finder->arena, sizeof *lookup);
    *lookup = (struct question){id, .is_answered = true};
    add_sighting(finder, lookup, found);
    finder->copies.arena = finder->arena;
    table_set(&finder->copies, id, lookup);
    return lookup;
}

void finder_note_stored(struct finder *finder, uint64_t id, const struct found *found)
{
    answer(finder, id, found);
}

void finder_note_step(struct finder *finder, const struct step *step)
{
    struct question *lookup = table_get(&finder->copies, step->id);
    if (!lookup || step->is_twin)
        return;
    struct labels added = labels_copy(finder->arena, &step->change.add);
    ARRAY_EACH (sighting, &lookup->sightings)
        if (place_equal(&sighting->found.place, &step->found.place))
            sighting->found.labels = labels_with(finder->arena, &sighting->found.labels, &added);
}

static struct question *take_ledgers_word(struct finder *finder, const struct copy *copy)
{
    const struct filing *filing = &copy->filing;
    return answer(
        finder, copy->id,
        &(struct found){filing->place,
                        folder_role(&finder->session->config->trash, filing->place.folder),
                        .labels = {filing->given.flags & FLAG_SEEN}, .undo_data = ""});
}

struct question *finder_ask_for_copy(struct finder *finder, const struct copy *copy)
{
    const struct filing *filing = &copy->filing;
    struct question *lookup = table_get(&finder->copies, copy->id);
    if (lookup && lookup->is_answered && !lookup->sightings.count &&
        finder->trust == TRUST_FOR_HOST && filing->custody == PLACED_BY_HOST)
        return take_ledgers_word(finder, copy);
    if (lookup)
        return lookup;
    if (finder->trust == TRUST_ALWAYS)
        return take_ledgers_word(finder, copy);
    lookup = finder_ask(finder, copy->id, &filing->place, copy->message_id);
    lookup->search.labels = labels_copy(finder->arena, &filing->given);
    lookup->search.anywhere = true;
    lookup->is_answered = finder->asks_no_more;
    lookup->wants_body = filing->custody == PLACED_BY_DELIVERY;
    finder->copies.arena = finder->arena;
    table_set(&finder->copies, copy->id, lookup);
    return lookup;
}

static void verify(const struct lookups *fetches, const struct lookup *fetch,
                   const struct found *found, struct spool *message)
{
    struct question *lookup = fetch->owner;
    if (lookup->id && notice_identify(message) != lookup->id)
        return;
    add_sighting(fetches->context, lookup, found);
    struct sighting *sighting = &lookup->sightings.items[lookup->sightings.count - 1];
    sighting->head = digest_of(buf_span(&message->head));
    if (lookup->wants_body)
        fingerprint_body(message, &sighting->body);
}

void finder_search(struct finder *finder)
{
    if (finder->waiting.count == 0)
        return;
    struct store *store = finder->session->store;
    struct arena arena = {0};
    struct lookups searches = {0};
    struct lookups fetches = {.extent = EXTENT_WHOLE, verify, finder};
    ARRAY_EACH (lookup, &finder->waiting)
        *ARRAY_PUSH(&arena, &searches) = (*lookup)->search;
    bool answered = store->ops->locate(store, &arena, &searches);
    for (size_t i = 0; i < searches.count; i++) {
        struct question *lookup = finder->waiting.items[i];
        lookup->is_answered = true;
        lookup->failed = !answered;
        ARRAY_EACH (candidate, &searches.items[i].candidates)
            *ARRAY_PUSH(&arena, &fetches) = (struct lookup){*candidate, .owner = lookup};
    }
    store->ops->read(store, &fetches);
    ARRAY_EACH (fetch, &fetches)
        ((struct question *)fetch->owner)->failed |= fetch->result == RESULT_FAILED;
    finder->waiting.count = 0;
    arena_free(&arena);
}

struct sighting *finder_best(const struct finder *finder, const struct copy *copy,
                             const struct question *lookup)
{
    ARRAY_EACH (sighting, &lookup->sightings)
        if (is_in_sight(finder->folding, copy, &sighting->found))
            return sighting;
    return lookup->sightings.count ? lookup->sightings.items : NULL;
}

static bool ends_chain(const struct session *session, const struct copy *copy)
{
    return !copy->covered || !copy->cover ||
           (copy->covered == CAUSE_OUTDATED && !session->config->has_keep);
}

/* Each edit of a comment covers the last, so a chain can be long, and is walked only once. */
static struct copy *follow_chain(struct finder *finder, struct arena *arena, uint64_t id)
{
    struct table *ends = finder->ends ? finder->ends : &finder->own_ends;
    struct arena walk = {0};
    struct table passed = {&walk};
    uint64_t *end = NULL;
    struct copy *copy;
    finder->own_ends.arena = finder->arena;
    while ((copy = ledger_copy(finder->session->ledger, end ? &walk : arena, id)) &&
           !ends_chain(finder->session, copy) && !table_get(&passed, id)) {
        const uint64_t *shortcut = table_get(ends, id);
        end = end ? end : arena_alloc(ends->arena, sizeof *end);
        table_set(&passed, id, end);
        table_set(ends, id, end);
        id = shortcut && *shortcut ? *shortcut : copy->cover;
    }
    /* A chain that goes round in a circle has no end, and covers nothing. */
    bool has_end = copy && !table_get(&passed, id);
    if (end && has_end)
        *end = id;
    arena_free(&walk);
    if (!end)
        return copy;
    return has_end ? ledger_copy(finder->session->ledger, arena, id) : NULL;
}

static bool is_only_sign_of_its_text(struct finder *finder, struct arena *arena,
                                     const struct copy *copy)
{
    struct copies others = ledger_uncovered(finder->session->ledger, arena, copy);
    return judge_is_restored(copy, &others);
}

struct cover finder_cover(struct finder *finder, struct arena *arena, const struct copy *copy,
                          const struct question **lookup)
{
    struct cover cover = {copy->covered && copy->cover ? follow_chain(finder, arena, copy->cover)
                                                       : NULL};
    enum cause folded = copy->filing.folded;
    bool stays_folded = folded && (!cause_is_wish(folded) || folded == copy->covered);
    *lookup = NULL;
    if (!cover.copy || stays_folded ||
        (cover.copy->text_digest != copy->text_digest &&
         is_only_sign_of_its_text(finder, arena, copy)))
        return cover;
    *lookup = finder_ask_for_copy(finder, cover.copy);
    const struct sighting *sighting = finder_best(finder, cover.copy, *lookup);
    cover.found = sighting ? &sighting->found : NULL;
    return cover;
}
