/* Setting and clearing labels: a command for each label, so that a keyword that is refused takes no
 * other with it. */
#include <ctype.h>

#include "ticket.h"

static bool is_atom(const char *keyword)
{
    for (const char *c = keyword; *c; c++)
        if (!isascii(*c) || !isgraph((unsigned char)*c) || strchr("(){%*\"\\]", *c))
            return false;
    return *keyword && strlen(keyword) <= IMAP_MAX_NAME;
}

static const struct labels *labels_of(const struct ticket *ticket, char sign)
{
    return sign == '+' ? &ticket->change->add : &ticket->change->remove;
}

/* Stores one label, called `name`, on the tickets that ask for it. */
static enum answer store_label(const struct job *job, const struct tickets *tickets, char sign,
                               const struct labels *label, const char *name)
{
    struct client *client = &job->imap->client;
    struct uids uids = {0};
    ARRAY_EACH (ticket, tickets)
        if ((*ticket)->stage == STAGE_ARRIVED && labels_include(labels_of(*ticket, sign), label))
            *ARRAY_PUSH(job->arena, &uids) = imap_key_uid((*ticket)->key, client->view.validity);
    uids_sort(&uids);
    return uids_run(client, "STORE", &uids,
                    arena_printf(job->arena, "%cFLAGS.SILENT (%s)", sign, name));
}

static void store_flag(const struct job *job, const struct tickets *tickets, char sign,
                       const char *name)
{
    struct imap *imap = job->imap;
    const char *folder = imap->selection.folder->name;
    const struct labels flag = labels_from_text(job->arena, name);
    if (sign == '+' && flag.flags == FLAG_TRASHED && client_can(&imap->client, CAN_GMAIL)) {
        imap_warn(imap, name, "mail is not marked as deleted on Gmail, where that can destroy it");
        return;
    }
    if (store_label(job, tickets, sign, &flag, name) == ANSWER_OK)
        return;
    client_refused(&imap->client, "change flags in", folder);
    ARRAY_EACH (ticket, tickets)
        if (labels_include(labels_of(*ticket, sign), &flag))
            ticket_close(job, *ticket, RESULT_FAILED);
}

static void store_keyword(const struct job *job, const struct tickets *tickets, char sign,
                          const char *name)
{
    struct imap *imap = job->imap;
    const struct labels keyword = {.keywords = {&name, 1}};
    if (!is_atom(name)) {
        if (sign == '+')
            client_fail(&imap->client, TROUBLE_NAME, name,
                        "\"%.60s\" cannot be an IMAP keyword; rename that tag", name);
    } else if (!imap_keeps(imap, name)) {
        if (sign == '+')
            imap_warn(imap, "\\*", "%s keeps no new keywords, so tags such as \"%s\" are not set",
                      imap->selection.folder->name, name);
    } else if (store_label(job, tickets, sign, &keyword, name) == ANSWER_REFUSED) {
        client_fail(&imap->client, TROUBLE_NAME, name,
                    "the keyword \"%s\" was refused (%s); rename or drop that tag", name,
                    imap->client.reply);
    }
}

static void store_all(const struct job *job, const struct tickets *tickets, char sign)
{
    struct labels all = {0};
    ARRAY_EACH (ticket, tickets) {
        const struct labels *labels = labels_of(*ticket, sign);
        all.flags |= labels->flags;
        ARRAY_EACH (keyword, &labels->keywords)
            names_add_once(job->arena, &all.keywords, *keyword);
    }
    struct names flags = labels_imap_names(job->arena, &(struct labels){all.flags});
    ARRAY_EACH (flag, &flags)
        store_flag(job, tickets, sign, *flag);
    ARRAY_EACH (keyword, &all.keywords)
        store_keyword(job, tickets, sign, *keyword);
}

void step_label(const struct job *job, struct imap_folder *folder, const struct tickets *tickets)
{
    struct imap *imap = job->imap;
    struct tickets labelled = {0};
    ARRAY_EACH (ticket, tickets)
        if (!ticket_has_labels(*ticket))
            ticket_close(job, *ticket, RESULT_DONE);
        else
            *ARRAY_PUSH(job->arena, &labelled) = *ticket;
    if (!labelled.count)
        return;
    enum result opened = imap_select(imap, folder, ACCESS_WRITE);
    if (opened != RESULT_DONE) {
        tickets_close(job, &labelled, opened);
        return;
    }
    ARRAY_EACH (ticket, &labelled)
        if (!imap_key_uid((*ticket)->key, imap->client.view.validity)) {
            client_fail(&imap->client, TROUBLE_PROTOCOL, folder->name,
                        "the server renumbered %s while it was in use; try again", folder->name);
            ticket_close(job, *ticket, RESULT_FAILED);
        }
    store_all(job, &labelled, '-');
    store_all(job, &labelled, '+');
    ARRAY_EACH (ticket, &labelled)
        if ((*ticket)->stage == STAGE_ARRIVED)
            ticket_close(job, *ticket,
                         imap->client.health.trouble.lost ? RESULT_FAILED : RESULT_DONE);
}
