#include "gitbox/work/receive.h"

#include "gitbox/base/complain.h"
#include "gitbox/mail/stamp.h"
#include "gitbox/work/mutes.h"
#include "intake.h"

/* It needs no more of the mailbox than this, and can do without. */
static void read_mutes_on_disk(struct session *session)
{
    if (!session->config->mute_folder || !session->maildir)
        return;
    session_use_maildir(session, session->maildir);
    mutes_read_folder(session);
    session_use_store(session, NULL);
}

/* The commit comes before the output, so that a slow host never holds the ledger's lock. */
static const char *record_for_host(struct session *session, const struct request *request)
{
    struct arena *arena = session->arena;
    session_open_ledger(session, LEDGER_WRITE);
    read_mutes_on_disk(session);
    struct policy policy = session_policy(session, NULL);
    struct finder finder = {session, arena, &policy.folding, TRUST_ALWAYS};
    struct plan plan;
    session_lock(session);
    planner_plan(&finder, arena, &policy, request, &plan);
    plan.copy.filing = plan_step(&plan)->after;
    plan.copy.filing.custody = PLACED_BY_HOST;
    planner_record(session, arena, &plan, true, RETIRER_LATER);
    if (!session_unlock(session) && plan.is_recordable)
        planner_plan(&finder, arena, &policy, request, &plan);
    session_log(session, headers_log_line(arena, &plan, plan_folder(arena, &plan).name));
    return headers_of_plan(arena, &plan);
}

static struct headers stored_headers(struct session *session, struct spool *message,
                                     const struct notice *notice)
{
    struct mail mail = mail_split(buf_span(&message->head));
    return headers_read(session->arena, session->config, &mail, notice->id);
}

/* The reader sees no log, so a notice that passes as ordinary mail says why. It is told by what
 * could be read of the configuration, without `trust`, where the error may lie. */
static const char *headers_of_unsorted(const struct session *session, struct spool *message)
{
    if (!session->broken)
        return "";
    struct config readable = *session->broken;
    readable.trust = session->config->trust;
    const struct session guess = {session->arena, &readable};
    return session_recognise(session->arena, &guess, message, time(NULL)).notice
               ? headers_of_errors(session->arena, &readable.errors)
               : "";
}

bool receive_for_host(struct session *session, struct spool *message, const struct notice *notice,
                      int fd)
{
    struct arrival arrival = arrival_of(session->arena, session, message, notice, 0);
    /* Stored mail that is filtered again may be about to lose its old file. */
    if (notice && stored_headers(session, message, notice).are_its_own)
        arrival.request.occasion = OCCASION_AFRESH;
    const char *headers =
        notice ? record_for_host(session, &arrival.request) : headers_of_unsorted(session, message);
    return stamp_write(fd, message, headers, STAMP_FOR_HOST) ||
           complain_errno("write", "the message to standard output");
}

bool receive_one(struct session *session, struct spool *message, const struct notice *notice)
{
    struct arena *arena = session->arena;
    struct store *store = session->store;
    if (!notice) {
        struct new_message parcel = {message, headers_of_unsorted(session, message), "INBOX",
                                     .stamp = ""};
        return store->ops->put(store, arena, &parcel) && store->ops->sync(store);
    }
    struct arrival arrival = arrival_of(arena, session, message, notice, 0);
    struct body_print body;
    struct summary summary = {arena};
    if (!fingerprint_body(message, &body))
        return false;
    arrival.request.body = &body;
    if (!session->ledger)
        session_open_ledger(session, LEDGER_WRITE);
    mutes_read_folder(session);
    intake(&(struct applier){session, &summary}, arena, &(struct arrivals){&arrival, 1});
    ARRAY_EACH (objection, &summary.objections)
        complain("%s", *objection);
    return arrival.state == ARRIVAL_STORED || arrival.state == ARRIVAL_THERE_ALREADY;
}

const struct foresight *receive_foresee(struct session *session, struct spool *message,
                                        const struct notice *notice)
{
    struct arena *arena = session->arena;
    struct foresight *foresight = arena_alloc(arena, sizeof *foresight);
    struct request request = arrival_of(arena, session, message, notice, 0).request;
    if (!stored_headers(session, message, notice).are_a_twins)
        request.occasion = OCCASION_AFRESH;
    mutes_read_folder(session);
    foresight->policy = session_policy(session, DEFAULT_FOLDER);
    struct finder finder = {session, arena, &foresight->policy.folding,
                            session->store ? TRUST_FOR_HOST : TRUST_ALWAYS};
    while (planner_plan(&finder, arena, &foresight->policy, &request, &foresight->plan) ==
           PLANNING_WAITS)
        finder_search(&finder);
    const struct question *unused;
    if (foresight->plan.recall.seen)
        foresight->cover = finder_cover(&finder, arena, foresight->plan.recall.seen, &unused).copy;
    return foresight;
}
