#include "finder.h"

#include "gitbox/base/digest.h"

struct copy_lookup *finder_ask(struct finder *finder, uint64_t id, const struct place *place,
                               const char *message_id)
{
    struct arena *arena = finder->arena;
    struct copy_lookup *asked = arena_alloc(arena, sizeof *asked);
    asked->id = id;
    asked->lookup.place = place_copy(arena, place);
    asked->lookup.message_id = arena_copy(arena, message_id);
    return *ARRAY_PUSH(arena, &finder->waiting) = asked;
}

static uint64_t key_of(uint64_t id, enum scope scope)
{
    return (id ^ scope) ? id ^ scope : id;
}

void finder_note_copy(struct finder *finder, const struct message *message,
                      const struct found *found)
{
    struct copy_lookup *answered = arena_alloc(finder->arena, sizeof *answered);
    struct message *noted = arena_alloc(finder->arena, sizeof *noted);
    *noted = (struct message){.notice = message->notice,
                              .answers = message->answers,
                              .found = found_copy(finder->arena, found),
                              .is_kept = message->is_kept};
    *answered = (struct copy_lookup){
        .id = message->notice->id, .is_answered = true, .found = {.items = noted, .count = 1}};
    finder->copies.arena = finder->arena;
    for (enum scope scope = 0; scope < SCOPE_COUNT; scope++)
        table_set(&finder->copies, key_of(answered->id, scope), answered);
}

void finder_note_step(struct finder *finder, const struct step *step)
{
    struct copy_lookup *asked = table_get(&finder->copies, key_of(step->id, SCOPE_MAILBOX));
    finder->folds.arena = finder->arena;
    if (!step->is_twin && (step->after.folded == CAUSE_RULE || step->after.folded == CAUSE_MUTED))
        table_set(&finder->folds, step->id, finder);
    if (!asked || step->is_twin)
        return;
    struct labels added = labels_copy(finder->arena, &step->change.add);
    ARRAY_EACH (message, &asked->found)
        if (place_equal(&message->found.place, &step->found.place))
            message->found.labels = labels_with(finder->arena, &message->found.labels, &added);
}

void finder_foresee_folds(const struct finder *finder, struct copies *copies)
{
    ARRAY_EACH (copy, copies)
        if (!copy->filing.folded && table_get(&finder->folds, copy->id))
            copy->filing.folded = CAUSE_RULE;
}

struct copy_lookup *finder_ask_for_copy(struct finder *finder, const struct copy *copy,
                                        enum scope scope)
{
    const struct filing *filing = &copy->filing;
    struct copy_lookup *asked = table_get(&finder->copies, key_of(copy->id, scope));
    if (asked)
        return asked;
    asked =
        finder_ask(finder, copy->id, &filing->place, scope == SCOPE_KEY ? "" : copy->message_id);
    asked->lookup.labels = labels_copy(finder->arena, &filing->given);
    asked->lookup.anywhere =
        scope == SCOPE_MAILBOX || (scope == SCOPE_FOLDER && !*filing->place.folder);
    asked->is_at_own_place = *filing->place.key;
    asked->is_answered = finder->asks_no_more || !finder->job->session->store;
    asked->wants_notice =
        scope == SCOPE_FOLDER || (scope == SCOPE_MAILBOX && finder->job->policy.config->has_keep);
    asked->wants_body = scope == SCOPE_MAILBOX && filing->placed_by == PLACED_BY_DELIVERY;
    finder->waiting.count -= asked->is_answered;
    finder->copies.arena = finder->arena;
    table_set(&finder->copies, key_of(copy->id, scope), asked);
    return asked;
}

static void take_kept(const struct lookups *lookups, const struct lookup *lookup,
                      const struct found *found, struct spool *spool)
{
    (void)spool;
    struct finder *finder = lookups->context;
    struct copy_lookup *asked = lookup->owner;
    struct message message = {.found = found_copy(finder->arena, found)};
    asked->is_answered =
        !asked->wants_notice || job_recall(finder->job, finder->arena, asked->id, &message);
    if (asked->is_answered)
        *ARRAY_PUSH(finder->arena, &asked->found) = message;
}

/* The text is let go at once, so that a batch's memory does not depend on its mail. */
static bool read_notice(struct finder *finder, uint64_t id, struct spool *spool,
                        struct message *message)
{
    struct arena *arena = finder->arena, scratch = {0};
    struct message whole = job_read(finder->job, &scratch, spool, &message->found);
    bool is_it = whole.notice && whole.notice->id == id;
    if (is_it) {
        struct buf packed = {.arena = &scratch};
        job_pack(finder->job, &packed, &whole);
        job_unpack(finder->job, arena, buf_span(&packed), message);
        message->headers = whole.headers;
        message->headers.labels = labels_copy(arena, &whole.headers.labels);
    }
    arena_free(&scratch);
    return is_it;
}

static void take_whole(const struct lookups *lookups, const struct lookup *lookup,
                       const struct found *found, struct spool *spool)
{
    struct finder *finder = lookups->context;
    struct copy_lookup *asked = lookup->owner;
    struct message message = {.found = found_copy(finder->arena, found)};
    /* It is still that copy if `sources` or `trust` have come to make it ordinary mail. */
    bool is_it = !asked->id ||
                 (asked->wants_notice && read_notice(finder, asked->id, spool, &message)) ||
                 notice_identify(spool) == asked->id;
    if (is_it && asked->wants_body) {
        message.head = digest_of(buf_span(&spool->head));
        fingerprint_body(spool, &message.body);
    }
    if (is_it)
        *ARRAY_PUSH(finder->arena, &asked->found) = message;
}

/* Of a message that this job has read at that very place, only the labels can have changed. */
static void look_at_kept(struct finder *finder, struct arena *arena)
{
    struct store *store = finder->job->session->store;
    struct lookups lookups = {.extent = EXTENT_FLAGS, .take = take_kept, .context = finder};
    ARRAY_EACH (asked, &finder->waiting)
        if ((*asked)->is_at_own_place && job_has(finder->job, (*asked)->id))
            *ARRAY_PUSH(arena, &lookups) =
                (struct lookup){.place = (*asked)->lookup.place, .owner = *asked};
    if (lookups.count)
        store->ops->read(store, &lookups);
}

static bool read_candidates(struct store *store, struct arena *arena, struct lookups *wanted,
                            struct lookups *candidates)
{
    bool answered = !wanted->count || store->ops->locate(store, arena, wanted);
    ARRAY_EACH (lookup, wanted)
        ARRAY_EACH (place, &lookup->candidates)
            *ARRAY_PUSH(arena, candidates) =
                (struct lookup){.place = *place, .owner = lookup->owner};
    if (candidates->count)
        store->ops->read(store, candidates);
    return answered;
}

void finder_search(struct finder *finder)
{
    struct arena arena = {0};
    struct lookups wanted = {0};
    struct lookups candidates = {.extent = EXTENT_WHOLE, .take = take_whole, .context = finder};
    look_at_kept(finder, &arena);
    ARRAY_EACH (each, &finder->waiting) {
        struct copy_lookup *asked = *each;
        if (asked->is_answered)
            continue;
        asked->is_answered = true;
        asked->lookup.stamp = copy_name(&arena, asked->id);
        asked->lookup.owner = asked;
        *ARRAY_PUSH(&arena, &wanted) = asked->lookup;
    }
    finder->waiting.count = 0;
    bool answered = read_candidates(finder->job->session->store, &arena, &wanted, &candidates);
    ARRAY_EACH (lookup, &wanted)
        ((struct copy_lookup *)lookup->owner)->failed = !answered;
    ARRAY_EACH (lookup, &candidates)
        ((struct copy_lookup *)lookup->owner)->failed |= lookup->result == RESULT_FAILED;
    arena_free(&arena);
}

bool finder_read_copies(struct session *session, const struct copies *copies,
                        struct lookups *lookups)
{
    struct arena arena = {0};
    struct lookups wanted = {.for_unread = lookups->for_unread}, candidates = *lookups;
    ARRAY_EACH (copy, copies) {
        const struct filing *filing = &copy->filing;
        bool may_be_unread = lookups->for_unread && !(filing->given.flags & FLAG_SEEN);
        *ARRAY_PUSH(&arena, &wanted) = (struct lookup){
            .place = filing->place,
            .labels = filing->given,
            .message_id = copy->message_id,
            .stamp = copy_name(&arena, copy->id),
            .anywhere = may_be_unread || !lookups->for_unread || !*filing->place.folder,
            .owner = copy};
    }
    bool ok = read_candidates(session->store, &arena, &wanted, &candidates);
    ARRAY_EACH (lookup, &candidates)
        ok = ok && lookup->result != RESULT_FAILED;
    arena_free(&arena);
    return ok;
}

struct message *finder_best(const struct finder *finder, const struct copy *copy,
                            const struct copy_lookup *lookup)
{
    ARRAY_EACH (message, &lookup->found)
        if (is_in_sight(&finder->job->policy.folding, copy, &message->found))
            return message;
    return lookup->found.count ? lookup->found.items : NULL;
}

/* Each edit of a comment covers the last, so a chain can be long, and is walked only once. */
static struct copy *follow_chain(struct finder *finder, struct arena *arena, uint64_t id)
{
    const struct session *session = finder->job->session;
    struct table *ends = finder->ends ? finder->ends : &finder->own_ends;
    struct arena walk = {0};
    struct table passed = {.arena = &walk};
    uint64_t *end = NULL;
    struct copy *copy;
    finder->own_ends.arena = finder->arena;
    while ((copy = ledger_copy(session->ledger, end ? &walk : arena, id)) &&
           keep_follows_cover(session->config, copy) && !table_get(&passed, id)) {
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
    return has_end ? ledger_copy(session->ledger, arena, id) : NULL;
}

const struct copy *finder_cover(struct finder *finder, struct arena *arena, const struct copy *copy)
{
    bool has_cover = copy->cover && (copy->standing || copy_stands_in(copy));
    return has_cover ? follow_chain(finder, arena, copy->cover) : NULL;
}
