#include "gitbox/work/import.h"

#include "gitbox/base/complain.h"
#include "gitbox/base/progress.h"
#include "gitbox/work/mutes.h"
#include "holdings.h"
#include "refile.h"

/* A batch is read and parsed whole, before the ledger's lock is taken. */
enum { BATCH_MESSAGES = 1000, BATCH_BYTES = 2 << 20 };

/* Where an arrival has come from. */
struct source_note {
    const char *file;
    size_t number;
    uint64_t receipt; /* of the holdings; or 0 */
};

struct import {
    struct session *session;
    struct summary *summary;
    enum import_mode mode;
    struct holdings holdings;
    struct table stored; /* the copies that this run has stored */

    struct arena batch;
    struct arrivals arrivals;
    ARRAY_OF(struct source_note) sources;
    uint64_t bytes;
};

/* No copy is recorded: mail must never be folded in favour of one that is not there. */
static bool learn_batch(struct import *import)
{
    struct session *session = import->session;
    session_lock(session);
    ARRAY_EACH (arrival, &import->arrivals) {
        const struct notice *notice = arrival->request.notice;
        if (!notice || notice->is_removal)
            continue;
        ledger_learn(session->ledger, notice);
        session_share_lock(session);
    }
    return session_unlock(session);
}

/* The summary is to say where this run's mail is now, and later mail may retire it. */
static void note_retirement(const struct step *step, void *context)
{
    struct import *import = context;
    import->summary->folded += step->action == ACTION_FOLD;
    bool is_ours = table_get(&import->stored, step->id);
    import->summary->folded -= is_ours && step->action == ACTION_UNFOLD;
    ARRAY_EACH (arrival, &import->arrivals)
        is_ours = is_ours || arrival->id == step->id;
    if (is_ours && change_moves(&step->change)) {
        summary_file(import->summary, step->change.from.folder, -1);
        summary_file(import->summary, step->change.to, 1);
    }
}

static void count(struct import *import, const struct arrival *arrival,
                  const struct source_note *source)
{
    struct summary *summary = import->summary;
    summary->skipped += arrival->state == ARRIVAL_THERE_ALREADY;
    if (arrival->parcel.is_stored) {
        summary_file(summary, arrival->parcel.place.folder, 1);
        summary->folded += arrival->is_folded;
        if (arrival->id && import->mode != IMPORT_COLLAPSE) /* which reports no folders */
            table_set(&import->stored, arrival->id, import);
    } else if (source->receipt) {
        holdings_withdraw(&import->holdings, source->receipt);
    }
    if (arrival->state == ARRIVAL_FAILED) {
        complain("%s: message %zu is not imported", source->file, source->number);
        summary->failed++;
    }
}

static void note_trouble(struct summary *summary, const struct summary *of_changes)
{
    summary->failed += of_changes->failed;
    ARRAY_EACH (objection, &of_changes->objections)
        names_add_once(summary->arena, &summary->objections,
                       arena_copy(summary->arena, *objection));
}

static bool store_batch(struct import *import)
{
    struct summary retired = {&import->batch};
    struct applier applier = {import->session, &retired, .on_step = note_retirement, import};
    bool ok = intake(&applier, &import->batch, &import->arrivals);
    for (size_t i = 0; i < import->arrivals.count; i++)
        count(import, &import->arrivals.items[i], &import->sources.items[i]);
    note_trouble(import->summary, &retired);
    return ok;
}

/* Once, at the end, so that no thread is moved twice. */
static bool refile(struct import *import)
{
    struct summary refiled = {import->summary->arena};
    struct applier applier = {import->session, &refiled, .on_step = note_retirement, import};
    bool ok = !import->session->config->refile || refile_threads(&applier);
    note_trouble(import->summary, &refiled);
    return ok;
}

static bool end_batch(struct import *import)
{
    bool ok = import->mode == IMPORT_LEARN ? learn_batch(import) : store_batch(import);
    ARRAY_EACH (arrival, &import->arrivals)
        spool_close(arrival->message);
    arena_free(&import->batch);
    import->arrivals = (struct arrivals){0};
    import->sources.items = NULL;
    import->sources.count = 0;
    import->bytes = 0;
    return ok;
}

/* Mail that had been thrown away is stored as ordinary mail, where it stays thrown away. The ledger
 * never hears of it, so it is no cover, and supersedes nothing. */
static const char *folder_for(struct import *import, const struct origin *origin)
{
    if (!saved_marks_discard(&origin->marks))
        return arena_copy(&import->batch, origin->folder);
    if (import->mode == IMPORT_COLLAPSE)
        return IMPORT_LEFT_OUT;
    return origin->marks.role == ROLE_JUNK ? import->holdings.junk : import->holdings.trash;
}

/* Nothing may be missing from the two files of a collapse, and ordinary mail is never compared. */
static uint64_t hold(struct import *import, struct arrival *arrival)
{
    bool collapses = import->mode == IMPORT_COLLAPSE;
    if (collapses && !arrival->request.notice)
        return 0;
    uint64_t receipt = holdings_take(&import->holdings, &import->batch, arrival);
    if (collapses && arrival->state == ARRIVAL_THERE_ALREADY) {
        import->summary->skipped++;
        arrival->state = ARRIVAL_WAITING;
        arrival->request.notice = NULL;
        arrival->parcel.folder = IMPORT_LEFT_OUT;
    }
    return receipt;
}

static void add_to_batch(struct import *import, struct spool *message, const struct origin *origin)
{
    struct arena *arena = &import->batch;
    time_t now = time(NULL);
    bool is_discarded = saved_marks_discard(&origin->marks);
    const struct notice *notice =
        is_discarded ? NULL : session_recognise(arena, import->session, message, now).notice;
    struct arrival arrival = {message, {notice}};
    struct source_note source = {origin->file, origin->number};
    if (import->mode != IMPORT_LEARN) {
        struct mail mail = mail_split(buf_span(&message->head));
        arrival = arrival_of(arena, import->session, message, notice, origin->marks.flags);
        arrival.date = mail_date(&mail, now);
        arrival.is_discarded = is_discarded;
        arrival.parcel.folder = folder_for(import, origin);
        if (is_discarded && import->mode == IMPORT_COLLAPSE && !saved_marks_read(&mail).role)
            arrival.request.found.labels.flags |= FLAG_TRASHED; /* an mbox has no trash */
        source.receipt = hold(import, &arrival);
    }
    *ARRAY_PUSH(arena, &import->arrivals) = arrival;
    *ARRAY_PUSH(arena, &import->sources) = source;
    import->bytes += message->size;
    import->summary->read++;
    import->summary->notices += notice != NULL;
    import->summary->discarded += is_discarded;
}

static bool read_all(struct import *import, struct sources *sources)
{
    const char *label = import->mode == IMPORT_STORE ? "Importing" : "Judging";
    for (struct origin origin;;) {
        struct spool *message = arena_alloc(&import->batch, sizeof *message);
        *message = spool_new(&import->batch);
        if (!sources_next(sources, label, message, &origin))
            return true;
        add_to_batch(import, message, &origin);
        if ((import->arrivals.count >= BATCH_MESSAGES || import->bytes >= BATCH_BYTES) &&
            !end_batch(import))
            return false;
    }
}

static bool run(struct session *session, struct sources *sources, enum import_mode mode,
                struct summary *summary)
{
    struct arena arena = {0};
    struct import import = {session, summary, mode, .stored = {&arena}};
    bool learns = mode == IMPORT_LEARN;
    bool ok = session_start_bulk(session) && (learns || session_claim_mailbox(session));
    if (ok && !learns) {
        import.holdings = holdings_survey(session, &arena);
        mutes_read_folder(session);
    }
    ok = ok && read_all(&import, sources);
    ok = end_batch(&import) && ok && (learns || refile(&import));
    summary->failed += sources->failed;
    arena_free(&arena);
    return ok;
}

bool import_mail(struct session *session, struct sources *sources, enum import_mode mode,
                 struct summary *summary)
{
    struct store *real = session->store;
    if (mode == IMPORT_REHEARSE)
        session->store = dryrun_open(real);
    bool ok = run(session, sources, mode, summary);
    if (mode == IMPORT_REHEARSE)
        session_use_store(session, real);
    return ok;
}
