/* Importing is delivering, in batches. A batch's files are written under tmp/, synced together,
 * published and synced again before its commit, so the order of work is that of a delivery. */
#include "work/bulk.h"

#include <stdlib.h>
#include <string.h>

#include "base/complain.h"
#include "base/progress.h"
#include "work/delivery.h"
#include "work/holdings.h"
#include "work/retire.h"

/* Several failures in a row are the disk's fault, not the messages'. */
enum { MAX_FAILURES_IN_A_ROW = 5 };

struct import {
    struct session *session;
    struct summary *summary;
    bool learn;
    struct holdings holdings;
    int failures_in_a_row;

    struct batch batch;
    bool in_batch, pause_failed;
    struct arena batch_arena;
    ARRAY_OF(struct staged) staged;

    ARRAY_OF(uint64_t) stored; /* for each of the summary's `filed`, the copy's id or 0 */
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

static struct mailfile keep_file(struct arena *arena, const struct mailfile *file)
{
    return (struct mailfile){arena_string(arena, span_of(file->dir)),
                             arena_string(arena, span_of(file->name))};
}

static bool stage(struct arena *arena, struct import *import, struct spool *message,
                  struct plan *plan)
{
    struct session *session = import->session;
    struct mail mail = mail_split(buf_span(&message->head));
    struct parcel parcel = {message, plan, saved_flags(arena, &mail), mail_date(&mail, time(NULL))};
    struct staged staged;
    if (!delivery_put(arena, session, &parcel, &staged))
        return false;
    *ARRAY_PUSH(&import->batch_arena, &import->staged) =
        (struct staged){keep_file(&import->batch_arena, &staged.draft),
                        keep_file(&import->batch_arena, &staged.file)};
    names_add(session->arena, &import->summary->filed,
              plan ? arena_string(session->arena, span_of(plan->folder.name)) : "INBOX");
    *ARRAY_PUSH(session->arena, &import->stored) = plan ? plan->copy.id : 0;
    import->summary->folded += plan && plan->folded;
    return true;
}

/* `held` is the same message in the Maildir, or NULL. */
static bool import_notice(struct arena *arena, struct import *import, struct spool *message,
                          const struct notice *notice, const struct holding *held)
{
    struct session *session = import->session;
    struct plan plan = pipeline_judge(arena, session, notice, OCCASION_REVIEW);
    pipeline_apply_rules(arena, session, &plan, DEFAULT_FOLDER);
    struct mailfile file;
    if (!held && !(plan.recall.seen && delivery_find_own(arena, session, &plan, &file))) {
        if (!stage(arena, import, message, &plan))
            return false;
        plan_log(arena, session, &plan);
    } else {
        import->summary->skipped++;
        /* Only a file that an interrupted import left unrecorded is ours to account for. */
        if (plan.recall.seen || !held->file.name ||
            strcmp(mailfile_base(arena, held->file.name), plan_base(arena, &plan)) != 0)
            return true;
        plan_place(arena, session, &plan, &held->file);
    }
    plan.copy.finished = true;
    pipeline_record(arena, session, &plan, true);
    return true;
}

static bool import_message(struct arena *arena, struct import *import, struct spool *message)
{
    const struct notice *notice =
        pipeline_recognise(arena, import->session, message, time(NULL)).notice;
    import->summary->notices += notice != NULL;
    if (import->learn) {
        /* No copy is recorded: mail must never be folded in favour of one that is not there. */
        if (notice && !notice->is_removal)
            ledger_learn(import->session->ledger, notice);
        return true;
    }

    struct fingerprint fingerprint;
    if (!holdings_fingerprint(message, &fingerprint))
        return false;
    const struct holding *held = holdings_find(&import->holdings, &fingerprint);
    import->summary->skipped += held && !notice;
    bool ok = notice ? import_notice(arena, import, message, notice, held)
                     : held || stage(arena, import, message, NULL);
    if (ok && !held)
        holdings_add(&import->holdings, &fingerprint);
    return ok;
}

static bool publish_batch(struct import *import)
{
    struct maildir *maildir = &import->session->maildir;
    bool ok = maildir_sync(maildir) && ledger_ok(import->batch.ledger);
    ARRAY_EACH (staged, &import->staged) {
        if (ok)
            ok = maildir_publish(&import->batch_arena, maildir, staged);
        else
            maildir_withdraw(&import->batch_arena, maildir, &staged->draft);
    }
    arena_free(&import->batch_arena);
    import->staged.items = NULL;
    import->staged.count = 0;
    return maildir_sync(maildir) && ok;
}

static bool end_batch(struct import *import)
{
    import->in_batch = false;
    if (!publish_batch(import) || !batch_commit(&import->batch))
        return false;
    for (size_t retired = 1; retired && !import->learn;) {
        if (!batch_begin(&import->batch))
            return false;
        retired = retire_files(import->session);
        import->summary->folded += retired;
        if (!batch_commit(&import->batch))
            return false;
    }
    return true;
}

static bool take_message(struct arena *arena, struct import *import, struct spool *message,
                         const struct mbox *file, size_t number)
{
    if (!import->in_batch && !batch_begin(&import->batch))
        return false;
    import->in_batch = true;
    import->summary->read++;
    if (import_message(arena, import, message)) {
        import->failures_in_a_row = 0;
    } else {
        complain("%s: message %zu is not imported", file->name, number);
        import->summary->failed++;
        import->failures_in_a_row++;
    }
    if (batch_is_due(&import->batch) && !end_batch(import))
        return false;
    return ledger_ok(import->batch.ledger) && import->failures_in_a_row < MAX_FAILURES_IN_A_ROW;
}

/* The ledger's lock is not held while a slow pipe is awaited. */
static void pause_import(void *context)
{
    struct import *import = context;
    if (import->in_batch && !end_batch(import))
        import->pause_failed = true;
}

static bool import_file(struct import *import, struct mbox *file)
{
    bool ok = true;
    file->before_waiting = pause_import;
    file->context = import;
    for (size_t number = 1; ok && mbox_has_more(file) && !progress_interrupted(); number++) {
        struct arena arena = {0};
        struct spool message = spool_new(&arena);
        if (mbox_next(file, &message))
            ok = !import->pause_failed && take_message(&arena, import, &message, file, number);
        spool_close(&message);
        arena_free(&arena);
        progress_show("Importing", file->size ? file->consumed : number, file->size);
    }
    import->summary->failed += file->failed && !progress_interrupted();
    return ok && !import->pause_failed;
}

/* Later messages may have retired earlier ones, and the summary is to say where mail is now. */
static void account_for_retirements(const struct import *import)
{
    const struct session *session = import->session;
    struct arena arena = {0};
    for (size_t i = 0; i < import->stored.count; i++) {
        const struct copy *copy = ledger_copy(session->ledger, &arena, import->stored.items[i]);
        if (copy && copy->dir && session_is_folded_dir(session, copy->dir))
            import->summary->filed.items[i] = session->config->folded.name;
        arena_free(&arena);
    }
}

bool import_files(struct session *session, struct mbox *(*next_file)(void *), void *context,
                  bool learn, struct summary *summary)
{
    struct import import = {session, summary, learn, .batch = {session->ledger}};
    session->maildir.bulk = true;
    if (!learn)
        import.holdings = holdings_survey(session->arena, &session->maildir);
    bool ok = true;
    for (struct mbox *file; ok && !progress_interrupted() && (file = next_file(context));)
        ok = import_file(&import, file);
    ok = (!import.in_batch || end_batch(&import)) && ok;
    account_for_retirements(&import);
    return ok;
}
