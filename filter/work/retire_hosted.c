/* Retiring copies that Dovecot has stored. They are found by their X-GitBox-Copy header. */
#include "work/retire.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/complain.h"
#include "base/lock.h"
#include "base/patience.h"
#include "store/doveadm.h"

/* How long a copy that is not found may still be on its way into the mailbox. A delivery that the
 * host tries again later makes its retirement pending anew. */
enum { IN_FLIGHT_SECONDS = 600 };

enum step { STEP_DONE, STEP_NOT_FOUND, STEP_DROPPED, STEP_FAILED };

struct retirer {
    struct arena *arena;
    struct session *session;
    struct doveadm doveadm;
};

static bool add_labels(const struct retirer *retirer, const struct hosted *message,
                       const struct labels *labels)
{
    struct names flags = labels_imap_names(retirer->arena, labels);
    return doveadm_add_flags(&retirer->doveadm, message, &flags);
}

static bool is_in_sight(const struct config *config, const struct hosted *message)
{
    struct span mailbox = span_of(message->mailbox);
    bool folded = config->folded.name && span_is(mailbox, config->folded.host);
    span_take(&mailbox, config->prefix);
    return !folded && !folder_is_special(mailbox.data) && !names_has(&message->flags, "\\Deleted");
}

static enum step find(const struct retirer *retirer, const struct copy *copy, const char *mailbox,
                      struct hosted_list *in_sight)
{
    struct hosted_list all = {0};
    if (!doveadm_find(&retirer->doveadm, mailbox, copy_name(retirer->arena, copy->id), &all))
        return STEP_FAILED;
    ARRAY_EACH (message, &all)
        if (is_in_sight(retirer->session->config, message))
            *ARRAY_PUSH(retirer->arena, in_sight) = *message;
    return in_sight->count ? STEP_DONE : all.count ? STEP_DROPPED : STEP_NOT_FOUND;
}

static bool fold(const struct retirer *retirer, const struct copy *old,
                 const struct hosted *message, const struct hosted *cover)
{
    const struct folder *folded = &retirer->session->config->folded;
    struct labels labels = labels_from_imap(retirer->arena, &message->flags);
    struct labels bequest = retire_bequest(retirer->arena, &labels, old->standing);
    struct labels mark = {FLAG_SEEN};
    if (!folded->name)
        names_add(retirer->arena, &mark.keywords, "folded");
    return add_labels(retirer, cover, &bequest) && add_labels(retirer, message, &mark) &&
           (!folded->name || doveadm_move(&retirer->doveadm, message, folded->host));
}

static enum step retire_copy(const struct retirer *retirer, const struct copy *old)
{
    const struct copy *cover = ledger_copy(retirer->session->ledger, retirer->arena, old->cover);
    struct hosted_list covers = {0}, olds = {0};
    if (old->folded || !cover || cover->folded)
        return STEP_DROPPED;
    enum step step = find(retirer, cover, cover->folder, &covers);
    if (step != STEP_DONE)
        return step;
    /* Where the host's own rules filed both, the old copy is at home only beside the new one. */
    const char *home = *old->folder     ? old->folder
                       : *cover->folder ? "INBOX"
                                        : covers.items->mailbox;
    step = find(retirer, old, home, &olds);
    ARRAY_EACH (message, &olds)
        if (step == STEP_DONE && !fold(retirer, old, message, covers.items))
            step = STEP_FAILED;
    return step;
}

static void record(const struct retirer *retirer, uint64_t id, bool retired)
{
    struct ledger *ledger = retirer->session->ledger;
    const struct folder *folded = &retirer->session->config->folded;
    patience_renew();
    ledger_begin(ledger);
    struct copy *old = retired ? ledger_copy(ledger, retirer->arena, id) : NULL;
    if (old) {
        old->folded = old->standing;
        old->folder = folded->name ? folded->host : old->folder;
        old->dir = folded->name ? folded->dir : old->dir;
        ledger_update_copy(ledger, old);
    }
    ledger_remove_pending(ledger, id);
    ledger_commit(ledger);
}

static bool retire_pending(struct session *session, const struct pending *pending)
{
    struct arena arena = {0};
    const struct retirer retirer = {&arena, session, {&arena, &session->config->doveadm}};
    const struct copy *old = ledger_copy(session->ledger, &arena, pending->copy);
    enum step step = old ? retire_copy(&retirer, old) : STEP_DROPPED;
    bool in_flight = step == STEP_NOT_FOUND && time(NULL) - pending->since < IN_FLIGHT_SECONDS;
    if (step != STEP_FAILED && !in_flight)
        record(&retirer, pending->copy, step == STEP_DONE);
    arena_free(&arena);
    return step != STEP_FAILED;
}

bool retire_hosted(struct session *session)
{
    struct ledger *ledger = session->ledger;
    if (ledger_pending(ledger, session->arena, false).count == 0)
        return ledger_ok(ledger);
    /* Two at once could both move one message, and leave two in the folded folder. */
    const char *path = arena_printf(session->arena, "%s-retire", session->ledger_path);
    int lock = lock_file(path);
    if (lock < 0)
        return errno == EWOULDBLOCK || complain_errno("lock", path);
    struct pendings pendings = ledger_pending(ledger, session->arena, false);
    bool ok = ledger_sync(ledger);
    ARRAY_EACH (pending, &pendings)
        ok = ledger_ok(ledger) && retire_pending(session, pending) && ok;
    close(lock);
    return ok && ledger_ok(ledger);
}
