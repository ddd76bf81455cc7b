/* Dovecot, for one, hangs up on a message or a folder that it cannot read. So an operation that
 * ends in a BYE is tried again on a new connection, one folder at a time. Whatever it was at when
 * the server hangs up once more is named, and left out for a minute; or for twice as long as the
 * last time, up to an hour. */
#include <inttypes.h>

#include "gitbox/base/complain.h"
#include "gitbox/base/digest.h"
#include "internal.h"

enum { FIRST_MS = 60 * 1000, MAX_MS = 3600 * 1000, MAX_RECONNECTIONS = 30 };

static uint64_t key_of(const struct imap_folder *folder, uint32_t uid)
{
    return digest_add(uid, span_of(folder->name));
}

bool avoid_has(struct imap *imap, const struct imap_folder *folder, uint32_t uid)
{
    uint64_t until =
        imap->avoided.count ? table_get_number(&imap->avoided, key_of(folder, uid)) : 0;
    if (!until || until <= (uint64_t)health_clock())
        return false;
    const char *what =
        uid ? arena_printf(&imap->client.round, "UID %" PRIu32 " of %s", uid, folder->name)
            : folder->name;
    client_fail(&imap->client, TROUBLE_PROTOCOL, what,
                "the server hangs up on %s, so that is left out; tell its administrator", what);
    return true;
}

void avoid_blame(struct imap *imap, const struct imap_folder *folder, uint32_t uid)
{
    struct client *client = &imap->client;
    if (!imap->is_wary || !client->has_said_bye || imap->has_blamed ||
        client_replied(client, "UNAVAILABLE"))
        return;
    imap->has_blamed = true;
    uint64_t last = table_get_number(&imap->avoided, ~key_of(folder, uid));
    uint64_t span = !last ? FIRST_MS : 2 * last < MAX_MS ? 2 * last : MAX_MS;
    table_set_number(&imap->avoided, ~key_of(folder, uid), span);
    table_set_number(&imap->avoided, key_of(folder, uid), (uint64_t)health_clock() + span);
}

bool avoid_reconnect(struct imap *imap, int *tries)
{
    struct client *client = &imap->client;
    bool may_help = client->has_said_bye && client->health.trouble.kind == TROUBLE_UNREACHABLE &&
                    (!imap->is_wary || imap->has_blamed) && ++*tries <= MAX_RECONNECTIONS;
    imap->is_wary = may_help;
    imap->has_blamed = false;
    if (!may_help) {
        client->has_said_bye = false;
        return false;
    }
    imap->store.ops->disconnect(&imap->store);
    imap->is_wary = imap_connect(&imap->store);
    if (imap->is_wary)
        complain("%s: connected again", imap->account.host);
    return imap->is_wary;
}
