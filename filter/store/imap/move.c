/* Taking messages out of their source: at once by MOVE, or by COPY and, once the copy has been
 * seen, UID EXPUNGE. Nothing else here can remove mail. */
#include "gitbox/base/digest.h"
#include "ticket.h"

/* The undo_data of a move on Gmail into a folder whose label the message had already. Its reverse
 * must leave that label, and so is a copy. */
static const char had_label[] = "had label";

static bool keeps_source(const struct ticket *ticket)
{
    return ticket->change->since && strcmp(ticket->change->undo_data, had_label) == 0;
}

static struct uids uids_of(const struct job *job, const struct tickets *tickets)
{
    struct uids uids = {0};
    ARRAY_EACH (ticket, tickets)
        if (!keeps_source(*ticket))
            *ARRAY_PUSH(job->arena, &uids) = (*ticket)->uid;
    uids_sort(&uids);
    return uids;
}

/* Fails those that are still in the selected folder. */
static void fail_stragglers(const struct job *job, const struct tickets *tickets, bool was_reported)
{
    struct client *client = &job->imap->client;
    const char *name = job->imap->selection.folder->name;
    struct uids asked = uids_of(job, tickets), present;
    bool answered = uids_present(client, job->arena, name, &asked, &present);
    ARRAY_EACH (ticket, tickets) {
        if (answered && !uids_has(&present, (*ticket)->uid))
            continue;
        ticket_close(job, *ticket, RESULT_FAILED);
        if (answered && !was_reported)
            client_fail(client, TROUBLE_PROTOCOL, name,
                        "the server left mail in %s that it was told to move; check your rights "
                        "there",
                        name);
    }
}

static void step_check_departure(const struct job *job, struct imap_folder *source,
                                 const struct tickets *tickets)
{
    (void)source;
    fail_stragglers(job, tickets, false);
}

static void fail_among(const struct job *job, const struct tickets *tickets,
                       const struct uids *uids)
{
    ARRAY_EACH (ticket, tickets)
        if (uids_has(uids, (*ticket)->uid))
            ticket_close(job, *ticket, RESULT_FAILED);
}

static void heed_gmail_labels(const struct job *job, const struct imap_folder *target,
                              const struct tickets *tickets)
{
    struct client *client = &job->imap->client;
    struct uids labelled = {0}, copied = {0};
    uids_search(client, job->arena, arena_printf(job->arena, "X-GM-LABELS %s", target->quoted),
                &labelled);
    uids_sort(&labelled);
    ARRAY_EACH (ticket, tickets)
        if (keeps_source(*ticket))
            *ARRAY_PUSH(job->arena, &copied) = (*ticket)->uid;
        else if (!(*ticket)->change->since && uids_has(&labelled, (*ticket)->uid))
            (*ticket)->change->undo_data = had_label;
    uids_sort(&copied);
    if (uids_run(client, "COPY", &copied, target->quoted) == ANSWER_OK)
        return;
    client_refused(client, "copy mail to", target->name);
    fail_among(job, tickets, &copied);
}

static void step_transfer(const struct job *job, struct imap_folder *target,
                          const struct tickets *tickets)
{
    struct imap *imap = job->imap;
    bool moves = client_can(&imap->client, CAN_MOVE);
    /* Before a source is expunged, nothing older may pass for its copy. */
    if (!imap_provide(&imap->directory, target, !moves)) {
        tickets_close(job, tickets, RESULT_FAILED);
        return;
    }
    ARRAY_EACH (ticket, tickets) {
        (*ticket)->before = target->seen;
        (*ticket)->stage = STAGE_SENT;
    }
    if (client_can(&imap->client, CAN_GMAIL))
        heed_gmail_labels(job, target, tickets);
    struct uids rest = uids_of(job, tickets);
    const char *verb = moves ? "MOVE" : "COPY";
    enum answer answer = uids_run(&imap->client, verb, &rest, target->quoted);
    if (answer == ANSWER_REFUSED && client_replied(&imap->client, "TRYCREATE")) {
        if (!imap_provide(&imap->directory, target, true)) {
            tickets_close(job, tickets, RESULT_FAILED);
            return;
        }
        answer = uids_run(&imap->client, verb, &rest, target->quoted);
    }
    if (answer == ANSWER_OK)
        return;
    client_refused(&imap->client, "move mail to", target->name);
    if (moves) /* a MOVE that fails may have moved some, unlike a COPY */
        fail_stragglers(job, tickets, true);
    else
        fail_among(job, tickets, &rest);
}

void step_send(const struct job *job, struct imap_folder *folder, const struct tickets *tickets)
{
    struct imap *imap = job->imap;
    bool moves = client_can(&imap->client, CAN_MOVE);
    if (!moves && !imap_keeps(imap, "\\Deleted")) {
        client_fail(&imap->client, TROUBLE_PROTOCOL, folder->name,
                    "mail cannot be taken out of %s; check your rights there", folder->name);
        tickets_close(job, tickets, RESULT_FAILED);
        return;
    }
    tickets_step(job, tickets, STAGE_CHECKED, SIDE_TARGET, step_transfer);
    if (moves)
        tickets_step(job, tickets, STAGE_SENT, SIDE_SOURCE, step_check_departure);
}

/* COPY passes over a message that another client has just taken away. */
void step_explain(const struct job *job, struct imap_folder *folder, const struct tickets *tickets)
{
    struct wants wants = tickets_identify(job, folder, tickets, SIDE_SOURCE);
    ARRAY_EACH (want, &wants) {
        struct ticket *ticket = want->owner;
        const char *name = ticket->target->name;
        if (want->result == RESULT_DONE)
            client_fail(&job->imap->client, TROUBLE_PROTOCOL, name,
                        "a copy did not show in %s, so the original stays; try again later", name);
        ticket_close(job, ticket, want->result == RESULT_GONE ? RESULT_GONE : RESULT_FAILED);
    }
}

/* The source must be like the copy, and must not itself stand as the copy of another. */
static bool may_remove(const struct job *job, const struct ticket *ticket,
                       const struct identity *source)
{
    bool is_alike =
        source->id ? source->id == ticket->identity.id : source->print == ticket->identity.print;
    return is_alike && job_claim(job, ticket->source, digest_of(span_of(ticket->change->from.key)));
}

static void expunge(const struct job *job, struct imap_folder *folder,
                    const struct tickets *tickets)
{
    struct client *client = &job->imap->client;
    struct uids all = uids_of(job, tickets), unmarked = all, left = all;
    bool refused = uids_run(client, "STORE", &unmarked, "+FLAGS.SILENT (\\Deleted)") != ANSWER_OK ||
                   uids_run(client, "EXPUNGE", &left, "") != ANSWER_OK;
    if (refused)
        client_refused(client, "remove mail that has been copied from", folder->name);
    fail_stragglers(job, tickets, refused);

    /* Our mark must not pass to the copy that a later try makes. */
    struct uids stragglers = {0};
    ARRAY_EACH (ticket, tickets)
        if ((*ticket)->stage == STAGE_CLOSED && !uids_has(&unmarked, (*ticket)->uid))
            *ARRAY_PUSH(job->arena, &stragglers) = (*ticket)->uid;
    uids_sort(&stragglers);
    uids_run(client, "STORE", &stragglers, "-FLAGS.SILENT (\\Deleted)");
}

void step_remove(const struct job *job, struct imap_folder *folder, const struct tickets *tickets)
{
    struct wants wants = tickets_identify(job, folder, tickets, SIDE_SOURCE);
    struct tickets doubled = {0};
    ARRAY_EACH (want, &wants) {
        struct ticket *ticket = want->owner;
        ticket->uid = want->uid;
        ticket->stage = STAGE_ARRIVED;
        if (want->result == RESULT_FAILED)
            ticket_close(job, ticket, RESULT_FAILED);
        else if (want->result == RESULT_DONE && may_remove(job, ticket, &want->identity))
            *ARRAY_PUSH(job->arena, &doubled) = ticket;
    }
    if (doubled.count)
        expunge(job, folder, &doubled);
}
