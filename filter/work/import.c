/* Importing is delivering, in batches. */
#include "index.h"

#include "gitbox/base/complain.h"
#include "gitbox/base/progress.h"

/* A batch is read and parsed whole, before the ledger's lock is taken. */
enum { BATCH_MESSAGES = 1000, BATCH_BYTES = 2 << 20 };

struct import {
    struct job job;
    struct summary *summary; /* the job's own is only for its changes to stored mail */
    enum import_mode mode;
    struct index index;
    struct table stored; /* the copies that this run has stored */

    struct arena batch;
    struct messages messages; /* each has its `struct origin` as its owner */
    uint64_t bytes;
};

/* The summary is to say where this run's mail is now, and later mail may retire it. */
static void note_step(const struct step *step, void *context)
{
    struct import *import = context;
    struct summary *summary = import->summary;
    bool is_ours = table_get(&import->stored, step->id);
    summary->folded += step->action == ACTION_FOLD;
    summary->folded -= is_ours && step->action == ACTION_UNFOLD;
    if (is_ours && change_moves(&step->change)) {
        summary_count(summary, &summary->filed, step->change.from.folder, -1);
        summary_count(summary, &summary->filed, step->change.to, 1);
    }
}

static void count(struct import *import, const struct message *message)
{
    struct summary *summary = import->summary;
    const struct origin *origin = message->owner;
    summary->skipped += message->state == MESSAGE_THERE_ALREADY;
    summary->notices -= message->doubt.cause != DOUBT_NONE;
    summary->doubted += message->doubt.cause != DOUBT_NONE;
    if (message->stored.is_stored) {
        summary_count(summary, &summary->filed, message->stored.place.folder, 1);
        summary->folded += message->is_folded;
        if (message->is_recorded && import->mode != IMPORT_COLLAPSE) /* which reports no folders */
            table_set(&import->stored, message->notice->id, import);
    } else if (origin->digest) {
        index_remove(&import->index, origin->digest);
    }
    if (message->state == MESSAGE_FAILED) {
        complain("%s: message %zu is not imported", origin->file, origin->number);
        summary->failed++;
    }
}

/* What was there already, and is new to the ledger, may outdate other mail. */
static bool reconcile_found(struct import *import)
{
    struct dues dues = {0};
    ARRAY_EACH (message, &import->messages)
        if (message->occasion == OCCASION_FOUND && message->is_recorded &&
            import->job.policy.config->has_keep)
            *ARRAY_PUSH(&import->batch, &dues) =
                (struct due){.copy = message->notice->id, .reach = REACH_COVER};
    return reconcile(&import->job, &dues);
}

static bool end_batch(struct import *import)
{
    bool ok = admit(&import->job, &import->batch, &import->messages);
    ARRAY_EACH (message, &import->messages) {
        count(import, message);
        spool_close(message->stored.spool);
    }
    if (ok && import->mode != IMPORT_LEARN)
        ok = reconcile_found(import) && due_reconcile_copies(&import->job, TAKER_DELIVERY);
    arena_free(&import->batch);
    import->messages = (struct messages){0};
    import->bytes = 0;
    return ok;
}

/* Mail that had been thrown away is stored as ordinary mail, where it stays thrown away. */
static const char *folder_for(struct import *import, const struct origin *origin)
{
    if (!saved_marks_discard(&origin->marks))
        return session_folder(&import->batch, import->job.session,
                              arena_copy(&import->batch, origin->folder));
    if (import->mode == IMPORT_COLLAPSE)
        return IMPORT_LEFT_OUT;
    return origin->marks.role == ROLE_JUNK ? import->index.junk : import->index.trash;
}

/* Nothing may be missing from the two files of a collapse, and ordinary mail is never compared. */
static uint64_t add_to_index(struct import *import, struct message *message)
{
    bool collapses = import->mode == IMPORT_COLLAPSE;
    if (collapses && !message->notice)
        return 0;
    uint64_t digest = index_add(&import->index, &import->batch, message);
    if (collapses && message->state == MESSAGE_THERE_ALREADY) {
        import->summary->skipped++;
        message->state = MESSAGE_WAITING;
        message->notice = NULL;
        message->found.place.folder = IMPORT_LEFT_OUT;
    }
    return digest;
}

static void prepare_to_store(struct import *import, struct message *message, struct origin *origin)
{
    const struct policy *policy = &import->job.policy;
    struct mail mail = mail_split(buf_span(&message->stored.spool->head));
    struct found *found = &message->found;
    message->stored.arrival =
        message->notice ? message->notice->date : mail_date(&mail, policy->now);
    found->place.folder = folder_for(import, origin);
    found->labels.flags = origin->marks.flags;
    if (message->is_discarded && import->mode == IMPORT_COLLAPSE && !saved_marks_read(&mail).role)
        found->labels.flags |= FLAG_TRASHED; /* an mbox has no trash */
    /* Folded mail is read whether or not anybody has read it, and may now be shown. */
    if (message->notice && config_is_folded(&import->batch, policy->config, found->place.folder))
        found->labels.flags &= ~FLAG_SEEN;
    origin->digest = add_to_index(import, message);
}

static void add_to_batch(struct import *import, struct spool *spool, struct origin *origin)
{
    struct message *message = ARRAY_PUSH(&import->batch, &import->messages);
    *message = job_read(&import->job, &import->batch, spool, NULL);
    message->owner = origin;
    message->is_discarded = saved_marks_discard(&origin->marks);
    message->notice = message->is_discarded ? NULL : message->notice;
    import->bytes += spool->size;
    import->summary->read++;
    import->summary->notices += message->notice != NULL;
    import->summary->discarded += message->is_discarded;
    if (import->mode == IMPORT_LEARN)
        message->occasion = OCCASION_LEARN;
    else
        prepare_to_store(import, message, origin);
}

static bool read_all(struct import *import, struct sources *sources)
{
    const char *label = import->mode == IMPORT_STORE ? "Importing" : "Judging";
    for (;;) {
        struct spool *spool = arena_alloc(&import->batch, sizeof *spool);
        struct origin *origin = arena_alloc(&import->batch, sizeof *origin);
        *spool = spool_new(&import->batch);
        if (!sources_next(sources, label, spool, origin))
            return end_batch(import);
        add_to_batch(import, spool, origin);
        if ((import->messages.count >= BATCH_MESSAGES || import->bytes >= BATCH_BYTES) &&
            !end_batch(import))
            return false;
    }
}

/* Threads are refiled once, at the end, so that none is moved twice. By then another Maildir may
 * have brought mail for the folders that mark threads. */
static bool store_all(struct import *import, struct sources *sources)
{
    struct session *session = import->job.session;
    if (!session_note_mailbox(session))
        return false;
    import->index = index_make(&import->job);
    marking_read(session);
    marking_note_changes(session);
    if (!read_all(import, sources))
        return false;
    marking_read(session);
    marking_note_changes(session);
    return !session->config->refile || due_reconcile_threads(&import->job, TAKER_DELIVERY);
}

bool import_mail(struct session *session, struct sources *sources, enum import_mode mode,
                 struct summary *summary)
{
    struct store *real = session->store;
    if (mode == IMPORT_DRY_RUN)
        session->store = dryrun_open(real);
    struct summary changes = {.arena = summary->arena};
    struct import import = {.summary = summary, .mode = mode, .stored.arena = &import.job.arena};
    job_begin(&import.job, session, &changes, DEFAULT_FOLDER);
    import.job.is_archive = true;
    import.job.taker = TAKER_DELIVERY;
    import.job.policy.refiles = session->config->refile && mode != IMPORT_LEARN;
    import.job.on_step = note_step;
    import.job.context = &import;
    bool ok = mode == IMPORT_LEARN ? read_all(&import, sources) : store_all(&import, sources);
    summary->failed += sources->failed + changes.failed;
    summary->objections = changes.objections;
    job_end(&import.job);
    if (mode == IMPORT_DRY_RUN)
        session_use_store(session, real);
    return ok || progress_interrupted();
}
