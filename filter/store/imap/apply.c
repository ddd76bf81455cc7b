/* The order of a change. A message is checked, moved, recognised in its target, and only then
 * labelled, so that no interruption leaves mail marked as read where the reader expects news.
 *
 * Messages that look alike could not be told apart in their target, so they travel in separate
 * passes. There is nearly always just one. */
#include "apply.h"
#include "gitbox/base/digest.h"

enum { MAX_QUOTA_FAILURES = 8 };

void attempts_advance(const struct pass *pass, const struct attempts *attempts, enum phase phase,
                      enum side side, phase_function *advance)
{
    struct arena arena = {0};
    struct batches batches = {0};
    ARRAY_EACH (attempt, attempts)
        if ((*attempt)->phase == phase)
            batches_add(pass->imap, &arena, &batches,
                        side == SIDE_SOURCE ? (*attempt)->source : (*attempt)->target,
                        (struct imap_message){.owner = *attempt});
    ARRAY_EACH (batch, &batches) {
        struct attempts group = {0};
        ARRAY_EACH (message, &batch->messages)
            *ARRAY_PUSH(&arena, &group) = message->owner;
        advance(pass, batch->folder, &group);
    }
    arena_free(&arena);
}

struct imap_messages attempts_identify(const struct pass *pass, struct imap_folder *folder,
                                       const struct attempts *attempts, enum side side)
{
    struct batch batch = {.folder = folder};
    ARRAY_EACH (attempt, attempts) {
        const char *key = side == SIDE_SOURCE ? (*attempt)->change->from.key : (*attempt)->key;
        *ARRAY_PUSH(pass->arena, &batch.messages) =
            (struct imap_message){.owner = *attempt, .key = key};
    }
    if (batch_open(pass->imap, &batch, ACCESS_WRITE) == RESULT_DONE)
        imap_identify(pass->imap, &batch.messages);
    return batch.messages;
}

bool attempt_has_labels(const struct attempt *attempt)
{
    const struct change *change = attempt->change;
    return !labels_are_empty(&change->add) || !labels_are_empty(&change->remove);
}

void attempt_close(const struct pass *pass, struct attempt *attempt, enum result result)
{
    attempt->phase = PHASE_CLOSED;
    attempt->change->result = result;
    if (result == RESULT_DONE)
        attempt->change->place = place_copy(
            pass->results, &(struct place){.folder = attempt->target->name, .key = attempt->key});
}

void attempts_close(const struct pass *pass, const struct attempts *attempts, enum result result)
{
    ARRAY_EACH (attempt, attempts)
        attempt_close(pass, *attempt, result);
}

bool pass_reserve(const struct pass *pass, const struct imap_folder *folder, uint64_t digest)
{
    uint64_t key = digest_add(digest, span_of(folder->name));
    bool is_first = !table_get(pass->reserved, key);
    table_set(pass->reserved, key, pass->reserved);
    return is_first;
}

/* An attempt whose message is not in its target after all starts from the beginning. */
static void resume(const struct pass *pass, struct imap_folder *folder,
                   const struct attempts *attempts)
{
    bool copies = !client_can(&pass->imap->client, CAN_MOVE) && !pass->imap->store.cannot_move;
    struct imap_messages messages = attempts_identify(pass, folder, attempts, SIDE_TARGET);
    ARRAY_EACH (message, &messages) {
        struct attempt *attempt = message->owner;
        attempt->identity = message->identity;
        if (message->result == RESULT_FAILED)
            attempt_close(pass, attempt, RESULT_FAILED);
        else if (message->result == RESULT_DONE &&
                 identity_fits(&message->identity, attempt->change->message_id) &&
                 pass_reserve(pass, folder, digest_of(span_of(attempt->key))))
            attempt->phase = copies ? PHASE_DOUBLED : PHASE_ARRIVED;
        else
            attempt->phase = PHASE_WAITING;
    }
}

/* The claim can tell of copying between only one pair of folders. */
static bool fits(const struct pass *pass, const struct attempt *attempt)
{
    const struct room *room = pass->room;
    if (room->used && pass->imap->store.claimant && !client_can(&pass->imap->client, CAN_MOVE) &&
        (attempt->source != room->last->source || attempt->target != room->last->target))
        return false;
    return room->used < room->limit;
}

static void let_depart(const struct pass *pass, struct attempt *attempt)
{
    if (attempt->source == attempt->target) {
        attempt->key = attempt->change->from.key;
        attempt->phase = PHASE_ARRIVED;
    } else if (pass->imap->store.cannot_move) {
        client_fail(&pass->imap->client, TROUBLE_PROTOCOL, "MOVE",
                    "mail cannot be moved safely on this server; use rules that only label");
        attempt_close(pass, attempt, RESULT_FAILED);
    } else if (fits(pass, attempt) &&
               pass_reserve(pass, attempt->target, attempt->identity.print)) {
        pass->room->used++;
        pass->room->last = attempt;
        attempt->cache_key = imap_cache_key(pass->imap, attempt->uid);
        attempt->phase = PHASE_CHECKED;
    }
}

/* Does all that needs the source to be selected. An attempt may be left waiting for the next pass.
 */
static void depart(const struct pass *pass, struct imap_folder *folder,
                   const struct attempts *attempts)
{
    struct imap_messages messages = attempts_identify(pass, folder, attempts, SIDE_SOURCE);
    ARRAY_EACH (message, &messages) {
        struct attempt *attempt = message->owner;
        attempt->uid = message->uid;
        attempt->identity = message->identity;
        if (message->result != RESULT_DONE)
            attempt_close(pass, attempt, message->result);
        else if (!identity_fits(&message->identity, attempt->change->message_id))
            attempt_close(pass, attempt, RESULT_GONE);
        else
            let_depart(pass, attempt);
    }
    attempts_advance(pass, attempts, PHASE_ARRIVED, SIDE_TARGET, label_apply);
    attempts_advance(pass, attempts, PHASE_CHECKED, SIDE_SOURCE, move_send);
}

/* Labels what it can while the target is selected. */
static void arrive(const struct pass *pass, struct imap_folder *folder,
                   const struct attempts *attempts)
{
    arrivals_recognise(pass, folder, attempts);
    attempts_advance(pass, attempts, PHASE_ARRIVED, SIDE_TARGET, label_apply);
}

static void run_pass(struct imap *imap, struct arena *results, const struct attempts *attempts,
                     struct room *room)
{
    struct arena arena = {0};
    const struct pass pass = {.imap = imap,
                              .results = results,
                              .arena = &arena,
                              .reserved = &(struct table){.arena = &arena},
                              .room = room};
    room->used = 0;
    attempts_advance(&pass, attempts, PHASE_RESUMING, SIDE_TARGET, resume);
    attempts_advance(&pass, attempts, PHASE_WAITING, SIDE_SOURCE, depart);
    attempts_advance(&pass, attempts, PHASE_SENT, SIDE_TARGET, arrive);
    attempts_advance(&pass, attempts, PHASE_UNSEEN, SIDE_SOURCE, move_explain);
    attempts_advance(&pass, attempts, PHASE_DOUBLED, SIDE_SOURCE, move_remove);
    attempts_advance(&pass, attempts, PHASE_ARRIVED, SIDE_TARGET, label_apply);
    arena_free(&arena);
}

static bool any_open(const struct attempts *attempts)
{
    ARRAY_EACH (attempt, attempts)
        if ((*attempt)->phase != PHASE_CLOSED)
            return true;
    return false;
}

void imap_apply(struct store *store, struct arena *arena, struct changes *changes)
{
    struct imap *imap = imap_of(store);
    ARRAY_EACH (change, changes)
        change->result = RESULT_FAILED;
    if (!changes->count || !imap_connect(store) || !claim_confirm(imap, NULL))
        return;
    struct arena scratch = {0};
    struct attempts attempts = {0};
    ARRAY_EACH (change, changes) {
        struct attempt *attempt = *ARRAY_PUSH(&scratch, &attempts) =
            arena_alloc(&scratch, sizeof *attempt);
        *attempt =
            (struct attempt){.change = change,
                             .source = directory_folder(&imap->directory, change->from.folder),
                             .target = directory_folder(&imap->directory, change->to),
                             .key = change->arrived};
        attempt->phase =
            *attempt->key && attempt->source != attempt->target ? PHASE_RESUMING : PHASE_WAITING;
    }
    struct room room = {.limit = SIZE_MAX};
    while (any_open(&attempts) && room.failures < MAX_QUOTA_FAILURES &&
           health_ok(&imap->client.health))
        run_pass(imap, arena, &attempts, &room);
    if (*imap->directory.claim.copying)
        claim_confirm(imap, "");
    imap->directory.status_time = 0;
    arena_free(&scratch);
}
