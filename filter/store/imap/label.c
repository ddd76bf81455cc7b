/* Setting and clearing labels: a command for each label, so that a keyword that is refused takes no
 * other with it. */
#include <ctype.h>

#include "apply.h"

static bool is_atom(const char *keyword)
{
    for (const char *c = keyword; *c; c++)
        if (!isascii(*c) || !isgraph((unsigned char)*c) || strchr("(){%*\"\\]", *c))
            return false;
    return *keyword && strlen(keyword) <= IMAP_MAX_NAME;
}

static const struct labels *labels_of(const struct attempt *attempt, char sign)
{
    return sign == '+' ? &attempt->change->add : &attempt->change->remove;
}

/* Stores one label, called `name`, on the attempts that ask for it. */
static enum answer store_label(const struct pass *pass, const struct attempts *attempts, char sign,
                               const struct labels *label, const char *name)
{
    struct client *client = &pass->imap->client;
    struct uids uids = {0};
    ARRAY_EACH (attempt, attempts)
        if ((*attempt)->phase == PHASE_ARRIVED && labels_include(labels_of(*attempt, sign), label))
            *ARRAY_PUSH(pass->arena, &uids) = imap_key_uid((*attempt)->key, client->view.validity);
    uids_sort(&uids);
    return uids_run(client, "STORE", &uids,
                    arena_printf(pass->arena, "%cFLAGS.SILENT (%s)", sign, name));
}

static void store_flag(const struct pass *pass, const struct attempts *attempts, char sign,
                       const char *name)
{
    struct imap *imap = pass->imap;
    const char *folder = imap->selection.folder->name;
    const struct labels flag = labels_from_text(pass->arena, name);
    if (sign == '+' && flag.flags == FLAG_TRASHED && client_can(&imap->client, CAN_GMAIL)) {
        imap_warn(imap, name, "mail is not marked as deleted on Gmail, where that can destroy it");
        return;
    }
    if (store_label(pass, attempts, sign, &flag, name) == ANSWER_OK)
        return;
    client_refused(&imap->client, "change flags in", folder);
    ARRAY_EACH (attempt, attempts)
        if (labels_include(labels_of(*attempt, sign), &flag))
            attempt_close(pass, *attempt, RESULT_FAILED);
}

static void store_keyword(const struct pass *pass, const struct attempts *attempts, char sign,
                          const char *name)
{
    struct imap *imap = pass->imap;
    const struct labels keyword = {.keywords = {.items = &name, .count = 1}};
    if (!is_atom(name)) {
        if (sign == '+')
            client_fail(&imap->client, TROUBLE_NAME, name,
                        "\"%.60s\" cannot be an IMAP keyword; rename that tag", name);
    } else if (!imap_keeps(imap, name)) {
        if (sign == '+')
            imap_warn(imap, "\\*", "%s keeps no new keywords, so tags such as \"%s\" are not set",
                      imap->selection.folder->name, name);
    } else if (store_label(pass, attempts, sign, &keyword, name) == ANSWER_REFUSED) {
        client_fail(&imap->client, TROUBLE_NAME, name,
                    "the keyword \"%s\" was refused (%s); rename or drop that tag", name,
                    imap->client.reply);
    }
}

static void store_all(const struct pass *pass, const struct attempts *attempts, char sign)
{
    struct labels all = {0};
    ARRAY_EACH (attempt, attempts) {
        const struct labels *labels = labels_of(*attempt, sign);
        all.flags |= labels->flags;
        ARRAY_EACH (keyword, &labels->keywords)
            names_add_once(pass->arena, &all.keywords, *keyword);
    }
    struct names flags = labels_imap_names(pass->arena, &(struct labels){.flags = all.flags});
    ARRAY_EACH (flag, &flags)
        store_flag(pass, attempts, sign, *flag);
    ARRAY_EACH (keyword, &all.keywords)
        store_keyword(pass, attempts, sign, *keyword);
}

void label_apply(const struct pass *pass, struct imap_folder *folder,
                 const struct attempts *attempts)
{
    struct imap *imap = pass->imap;
    struct attempts labelled = {0};
    ARRAY_EACH (attempt, attempts)
        if (!attempt_has_labels(*attempt))
            attempt_close(pass, *attempt, RESULT_DONE);
        else
            *ARRAY_PUSH(pass->arena, &labelled) = *attempt;
    if (!labelled.count)
        return;
    enum result opened = imap_select(imap, folder, ACCESS_WRITE);
    if (opened != RESULT_DONE) {
        attempts_close(pass, &labelled, opened);
        return;
    }
    ARRAY_EACH (attempt, &labelled)
        if (!imap_key_uid((*attempt)->key, imap->client.view.validity)) {
            client_fail(&imap->client, TROUBLE_PROTOCOL, folder->name,
                        "the server renumbered %s while it was in use; try again", folder->name);
            attempt_close(pass, *attempt, RESULT_FAILED);
        }
    store_all(pass, &labelled, '-');
    store_all(pass, &labelled, '+');
    ARRAY_EACH (attempt, &labelled)
        if ((*attempt)->phase == PHASE_ARRIVED)
            attempt_close(pass, *attempt,
                          imap->client.health.trouble.lost ? RESULT_FAILED : RESULT_DONE);
}
