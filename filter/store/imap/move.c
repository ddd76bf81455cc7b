/* Taking messages out of their source: at once by MOVE, or by COPY and, once the copy has been
 * seen, UID EXPUNGE. Nothing else here can remove mail. */
#include "apply.h"
#include "gitbox/base/digest.h"

/* The undo_data of a move on Gmail into a folder whose label the message had already. Its reverse
 * must leave that label, and so is a copy. */
static const char had_label[] = "had label";

static bool keeps_source(const struct attempt *attempt)
{
    return attempt->change->since && strcmp(attempt->change->undo_data, had_label) == 0;
}

static struct uids uids_of(const struct pass *pass, const struct attempts *attempts)
{
    struct uids uids = {0};
    ARRAY_EACH (attempt, attempts)
        if (!keeps_source(*attempt))
            *ARRAY_PUSH(pass->arena, &uids) = (*attempt)->uid;
    uids_sort(&uids);
    return uids;
}

/* Fails those that are still in the selected folder. */
static void fail_remaining(const struct pass *pass, const struct attempts *attempts,
                           bool was_reported)
{
    struct client *client = &pass->imap->client;
    const char *name = pass->imap->selection.folder->name;
    struct uids asked = uids_of(pass, attempts), present;
    bool answered = uids_present(client, pass->arena, name, &asked, &present);
    ARRAY_EACH (attempt, attempts) {
        if (answered && !uids_has(&present, (*attempt)->uid))
            continue;
        attempt_close(pass, *attempt, RESULT_FAILED);
        if (answered && !was_reported)
            client_fail(client, TROUBLE_PROTOCOL, name,
                        "the server left mail in %s that it was told to move; check your rights "
                        "there",
                        name);
    }
}

static void check_departure(const struct pass *pass, struct imap_folder *source,
                            const struct attempts *attempts)
{
    (void)source;
    fail_remaining(pass, attempts, false);
}

static void fail_among(const struct pass *pass, const struct attempts *attempts,
                       const struct uids *uids)
{
    ARRAY_EACH (attempt, attempts)
        if (uids_has(uids, (*attempt)->uid))
            attempt_close(pass, *attempt, RESULT_FAILED);
}

/* A COPY that does not fit copies nothing. Its messages wait for passes of half the size. False if
 * it was of one message alone. */
static bool retry_with_fewer(const struct pass *pass, const struct attempts *attempts,
                             const struct uids *rest)
{
    struct room *room = pass->room;
    if (room->used == 1) {
        room->failures++;
        return false;
    }
    room->limit = room->used / 2;
    ARRAY_EACH (attempt, attempts)
        if (uids_has(rest, (*attempt)->uid))
            (*attempt)->phase = PHASE_WAITING;
    return true;
}

/* Like uids_run(), but only while the claim is ours. ANSWER_LOST has been reported. */
static enum answer send_claimed(const struct pass *pass, const char *verb, struct uids *rest,
                                const struct imap_folder *target)
{
    enum answer answer = ANSWER_OK;
    const char *copying =
        rest->count && !client_can(&pass->imap->client, CAN_MOVE)
            ? doubles_note(pass->arena, pass->imap->selection.folder, target, rest)
            : NULL;
    while (answer == ANSWER_OK && rest->count)
        answer = claim_confirm(pass->imap, copying)
                     ? uids_run_once(&pass->imap->client, verb, rest, target->quoted)
                     : ANSWER_LOST;
    return answer;
}

static void heed_gmail_labels(const struct pass *pass, const struct imap_folder *target,
                              const struct attempts *attempts)
{
    struct client *client = &pass->imap->client;
    struct uids labelled = {0}, copied = {0};
    uids_search(client, pass->arena, arena_printf(pass->arena, "X-GM-LABELS %s", target->quoted),
                &labelled);
    uids_sort(&labelled);
    ARRAY_EACH (attempt, attempts)
        if (keeps_source(*attempt))
            *ARRAY_PUSH(pass->arena, &copied) = (*attempt)->uid;
        else if (!(*attempt)->change->since && uids_has(&labelled, (*attempt)->uid))
            (*attempt)->change->undo_data = had_label;
    uids_sort(&copied);
    enum answer answer = send_claimed(pass, "COPY", &copied, target);
    if (answer == ANSWER_REFUSED)
        client_refused(client, "copy mail to", target->name);
    fail_among(pass, attempts, &copied);
}

static void transfer(const struct pass *pass, struct imap_folder *target,
                     const struct attempts *attempts)
{
    struct imap *imap = pass->imap;
    bool moves = client_can(&imap->client, CAN_MOVE);
    /* Before a source is expunged, nothing older may pass for its copy. */
    if (!imap_provide(&imap->directory, target, !moves)) {
        attempts_close(pass, attempts, RESULT_FAILED);
        return;
    }
    ARRAY_EACH (attempt, attempts) {
        (*attempt)->before = target->seen;
        (*attempt)->phase = PHASE_SENT;
    }
    if (client_can(&imap->client, CAN_GMAIL))
        heed_gmail_labels(pass, target, attempts);
    struct uids rest = uids_of(pass, attempts);
    const char *verb = moves ? "MOVE" : "COPY";
    enum answer answer = send_claimed(pass, verb, &rest, target);
    if (answer == ANSWER_REFUSED && client_replied(&imap->client, "TRYCREATE")) {
        if (!imap_provide(&imap->directory, target, true)) {
            attempts_close(pass, attempts, RESULT_FAILED);
            return;
        }
        answer = send_claimed(pass, verb, &rest, target);
    }
    if (answer == ANSWER_OK) {
        pass->room->failures = 0;
        return;
    }
    if (answer == ANSWER_REFUSED && !moves && client_is_over_quota(&imap->client) &&
        retry_with_fewer(pass, attempts, &rest))
        return;
    if (answer == ANSWER_REFUSED)
        client_refused(&imap->client, "move mail to", target->name);
    if (moves) /* a MOVE that fails may have moved some, unlike a COPY */
        fail_remaining(pass, attempts, true);
    else
        fail_among(pass, attempts, &rest);
}

void move_send(const struct pass *pass, struct imap_folder *folder, const struct attempts *attempts)
{
    struct imap *imap = pass->imap;
    bool moves = client_can(&imap->client, CAN_MOVE);
    if (!moves && !imap_keeps(imap, "\\Deleted")) {
        client_fail(&imap->client, TROUBLE_PROTOCOL, folder->name,
                    "mail cannot be taken out of %s; check your rights there", folder->name);
        attempts_close(pass, attempts, RESULT_FAILED);
        return;
    }
    attempts_advance(pass, attempts, PHASE_CHECKED, SIDE_TARGET, transfer);
    if (moves)
        attempts_advance(pass, attempts, PHASE_SENT, SIDE_SOURCE, check_departure);
}

/* COPY passes over a message that another client has just taken away. */
void move_explain(const struct pass *pass, struct imap_folder *folder,
                  const struct attempts *attempts)
{
    struct imap_messages messages = attempts_identify(pass, folder, attempts, SIDE_SOURCE);
    ARRAY_EACH (message, &messages) {
        struct attempt *attempt = message->owner;
        const char *name = attempt->target->name;
        if (message->result == RESULT_DONE)
            client_fail(
                &pass->imap->client, TROUBLE_PROTOCOL, name,
                "a copy did not show in %s, so the original stays; the next sweep looks again",
                name);
        attempt_close(pass, attempt, message->result == RESULT_GONE ? RESULT_GONE : RESULT_FAILED);
    }
}

/* The source must be like the copy, and must not itself stand as the copy of another. */
static bool may_remove(const struct pass *pass, const struct attempt *attempt,
                       const struct identity *source)
{
    bool is_alike =
        source->id ? source->id == attempt->identity.id : source->print == attempt->identity.print;
    return is_alike &&
           pass_reserve(pass, attempt->source, digest_of(span_of(attempt->change->from.key)));
}

static void expunge(const struct pass *pass, struct imap_folder *folder,
                    const struct attempts *attempts)
{
    struct client *client = &pass->imap->client;
    struct uids all = uids_of(pass, attempts), unmarked = all, left = all;
    bool refused = uids_run(client, "STORE", &unmarked, "+FLAGS.SILENT (\\Deleted)") != ANSWER_OK ||
                   uids_run(client, "EXPUNGE", &left, "") != ANSWER_OK;
    if (refused)
        client_refused(client, "remove mail that has been copied from", folder->name);
    fail_remaining(pass, attempts, refused);

    /* Our mark must not pass to the copy that a later try makes. */
    struct uids remaining = {0};
    ARRAY_EACH (attempt, attempts)
        if ((*attempt)->phase == PHASE_CLOSED && !uids_has(&unmarked, (*attempt)->uid))
            *ARRAY_PUSH(pass->arena, &remaining) = (*attempt)->uid;
    uids_sort(&remaining);
    uids_run(client, "STORE", &remaining, "-FLAGS.SILENT (\\Deleted)");
}

void move_remove(const struct pass *pass, struct imap_folder *folder,
                 const struct attempts *attempts)
{
    struct imap_messages messages = attempts_identify(pass, folder, attempts, SIDE_SOURCE);
    struct attempts doubled = {0};
    ARRAY_EACH (message, &messages) {
        struct attempt *attempt = message->owner;
        attempt->uid = message->uid;
        attempt->phase = PHASE_ARRIVED;
        if (message->result == RESULT_FAILED)
            attempt_close(pass, attempt, RESULT_FAILED);
        else if (message->result == RESULT_DONE && may_remove(pass, attempt, &message->identity))
            *ARRAY_PUSH(pass->arena, &doubled) = attempt;
    }
    if (doubled.count)
        expunge(pass, folder, &doubled);
}
