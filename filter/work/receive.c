/* One message from a host. */
#include "job.h"

#include "gitbox/base/complain.h"
#include "gitbox/base/file.h"
#include "gitbox/mail/stamp.h"

/* The reader sees no log, so a notice that passes as ordinary mail says why. It is told by what
 * could be read of the configuration, without `trust`, where the error may lie. */
static const char *headers_of_unsorted(const struct session *session, struct spool *spool)
{
    if (!session->broken)
        return "";
    struct config readable = *session->broken;
    readable.trust = session->config->trust;
    const struct session guess = {.arena = session->arena, .config = &readable};
    return session_recognise(session->arena, &guess, spool, time(NULL)).notice
               ? headers_of_errors(session->arena, &readable.errors)
               : "";
}

static struct message read_message(struct job *job, struct spool *spool)
{
    struct session *session = job->session;
    session->host_waits = true;
    if (session->broken)
        return (struct message){.stored = {.spool = spool,
                                           .headers = headers_of_unsorted(session, spool),
                                           .folder = "INBOX",
                                           .stamp = ""}};
    return job_read(job, session->arena, spool, NULL);
}

/* The commit comes before the output, so that a slow host never holds the ledger's lock. */
static void admit_for_host(struct job *job, struct message *message)
{
    struct session *session = job->session;
    session_open_ledger(session, LEDGER_WRITE);
    if (session->maildir && file_exists(session->maildir))
        session_use_store(session,
                          maildir_open(session->maildir, session->config->spelling.layout));
    if (session->store)
        marking_read(session);
    job->for_host = true;
    job->taker = TAKER_RETIRE;
    /* Stored mail that is filtered again may be about to lose its old file. */
    if (message->headers.are_its_own)
        message->occasion = OCCASION_AFRESH;
    const struct message fresh = *message;
    const struct messages messages = {.items = message, .count = 1};
    /* What could not be committed must not be acted on. */
    if (!admit(job, session->arena, &messages) && message->is_recorded) {
        *message = fresh;
        admit(job, session->arena, &messages);
    }
    if (message->log_line)
        session_log(session, message->log_line);
}

bool receive_for_host(struct session *session, struct spool *spool, int fd)
{
    struct summary summary = {.arena = session->arena};
    struct job job;
    job_begin(&job, session, &summary, NULL);
    struct message message = read_message(&job, spool);
    if (message.notice)
        admit_for_host(&job, &message);
    job_end(&job);
    return stamp_write(fd, spool, message.stored.headers, STAMP_FOR_HOST) ||
           complain_errno("write", "the message to standard output");
}

static bool deliver_notice(struct job *job, struct message *message)
{
    struct session *session = job->session;
    if (!fingerprint_body(message->stored.spool, &message->body))
        return false;
    if (!session->ledger)
        session_open_ledger(session, LEDGER_WRITE);
    marking_read(session);
    marking_note_changes(session);
    job->taker = TAKER_DELIVERY;
    job->policy.refiles = session->config->refile;
    bool ok = admit(job, session->arena, &(struct messages){.items = message, .count = 1}) &&
              due_reconcile_copies(job, TAKER_DELIVERY);
    if (ok && job->policy.refiles)
        due_reconcile_threads(job, TAKER_DELIVERY);
    admit_finish(job, message);
    ARRAY_EACH (objection, &job->summary->objections)
        complain("%s", *objection);
    return message->state == MESSAGE_STORED || message->state == MESSAGE_THERE_ALREADY;
}

bool receive_for_store(struct session *session, struct spool *spool, bool notices_only)
{
    struct store *store = session->store;
    struct summary summary = {.arena = session->arena};
    struct job job;
    job_begin(&job, session, &summary, DEFAULT_FOLDER);
    job.notices_only = notices_only;
    struct message message = read_message(&job, spool);
    bool ok = message.notice
                  ? deliver_notice(&job, &message)
                  : !notices_only && store->ops->put(store, session->arena, &message.stored) &&
                        store->ops->sync(store);
    job_end(&job);
    return ok;
}
