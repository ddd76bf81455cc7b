/* Keys, listing them, and waiting for more. A cursor is the key that the next message to arrive
 * could get. */
#include <inttypes.h>

#include "base/patience.h"
#include "store/imap/internal.h"

enum { POLL_MS = 5000 };

const char *imap_key(struct arena *arena, uint32_t validity, uint32_t uid)
{
    return arena_printf(arena, "%" PRIu32 ".%" PRIu32, validity, uid);
}

uint32_t imap_key_uid(const char *key, uint32_t validity)
{
    struct span rest = span_of(key);
    uint32_t its_validity, uid;
    bool is_key = response_take_number(&rest, &its_validity) && span_take(&rest, ".") &&
                  response_take_number(&rest, &uid) && !rest.len;
    return is_key && its_validity == validity ? uid : 0;
}

static bool is_unchanged(const struct imap_folder *folder, const char *cursor)
{
    return folder->seen.next && imap_key_uid(cursor, folder->seen.validity) == folder->seen.next;
}

/* Lists the selected folder from the cursor on, and sets `folder->listed`. */
static bool list_since(struct imap *imap, struct arena *arena, const char *name, const char *cursor,
                       struct places *places)
{
    struct imap_folder *folder = imap->selection.folder;
    struct watermark mark = folder->seen;
    uint32_t first = imap_key_uid(cursor, mark.validity);
    if (!first || (mark.next && first > mark.next)) /* the server may have been restored */
        first = 1;
    struct arena scratch = {0};
    struct uids uids = {0};
    bool listed = first == mark.next || !imap->client.view.exists ||
                  uids_from(&imap->client, &scratch, name, first, &uids);
    if (listed) {
        ARRAY_EACH (uid, &uids)
            *ARRAY_PUSH(arena, places) = (struct place){name, imap_key(arena, mark.validity, *uid)};
        uint32_t past = uids.count ? uids.items[uids.count - 1] + 1 : first;
        folder->listed = (struct watermark){mark.validity, past > mark.next ? past : mark.next};
    }
    arena_free(&scratch);
    return listed;
}

bool imap_list(struct store *store, struct arena *arena, const char *name, const char **cursor,
               struct places *places)
{
    struct imap *imap = imap_of(store);
    if (!imap_connect(store))
        return false;
    struct imap_folder *folder = directory_folder(&imap->directory, name);
    /* STATUS spares the server from opening the folder, but may be stale for the selected one. */
    if (**cursor && folder != imap->selection.folder && imap_status(&imap->client, folder) &&
        is_unchanged(folder, *cursor)) {
        folder->listed = folder->seen;
        return true;
    }
    enum result opened = imap_reopen(imap, folder, ACCESS_READ);
    if (opened == RESULT_GONE) {
        folder->listed = (struct watermark){.next = 1};
        *cursor = "";
        return true;
    }
    if (opened != RESULT_DONE || !list_since(imap, arena, name, *cursor, places))
        return false;
    *cursor = imap_key(arena, folder->listed.validity, folder->listed.next);
    return true;
}

/* What came since the folder was listed shows in its UIDNEXT. From then on the server owes us an
 * EXISTS for each arrival, and every line is looked at for one. */
static bool has_unlisted_mail(struct imap *imap, const struct imap_folder *folder)
{
    const struct watermark now = folder->seen, then = folder->listed;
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
    while (!client->view.has_grown && monotonic_milliseconds() < deadline &&
           channel_listen(&client->channel, deadline - monotonic_milliseconds()))
        if (client_step(client, NULL) != ANSWER_DATA)
            return false;
    client_finish(client, client_continue(client, "DONE"));
    return true;
}

static void poll_folder(struct client *client, int64_t deadline)
{
    int64_t interval = health_allowance(&client->health) / 4;
    if (interval > POLL_MS)
        interval = POLL_MS;
    while (health_ok(&client->health) && !client->view.has_grown &&
           monotonic_milliseconds() < deadline) {
        int64_t left = deadline - monotonic_milliseconds();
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
    enum result opened = imap_reopen(imap, folder, ACCESS_READ);
    if (opened == RESULT_GONE)
        client_fail(client, TROUBLE_NAME, name, "there is no folder %s; check imap.watch", name);
    if (opened != RESULT_DONE)
        return false;
    client->view.has_grown = false;
    int64_t deadline = monotonic_milliseconds() + (int64_t)seconds * 1000;
    if (!has_unlisted_mail(imap, folder) &&
        !(client_can(client, CAN_IDLE) && idle(client, deadline)))
        poll_folder(client, deadline);
    return health_ok(&client->health);
}
