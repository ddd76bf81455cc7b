/* Waiting for new mail. */
#include "internal.h"

enum {
    POLL_MS = 5000,
    HASTE = 8, /* a server that only has to say OK gets this part of the timeout */
};

/* What came since the folder was listed shows in its UIDNEXT. From then on the server owes us an
 * EXISTS for each arrival, and every line is looked at for one. */
static bool has_unlisted_mail(struct imap *imap, const struct imap_folder *folder)
{
    const struct watermark now = imap->selection.mark, then = folder->listed;
    if (!then.next || !imap->client.view.exists)
        return false;
    if (now.validity != then.validity || now.next)
        return now.validity != then.validity || now.next > then.next;
    struct arena arena = {0};
    struct uids uids;
    bool found = uids_from(&imap->client, &arena, folder->name, then.next, &uids) && uids.count;
    arena_free(&arena);
    return found;
}

/* False if the server refuses to idle. */
static bool idle(struct client *client, int64_t deadline)
{
    if (client_begin(client, "IDLE") != ANSWER_CONTINUE)
        return false;
    while (!client->view.has_grown && health_clock() < deadline &&
           channel_listen(&client->channel, deadline - health_clock()))
        if (client_read(client, NULL) != ANSWER_DATA)
            return false;
    client_finish(client, client_continue(client, "DONE"));
    return true;
}

static void poll_folder(struct client *client, int64_t deadline)
{
    int64_t interval = health_allowance(&client->health) * HASTE / 4;
    if (interval > POLL_MS)
        interval = POLL_MS;
    while (health_ok(&client->health) && !client->view.has_grown && !client->health.has_slept &&
           health_clock() < deadline) {
        int64_t left = deadline - health_clock();
        health_await(&client->health, -1, 0, &(int64_t){left < interval ? left : interval});
        client_ask(client, NULL, "NOOP");
    }
}

bool imap_wait(struct store *store, const char *name, int seconds)
{
    struct imap *imap = imap_of(store);
    struct client *client = &imap->client;
    if (!imap_connect(store))
        return false;
    struct imap_folder *folder = directory_folder(&imap->directory, name);
    /* Under SELECT we would take \Recent from mail that is none of our business. */
    bool is_open = imap->selection.folder == folder && imap->selection.access == ACCESS_READ &&
                   folder->is_listed;
    enum result opened = is_open ? RESULT_DONE : imap_reopen(imap, folder, ACCESS_READ);
    if (opened == RESULT_GONE)
        client_fail(client, TROUBLE_NAME, name, "there is no folder %s; check imap.watch", name);
    if (opened != RESULT_DONE)
        return false;
    if (has_unlisted_mail(imap, folder))
        client->view.has_grown = true;
    if (client->view.has_grown)
        return true;
    int64_t deadline = health_clock() + (int64_t)seconds * 1000;
    imap->directory.status_time = 0;
    /* After a sleep the connection is likely dead, so the wait ends, and that shows it. */
    client->health.has_slept = false;
    client->health.timeout = (client->health.timeout + HASTE - 1) / HASTE;
    if (!client_can(client, CAN_IDLE) || !idle(client, deadline))
        poll_folder(client, deadline);
    return health_ok(&client->health);
}
