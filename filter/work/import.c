#include "work/import.h"

#include <stdlib.h>

#include "base/complain.h"
#include "base/progress.h"
#include "work/holdings.h"

/* A batch is read and parsed whole, before the ledger's lock is taken. */
enum { BATCH_MESSAGES = 1000, BATCH_BYTES = 2 << 20 };

/* Where an arrival has come from. */
struct source_note {
    const char *file;
    size_t number;
    struct holding *holding;
};

struct import {
    struct session *session;
    struct summary *summary;
    bool learn;
    struct holdings holdings;
    struct table stored; /* the copies that this run has stored */

    struct arena batch;
    struct arrivals arrivals;
    ARRAY_OF(struct source_note) sources;
    uint64_t bytes;
};

/* What mutt, Dovecot and Thunderbird note in an mbox of the reader's flags. */
static uint64_t saved_flags(struct arena *arena, const struct mail *mail)
{
    static const struct {
        uint64_t flag;
        const char *field, *letter;
        unsigned long mozilla_bit;
    } marks[] = {
        {FLAG_SEEN, "Status", "R", 1},
        {FLAG_ANSWERED, "X-Status", "A", 2},
        {FLAG_FLAGGED, "X-Status", "F", 4},
    };
    enum { MAX_STATUS = 4 }; /* longer is something else, such as "Status: REJECTED" */
    unsigned long mozilla =
        strtoul(arena_string(arena, span_head(mail_field(mail, "X-Mozilla-Status"), 4)), NULL, 16);
    uint64_t flags = 0;
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        struct span status = mail_field(mail, marks[i].field);
        if ((mozilla & marks[i].mozilla_bit) ||
            (status.len <= MAX_STATUS && span_find(status, marks[i].letter)))
            flags |= marks[i].flag;
    }
    return flags;
}

/* No copy is recorded: mail must never be folded in favour of one that is not there. */
static bool learn_batch(struct import *import)
{
    struct session *session = import->session;
    session_lock(session);
    ARRAY_EACH (arrival, &import->arrivals) {
        const struct notice *notice = arrival->request.notice;
        if (!notice || notice->is_removal)
            continue;
        struct thread_key key = config_resolve(&import->batch, session->config, &notice->key);
        ledger_learn(session->ledger, &key, notice);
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
        if (arrival->id)
            table_set(&import->stored, arrival->id, import);
    } else if (source->holding) {
        holding_withdraw(source->holding);
    }
    if (arrival->state == ARRIVAL_FAILED) {
        complain("%s: message %zu is not imported", source->file, source->number);
        summary->failed++;
    }
}

static bool store_batch(struct import *import)
{
    struct summary *summary = import->summary, retired = {&import->batch};
    struct applier applier = {import->session, &retired, .on_step = note_retirement, import};
    bool ok = intake(&applier, &import->batch, &import->arrivals);
    for (size_t i = 0; i < import->arrivals.count; i++)
        count(import, &import->arrivals.items[i], &import->sources.items[i]);
    summary->failed += retired.failed;
    ARRAY_EACH (objection, &retired.objections)
        names_add_once(summary->arena, &summary->objections,
                       arena_copy(summary->arena, *objection));
    return ok;
}

static bool end_batch(struct import *import)
{
    bool ok = import->learn ? learn_batch(import) : store_batch(import);
    ARRAY_EACH (arrival, &import->arrivals)
        spool_close(arrival->message);
    arena_free(&import->batch);
    import->arrivals = (struct arrivals){0};
    import->sources.items = NULL;
    import->sources.count = 0;
    import->bytes = 0;
    return ok;
}

static void add_to_batch(struct import *import, struct spool *message, struct source_note source)
{
    struct arena *arena = &import->batch;
    time_t now = time(NULL);
    const struct notice *notice = session_recognise(arena, import->session, message, now).notice;
    struct mail mail = mail_split(buf_span(&message->head));
    struct arrival arrival = {message, {notice}};
    if (!import->learn) {
        arrival = arrival_of(arena, import->session, message, notice, saved_flags(arena, &mail));
        arrival.date = mail_date(&mail, now);
        source.holding = holdings_take(&import->holdings, arena, &arrival);
    }
    *ARRAY_PUSH(arena, &import->arrivals) = arrival;
    *ARRAY_PUSH(arena, &import->sources) = source;
    import->bytes += message->size;
    import->summary->read++;
    import->summary->notices += notice != NULL;
}

static bool import_file(struct import *import, struct mbox *file)
{
    bool ok = true;
    for (size_t number = 1; ok && mbox_has_more(file) && !progress_interrupted(); number++) {
        struct spool *message = arena_alloc(&import->batch, sizeof *message);
        *message = spool_new(&import->batch);
        if (mbox_next(file, message))
            add_to_batch(import, message, (struct source_note){file->name, number});
        else
            spool_close(message);
        if (import->arrivals.count >= BATCH_MESSAGES || import->bytes >= BATCH_BYTES)
            ok = end_batch(import);
        progress_show("Importing", file->size ? file->consumed : number, file->size);
    }
    import->summary->failed += file->failed && !progress_interrupted();
    return ok;
}

bool import_files(struct session *session, struct mbox *(*next_file)(void *), void *context,
                  bool learn, struct summary *summary)
{
    struct arena arena = {0};
    struct import import = {session, summary, learn, .stored = {&arena}};
    bool ok = session_start_bulk(session) && (learn || session_claim_mailbox(session));
    if (ok && !learn)
        import.holdings = holdings_survey(session, &arena);
    for (struct mbox *file; ok && !progress_interrupted() && (file = next_file(context));)
        ok = import_file(&import, file);
    ok = end_batch(&import) && ok;
    arena_free(&arena);
    return ok;
}
