/* The order of a change. A message is checked, moved, recognised in its target, and only then
 * labelled, so that no interruption leaves mail marked as read where the reader expects news.
 *
 * Messages that look alike could not be told apart in their target, so they travel in separate
 * rounds. There is nearly always just one. */
#include "gitbox/base/digest.h"
#include "ticket.h"

void tickets_step(const struct job *job, const struct tickets *tickets, enum stage stage,
                  enum side side, step_function *step)
{
    struct arena arena = {0};
    struct visits visits = {0};
    ARRAY_EACH (ticket, tickets)
        if ((*ticket)->stage == stage)
            imap_plan_visit(job->imap, &arena, &visits,
                            side == SIDE_SOURCE ? (*ticket)->source : (*ticket)->target,
                            (struct want){.owner = *ticket});
    ARRAY_EACH (visit, &visits) {
        struct tickets group = {0};
        ARRAY_EACH (want, &visit->wants)
            *ARRAY_PUSH(&arena, &group) = want->owner;
        step(job, visit->folder, &group);
    }
    arena_free(&arena);
}

struct wants tickets_identify(const struct job *job, struct imap_folder *folder,
                              const struct tickets *tickets, enum side side)
{
    struct visit visit = {folder};
    ARRAY_EACH (ticket, tickets) {
        const char *key = side == SIDE_SOURCE ? (*ticket)->change->from.key : (*ticket)->key;
        *ARRAY_PUSH(job->arena, &visit.wants) = (struct want){.owner = *ticket, .key = key};
    }
    if (imap_visit(job->imap, &visit, ACCESS_WRITE) == RESULT_DONE)
        imap_identify(job->imap, &visit.wants);
    return visit.wants;
}

bool ticket_has_labels(const struct ticket *ticket)
{
    const struct change *change = ticket->change;
    return !labels_are_empty(&change->add) || !labels_are_empty(&change->remove);
}

void ticket_close(const struct job *job, struct ticket *ticket, enum result result)
{
    ticket->stage = STAGE_CLOSED;
    ticket->change->result = result;
    if (result == RESULT_DONE)
        ticket->change->place =
            place_copy(job->results, &(struct place){ticket->target->name, ticket->key});
}

void tickets_close(const struct job *job, const struct tickets *tickets, enum result result)
{
    ARRAY_EACH (ticket, tickets)
        ticket_close(job, *ticket, result);
}

bool job_claim(const struct job *job, const struct imap_folder *folder, uint64_t digest)
{
    uint64_t key = digest_add(digest, span_of(folder->name));
    bool is_first = !table_get(job->claims, key);
    table_set(job->claims, key, job->claims);
    return is_first;
}

/* A ticket whose message is not in its target after all starts from the beginning. */
static void step_resume(const struct job *job, struct imap_folder *folder,
                        const struct tickets *tickets)
{
    bool copies = !client_can(&job->imap->client, CAN_MOVE) && !job->imap->store.cannot_move;
    struct wants wants = tickets_identify(job, folder, tickets, SIDE_TARGET);
    ARRAY_EACH (want, &wants) {
        struct ticket *ticket = want->owner;
        ticket->identity = want->identity;
        if (want->result == RESULT_FAILED)
            ticket_close(job, ticket, RESULT_FAILED);
        else if (want->result == RESULT_DONE &&
                 identity_fits(&want->identity, ticket->change->message_id) &&
                 job_claim(job, folder, digest_of(span_of(ticket->key))))
            ticket->stage = copies ? STAGE_DOUBLED : STAGE_ARRIVED;
        else
            ticket->stage = STAGE_WAITING;
    }
}

static void admit(const struct job *job, struct ticket *ticket)
{
    if (ticket->source == ticket->target) {
        ticket->key = ticket->change->from.key;
        ticket->stage = STAGE_ARRIVED;
    } else if (job->imap->store.cannot_move) {
        client_fail(&job->imap->client, TROUBLE_PROTOCOL, "MOVE",
                    "mail cannot be moved safely on this server; use rules that only label");
        ticket_close(job, ticket, RESULT_FAILED);
    } else if (job_claim(job, ticket->target, ticket->identity.print)) {
        ticket->cache_key = imap_cache_key(job->imap, ticket->uid);
        ticket->stage = STAGE_CHECKED;
    }
}

/* Does all that needs the source to be selected. A ticket may be left waiting for the next round.
 */
static void step_depart(const struct job *job, struct imap_folder *folder,
                        const struct tickets *tickets)
{
    struct wants wants = tickets_identify(job, folder, tickets, SIDE_SOURCE);
    ARRAY_EACH (want, &wants) {
        struct ticket *ticket = want->owner;
        ticket->uid = want->uid;
        ticket->identity = want->identity;
        if (want->result != RESULT_DONE)
            ticket_close(job, ticket, want->result);
        else if (!identity_fits(&want->identity, ticket->change->message_id))
            ticket_close(job, ticket, RESULT_GONE);
        else
            admit(job, ticket);
    }
    tickets_step(job, tickets, STAGE_ARRIVED, SIDE_TARGET, step_label);
    tickets_step(job, tickets, STAGE_CHECKED, SIDE_SOURCE, step_send);
}

/* Labels what it can while the target is selected. */
static void step_arrive(const struct job *job, struct imap_folder *folder,
                        const struct tickets *tickets)
{
    step_recognise(job, folder, tickets);
    tickets_step(job, tickets, STAGE_ARRIVED, SIDE_TARGET, step_label);
}

static void run_round(struct imap *imap, struct arena *results, const struct tickets *tickets)
{
    struct arena arena = {0};
    const struct job job = {imap, results, &arena, &(struct table){&arena}};
    tickets_step(&job, tickets, STAGE_RESUMING, SIDE_TARGET, step_resume);
    tickets_step(&job, tickets, STAGE_WAITING, SIDE_SOURCE, step_depart);
    tickets_step(&job, tickets, STAGE_SENT, SIDE_TARGET, step_arrive);
    tickets_step(&job, tickets, STAGE_UNSEEN, SIDE_SOURCE, step_explain);
    tickets_step(&job, tickets, STAGE_DOUBLED, SIDE_SOURCE, step_remove);
    tickets_step(&job, tickets, STAGE_ARRIVED, SIDE_TARGET, step_label);
    arena_free(&arena);
}

static bool any_open(const struct tickets *tickets)
{
    ARRAY_EACH (ticket, tickets)
        if ((*ticket)->stage != STAGE_CLOSED)
            return true;
    return false;
}

void imap_apply(struct store *store, struct arena *arena, struct changes *changes)
{
    struct imap *imap = imap_of(store);
    ARRAY_EACH (change, changes)
        change->result = RESULT_FAILED;
    if (!changes->count || !imap_connect(store))
        return;
    struct arena scratch = {0};
    struct tickets tickets = {0};
    ARRAY_EACH (change, changes) {
        struct ticket *ticket = *ARRAY_PUSH(&scratch, &tickets) =
            arena_alloc(&scratch, sizeof *ticket);
        *ticket =
            (struct ticket){change, directory_folder(&imap->directory, change->from.folder),
                            directory_folder(&imap->directory, change->to), .key = change->arrived};
        ticket->stage =
            *ticket->key && ticket->source != ticket->target ? STAGE_RESUMING : STAGE_WAITING;
    }
    while (any_open(&tickets) && health_ok(&imap->client.health))
        run_round(imap, arena, &tickets);
    arena_free(&scratch);
}
