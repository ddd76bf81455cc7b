/* The claim is an empty folder called GitBox-claim-BEAT-HOLDER, or GitBox-claim-BEAT while it is
 * free. Every change renames it to the next beat, so of two that rename what they have read, one
 * fails. It is created free and with beat 0, under the same name by everybody; one that is created
 * too late is outranked by any that has been taken. No folder is ever deleted.
 *
 * The name goes on with `swept`. While mail is moved by COPY, it ends in a note of that, which
 * begins with "_". */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "gitbox/base/complain.h"
#include "gitbox/base/progress.h"
#include "internal.h"

#define BRIDGE_PARENT "Folders/" /* Proton's Bridge allows folders nowhere else */

enum { RENEW_MS = 60000 };

/* Moves all from the first `sign` on into zeroed room. False if it does not fit. */
static bool take_suffix(struct span *text, const char *sign, char *into, size_t size)
{
    const char *start = span_find(*text, sign);
    size_t length = start ? text->len - (size_t)(start - text->data) : 0;
    text->len -= length;
    if (length < size)
        memcpy(into, text->data + text->len, length);
    return length < size;
}

bool claim_note(struct claim *latest, const char *name)
{
    struct span rest = span_of(name);
    struct claim claim = {.state = CLAIM_FREE};
    span_take(&rest, BRIDGE_PARENT);
    if (!span_take(&rest, CLAIM_PREFIX) || !response_take_number(&rest, &claim.beat) ||
        span_count(rest, '/'))
        return false;
    if (!take_suffix(&rest, "_", claim.copying, sizeof claim.copying) ||
        !take_suffix(&rest, "=", claim.swept, sizeof claim.swept))
        return false;
    if (span_take(&rest, "-"))
        claim.state = CLAIM_HELD;
    if (rest.len >= sizeof claim.holder || (claim.state == CLAIM_HELD) != (rest.len > 0))
        return false;
    memcpy(claim.holder, rest.data, rest.len);
    if (latest->state == CLAIM_NONE || claim.beat > latest->beat ||
        (claim.beat == latest->beat && strcmp(claim.holder, latest->holder) > 0))
        *latest = claim;
    return true;
}

/* In bytes that mean the same to every server, whatever its separator and its view of case. */
static struct claim our_claim(const struct imap *imap, uint32_t beat)
{
    struct claim claim = {.state = CLAIM_OURS, .beat = beat};
    const char *name = imap->store.claimant ? imap->store.claimant : "";
    for (size_t i = 0; name[i] && i + 1 < sizeof claim.holder; i++)
        claim.holder[i] = (char)(isascii(name[i]) && isalnum((unsigned char)name[i])
                                     ? tolower((unsigned char)name[i])
                                     : '-');
    return claim;
}

static struct claim listed_claim(const struct imap *imap)
{
    struct claim claim = imap->directory.claim;
    if (claim.state == CLAIM_HELD && strcmp(claim.holder, our_claim(imap, 0).holder) == 0)
        claim.state = CLAIM_OURS;
    return claim;
}

static bool is_listed(const struct imap *imap, const struct claim *claim)
{
    const struct claim *listed = &imap->directory.claim;
    return listed->state != CLAIM_NONE && listed->beat == claim->beat &&
           strcmp(listed->holder, claim->holder) == 0;
}

static const char *quoted_name(struct imap *imap, struct arena *arena, const char *prefix,
                               const struct claim *claim)
{
    bool is_bridge = directory_folder(&imap->directory, "Folders")->is_parent_only &&
                     directory_folder(&imap->directory, "Labels")->is_parent_only;
    const char *name = arena_printf(
        arena, "%s%s%" PRIu32 "%s%s%s%s", is_bridge ? BRIDGE_PARENT : "", prefix, claim->beat,
        *claim->holder ? "-" : "", claim->holder, claim->swept, claim->copying);
    return directory_quote(&imap->directory, arena, name);
}

/* The outcome of a command that should have turned `from` into `to`. */
static enum claim_result outcome(struct imap *imap, enum answer answer, const struct claim *from,
                                 const struct claim *to)
{
    struct client *client = &imap->client;
    char reason[sizeof client->reply];
    bool may_retry = client_may_retry(client);
    memcpy(reason, client->reply, sizeof reason);
    if (!directory_refresh_claim(&imap->directory))
        return CLAIM_FAILED;
    if (is_listed(imap, to))
        return CLAIM_TAKEN;
    bool is_unchanged = from->state == CLAIM_NONE ? imap->directory.claim.state == CLAIM_NONE
                                                  : is_listed(imap, from);
    if (!is_unchanged)
        return CLAIM_MISSED;
    if (answer == ANSWER_REFUSED && may_retry) {
        client_fail(client, TROUBLE_UNREACHABLE, CLAIM_PREFIX,
                    "the server would not change the folder that says which computer files mail "
                    "(%s); try again later",
                    reason);
        return CLAIM_FAILED;
    }
    imap_warn(imap, CLAIM_PREFIX,
              "the server keeps no folder to say which computer files mail (%s); run sweep and "
              "watch on one only",
              reason);
    return CLAIM_REFUSED;
}

/* Mail that the reader has put there keeps the folder, under a name that lasts and is shown. */
static enum claim_result replace(struct imap *imap, const struct claim *from, struct claim *to)
{
    memcpy(to->swept, *imap->store.swept ? imap->store.swept : from->swept, sizeof to->swept);
    struct client *client = &imap->client;
    struct arena arena = {0};
    struct folder_status status;
    const char *old = quoted_name(imap, &arena, CLAIM_PREFIX, from),
               *new = quoted_name(imap, &arena, CLAIM_PREFIX, to);
    imap_status(client, old, &status);
    const char *name = status.has_mail ? quoted_name(imap, &arena, "GitBox-found-", to) : new;
    enum answer answer = client_ask(client, NULL, "RENAME %s %s", old, name);
    /* The name may be too long, and the marks are its least needed part. */
    if (answer == ANSWER_REFUSED && *to->swept && !status.has_mail && !client_may_retry(client)) {
        *to->swept = '\0';
        answer = client_ask(client, NULL, "RENAME %s %s", old,
                            quoted_name(imap, &arena, CLAIM_PREFIX, to));
    }
    if (answer == ANSWER_OK && status.has_mail) {
        client_ask(client, NULL, "SUBSCRIBE %s", name);
        answer = client_ask(client, NULL, "CREATE %s", new);
        imap->directory.is_fresh = false;
    }
    arena_free(&arena);
    return outcome(imap, answer, from, to);
}

static enum claim_result create(struct imap *imap, const struct claim *first)
{
    struct arena arena = {0};
    const char *name = quoted_name(imap, &arena, CLAIM_PREFIX, first);
    enum answer answer = client_ask(&imap->client, NULL, "CREATE %s", name);
    enum claim_result result = outcome(imap, answer, &(struct claim){0}, first);
    if (answer == ANSWER_OK) /* some servers subscribe by themselves */
        client_ask(&imap->client, NULL, "UNSUBSCRIBE %s", name);
    arena_free(&arena);
    return result;
}

bool imap_read_claim(struct store *store, struct claim *claim)
{
    struct imap *imap = imap_of(store);
    if (!imap_connect(store) || !(imap->directory.is_fresh || directory_refresh(&imap->directory)))
        return false;
    *claim = listed_claim(imap);
    return true;
}

static enum claim_result renew(struct imap *imap, const struct claim *from, const char *copying)
{
    struct claim to = our_claim(imap, from->beat + 1);
    INSIST(*to.holder);
    (void)snprintf(to.copying, sizeof to.copying, "%s", copying);
    int64_t start = health_clock();
    enum claim_result result = replace(imap, from, &to);
    imap->claim_time = result == CLAIM_TAKEN ? start : 0;
    return result;
}

enum claim_result imap_take_claim(struct store *store, const struct claim *seen)
{
    struct imap *imap = imap_of(store);
    const struct claim from =
        seen->state == CLAIM_NONE ? (struct claim){.state = CLAIM_FREE} : *seen;
    if (!imap_connect(store))
        return CLAIM_FAILED;
    if (seen->state != CLAIM_OURS) /* the last holder has come further */
        *store->swept = '\0';
    enum claim_result result = seen->state == CLAIM_NONE ? create(imap, &from) : CLAIM_TAKEN;
    if (result == CLAIM_TAKEN)
        result = renew(imap, &from, from.copying);
    if (result != CLAIM_TAKEN || !*from.copying)
        return result;
    doubles_remove(imap, from.copying);
    if (claim_confirm(imap, ""))
        return CLAIM_TAKEN;
    return health_ok(&imap->client.health) ? CLAIM_MISSED : CLAIM_FAILED;
}

bool imap_release_claim(struct store *store)
{
    struct imap *imap = imap_of(store);
    if (progress_interrupted()) { /* which may have cut a command short */
        store->ops->disconnect(store);
        imap->client.health.is_leaving = true;
    }
    if (!imap_connect(store) || !directory_refresh_claim(&imap->directory))
        return false;
    struct claim from = listed_claim(imap), to = {.state = CLAIM_FREE, .beat = from.beat + 1};
    memcpy(to.copying, from.copying, sizeof to.copying);
    if (from.state == CLAIM_OURS && replace(imap, &from, &to) == CLAIM_FAILED)
        return false;
    return listed_claim(imap).state != CLAIM_OURS;
}

void claim_keep(struct imap *imap)
{
    const struct claim claim = listed_claim(imap);
    if (claim.state == CLAIM_OURS && health_clock() - imap->claim_time >= RENEW_MS)
        renew(imap, &claim, claim.copying);
}

bool claim_confirm(struct imap *imap, const char *copying)
{
    if (!imap->store.claimant)
        return true;
    if (!directory_refresh_claim(&imap->directory))
        return false;
    const struct claim claim = listed_claim(imap);
    copying = copying ? copying : claim.copying;
    bool is_current = imap->claim_time && health_clock() - imap->claim_time < RENEW_MS &&
                      strcmp(copying, claim.copying) == 0;
    enum claim_result result = claim.state != CLAIM_OURS ? CLAIM_MISSED
                               : is_current              ? CLAIM_TAKEN
                                                         : renew(imap, &claim, copying);
    /* If only its new name is refused, it is still ours. */
    if (result != CLAIM_MISSED)
        return result != CLAIM_FAILED;
    return client_fail(
        &imap->client, TROUBLE_UNREACHABLE, CLAIM_PREFIX,
        "this computer is no longer the one that files mail, so the rest stays where it is");
}
