/* Recognising messages in their target, among all that has come since just before they were sent.
 * COPYUID would say, but it is optional, and Yahoo pairs its numbers wrongly. */
#include <stdlib.h>

#include "ticket.h"

enum {
    GUESSED_STRANGERS = 100, /* with more UIDs than this to spare, ask which are in use */
    SAMPLE_INTERVAL = 25,
};

/* The tickets and the arrivals that share a digest, and are not paired yet. */
struct tally {
    size_t tickets, arrivals;
    struct want *arrival;
};

static uint32_t first_new_uid(const struct tickets *tickets, uint32_t validity)
{
    uint32_t first = UINT32_MAX;
    ARRAY_EACH (ticket, tickets) {
        struct watermark before = (*ticket)->before;
        if (!before.next || (before.validity && before.validity != validity))
            return 1;
        first = before.next < first ? before.next : first;
    }
    return first;
}

/* False if some could not be seen. */
static bool survey(const struct job *job, struct imap_folder *folder, const struct tickets *tickets,
                   struct wants *arrivals)
{
    struct client *client = &job->imap->client;
    uint32_t first = first_new_uid(tickets, client->view.validity), next = client->view.next;
    struct uids uids = {0};
    if (next >= first && next - first >= tickets->count &&
        next - first <= tickets->count + GUESSED_STRANGERS)
        for (uint32_t uid = first; uid < next; uid++)
            *ARRAY_PUSH(job->arena, &uids) = uid;
    else if (!uids_from(client, job->arena, folder->name, first, &uids))
        return false;
    ARRAY_EACH (uid, &uids) {
        ARRAY_PUSH(job->arena, arrivals)->uid = *uid;
        if (*uid >= folder->seen.next)
            folder->seen.next = *uid + 1;
    }
    return imap_identify(job->imap, arrivals);
}

static struct tally *tally_for(struct table *tallies, const struct identity *identity, bool exactly)
{
    uint64_t key = exactly ? identity->print : identity->id;
    key += !key;
    struct tally *tally = table_get(tallies, key);
    if (!tally)
        table_set(tallies, key, tally = arena_alloc(tallies->arena, sizeof *tally));
    return tally;
}

static void settle(const struct job *job, struct ticket *ticket, const char *key)
{
    ticket->key = key;
    ticket->stage = client_can(&job->imap->client, CAN_MOVE) ? STAGE_ARRIVED : STAGE_DOUBLED;
}

/* Pairs a ticket with an arrival where each is the only one of its kind: by all that is known of
 * them, or by Message-ID alone, since some servers give a message another size when it moves. */
static struct table pair(const struct job *job, const struct tickets *tickets,
                         struct wants *arrivals, bool exactly)
{
    struct table tallies = {job->arena};
    ARRAY_EACH (arrival, arrivals) {
        if (arrival->result != RESULT_DONE || arrival->owner)
            continue;
        struct tally *tally = tally_for(&tallies, &arrival->identity, exactly);
        tally->arrivals++;
        tally->arrival = arrival;
    }
    ARRAY_EACH (ticket, tickets)
        if ((*ticket)->stage == STAGE_SENT)
            tally_for(&tallies, &(*ticket)->identity, exactly)->tickets++;
    ARRAY_EACH (ticket, tickets) {
        if ((*ticket)->stage != STAGE_SENT || !(exactly || (*ticket)->identity.id))
            continue;
        const struct tally *tally = tally_for(&tallies, &(*ticket)->identity, exactly);
        if (tally->tickets != 1 || tally->arrivals != 1)
            continue;
        tally->arrival->owner = *ticket;
        if (exactly) /* what has been read of it need not be fetched again */
            cache_link(&job->imap->cache, (*ticket)->cache_key,
                       imap_cache_key(job->imap, tally->arrival->uid));
        settle(job, *ticket,
               imap_key(job->arena, job->imap->client.view.validity, tally->arrival->uid));
    }
    return tallies;
}

static int by_uid(const void *a, const void *b)
{
    return uids_compare(&(*(struct ticket *const *)a)->uid, &(*(struct ticket *const *)b)->uid);
}

/* Most servers number what they move in order, and fetching every header to confirm that takes
 * nearly as long as the move. A key is only a hint, so a sample will do; but it includes all that
 * are to be labelled, or could not be found again by Message-ID. */
static bool pair_in_order(const struct job *job, const struct tickets *tickets)
{
    const struct view *view = &job->imap->client.view;
    uint32_t first = first_new_uid(tickets, view->validity);
    if (tickets->count < SAMPLE_INTERVAL || view->next < first ||
        view->next - first != tickets->count)
        return false;
    qsort(tickets->items, tickets->count, sizeof(struct ticket *), by_uid);
    struct wants sample = {0};
    for (uint32_t i = 0; i < tickets->count; i++) {
        struct ticket *ticket = tickets->items[i];
        if (ticket->source != tickets->items[0]->source)
            return false;
        if (i % SAMPLE_INTERVAL == 0 || i + 1 == tickets->count || ticket_has_labels(ticket) ||
            !*ticket->change->message_id)
            *ARRAY_PUSH(job->arena, &sample) = (struct want){first + i, .owner = ticket};
    }
    imap_identify(job->imap, &sample);
    ARRAY_EACH (want, &sample)
        if (want->result != RESULT_DONE ||
            want->identity.print != ((struct ticket *)want->owner)->identity.print)
            return false;
    for (uint32_t i = 0; i < tickets->count; i++)
        settle(job, tickets->items[i], imap_key(job->arena, view->validity, first + i));
    return true;
}

/* On Gmail, a message that had the target's label already keeps its old UID there. */
static bool find_labelled(const struct job *job, const struct tickets *tickets)
{
    struct tickets lost = {0};
    struct lookups searches = {0};
    ARRAY_EACH (ticket, tickets)
        if ((*ticket)->stage == STAGE_SENT) {
            *ARRAY_PUSH(job->arena, &lost) = *ticket;
            *ARRAY_PUSH(job->arena, &searches) =
                (struct lookup){{(*ticket)->target->name, ""},
                                .message_id = (*ticket)->change->message_id,
                                .stamp = ""};
        }
    bool answered = imap_locate(&job->imap->store, job->arena, &searches);
    for (size_t i = 0; i < lost.count; i++) {
        const struct lookup *search = &searches.items[i];
        if (search->candidates.count == 1)
            settle(job, lost.items[i], search->candidates.items[0].key);
        else if (search->candidates.count || !*search->message_id)
            answered = false;
    }
    return answered;
}

/* For a message that was not recognised. It `may_be_there` all the same. */
static void give_up(const struct job *job, struct ticket *ticket, bool may_be_there)
{
    struct client *client = &job->imap->client;
    const char *name = ticket->target->name;
    ticket->key = "";
    if (!health_ok(&client->health)) {
        ticket_close(job, ticket, RESULT_FAILED);
    } else if (!client_can(client, CAN_MOVE)) {
        ticket->stage = STAGE_UNSEEN;
    } else if (!may_be_there) {
        ticket_close(job, ticket, RESULT_GONE);
    } else if (!ticket_has_labels(ticket)) {
        ticket_close(job, ticket, RESULT_DONE);
    } else {
        client_fail(client, TROUBLE_PROTOCOL, name,
                    "mail that was moved to %s could not be labelled there; try again", name);
        ticket_close(job, ticket, RESULT_FAILED);
    }
}

void step_recognise(const struct job *job, struct imap_folder *folder,
                    const struct tickets *tickets)
{
    struct imap *imap = job->imap;
    struct wants arrivals = {0};
    enum access access = ACCESS_READ;
    ARRAY_EACH (ticket, tickets)
        if (ticket_has_labels(*ticket) || !client_can(&imap->client, CAN_MOVE))
            access = ACCESS_WRITE;
    enum result opened = imap_reopen(imap, folder, access); /* for its UIDNEXT */
    if (opened != RESULT_DONE) {
        if (opened == RESULT_GONE)
            client_refused(&imap->client, "open", folder->name);
        tickets_close(job, tickets, RESULT_FAILED);
        return;
    }
    if (client_can(&imap->client, CAN_MOVE) && pair_in_order(job, tickets))
        return;
    bool saw_all = survey(job, folder, tickets, &arrivals);
    pair(job, tickets, &arrivals, true);
    struct table by_id = {job->arena};
    if (saw_all)
        by_id = pair(job, tickets, &arrivals, false);
    if (client_can(&imap->client, CAN_GMAIL))
        saw_all &= find_labelled(job, tickets);
    ARRAY_EACH (ticket, tickets)
        if ((*ticket)->stage == STAGE_SENT)
            give_up(job, *ticket,
                    !saw_all || tally_for(&by_id, &(*ticket)->identity, false)->arrivals > 0);
}
