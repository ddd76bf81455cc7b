/* A sweep's moves: written to the journal, committed, and only then made, outside the lock. */
#include "work/sweep.h"

#include <string.h>

#include "base/patience.h"

static const char *keep(struct arena *arena, const char *string)
{
    return arena_string(arena, span_of(string));
}

static int64_t nanoseconds_now(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static void journal(struct sweep *sweep, struct item *item, const struct copy *copy,
                    const struct change *change)
{
    struct arena *arena = &sweep->batch_arena;
    struct ledger *ledger = sweep->session->ledger;
    if (!sweep->summary->run)
        sweep->summary->run = journal_last_run(ledger) + 1;
    struct move move = {
        .run = sweep->summary->run,
        .date = nanoseconds_now(),
        .copy = copy ? copy->id : 0,
        .from = {item->dir, item->file.name},
        .change = {change->to_dir, {change->add.flags}},
        .was_folded = copy ? copy->folded : CAUSE_NONE,
        .was_letters = copy ? copy->letters : 0,
    };
    ARRAY_EACH (keyword, &change->add.keywords)
        names_add(arena, &move.change.add.keywords, keep(arena, *keyword));
    journal_add(ledger, &move);
    *ARRAY_PUSH(arena, &sweep->planned) = (struct planned){move, item};
}

static void announce(struct arena *arena, struct sweep *sweep, const struct item *item,
                     const struct intent *intent, const struct change *change)
{
    struct session *session = sweep->session;
    struct summary *summary = sweep->summary;
    summary->moves++;
    summary->folded += strcmp(intent->action, "fold") == 0;
    if (strcmp(change->to_dir, item->dir) != 0)
        names_add(session->arena, &summary->filed, keep(session->arena, intent->folder.name));
    if (sweep->options->on_step)
        sweep->options->on_step(
            &(struct sweep_step){intent->action, intent->why, intent->thread,
                                 mailfile_path(arena, &session->maildir, &item->file),
                                 intent->folder.name, &change->add},
            sweep->options->context);
}

void mover_plan(struct arena *arena, struct sweep *sweep, struct item *item, struct copy *copy,
                const struct intent *intent)
{
    struct session *session = sweep->session;
    struct change change = intent->change;
    bool stays = strcmp(change.to_dir, item->dir) == 0;
    if (maildir_would_unsync(arena, &session->maildir, item->dir, change.to_dir)) {
        sweep->summary->unsynchronised = keep(session->arena, intent->folder.name);
        return;
    }
    if (change.add.flags || change.add.keywords.count) {
        struct labels present = maildir_labels(arena, &session->maildir, &item->file);
        change.add = labels_without(arena, &change.add, &present);
    }
    if (!stays || change.add.flags || change.add.keywords.count) {
        change.to_dir = stays ? item->dir : keep(&sweep->arena, change.to_dir);
        announce(arena, sweep, item, intent, &change);
        if (!sweep->options->rehearse)
            journal(sweep, item, copy, &change);
        item->dir = change.to_dir;
    }
    if (!copy)
        return;
    copy->folded = intent->folded;
    copy->folder = stays ? copy->folder : intent->folder.host;
    copy->dir = item->dir;
    copy->letters |= intent->change.add.flags;
    ledger_update_copy(session->ledger, copy);
}

void mover_forget(struct arena *arena, struct session *session, const struct move *move)
{
    struct copy *copy = move->copy ? ledger_copy(session->ledger, arena, move->copy) : NULL;
    if (!copy || !copy->dir || strcmp(copy->dir, move->change.to_dir) != 0)
        return;
    copy->folded = move->was_folded;
    copy->folder = session_folder(arena, session, move->from.dir).host;
    copy->dir = move->from.dir;
    copy->letters = move->was_letters;
    ledger_update_copy(session->ledger, copy);
}

static bool make_move(struct sweep *sweep, const struct planned *planned)
{
    struct arena arena = {0};
    struct maildir *maildir = &sweep->session->maildir;
    const struct move *move = &planned->move;
    struct mailfile file = planned->item ? planned->item->file : move->from;
    patience_renew();
    enum change_result result = maildir_change(&arena, maildir, &file, &move->change);
    if (result == CHANGE_GONE &&
        maildir_find(&arena, maildir, move->change.to_dir, mailfile_base(&arena, move->from.name),
                     0, SEARCH_AND_SCAN, &file))
        result = CHANGE_DONE; /* by a sweep that died, or by a delivery */
    if (planned->item && result == CHANGE_DONE)
        planned->item->file =
            (struct mailfile){move->change.to_dir, keep(&sweep->arena, file.name)};
    else if (planned->item)
        planned->item->dir = planned->item->file.dir;
    sweep->summary->failed += result == CHANGE_FAILED;
    arena_free(&arena);
    return result == CHANGE_DONE;
}

static bool make_planned_moves(struct sweep *sweep)
{
    struct ledger *ledger = sweep->session->ledger;
    if (sweep->planned.count == 0)
        return true;
    if (!ledger_sync(ledger))
        return false;
    ARRAY_EACH (planned, &sweep->planned)
        planned->made = make_move(sweep, planned);
    bool synced = maildir_sync(&sweep->session->maildir);

    batch_begin(&sweep->batch);
    ARRAY_EACH (planned, &sweep->planned) {
        journal_mark(ledger, &planned->move, planned->made ? MOVE_DONE : MOVE_DROPPED);
        if (!planned->made)
            mover_forget(&sweep->batch_arena, sweep->session, &planned->move);
    }
    arena_free(&sweep->batch_arena);
    sweep->planned.items = NULL;
    sweep->planned.count = 0;
    return batch_commit(&sweep->batch) && synced;
}

bool mover_end_batch(struct sweep *sweep)
{
    if (sweep->options->rehearse)
        return ledger_commit(sweep->batch.ledger);
    return batch_commit(&sweep->batch) && make_planned_moves(sweep);
}

bool mover_finish_earlier(struct sweep *sweep)
{
    struct moves left = journal_moves(sweep->session->ledger, &sweep->batch_arena, MOVE_PLANNED, 0);
    ARRAY_EACH (move, &left)
        *ARRAY_PUSH(&sweep->batch_arena, &sweep->planned) = (struct planned){*move};
    return make_planned_moves(sweep);
}
