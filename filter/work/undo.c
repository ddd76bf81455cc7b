/* Reversing a sweep from its journal, last move first. */
#include "work/sweep.h"

#include <string.h>

#include "base/progress.h"

static struct item *find_in(const struct sweep *sweep, const char *base, const char *dir)
{
    struct item *item = survey_find(sweep, base, dir);
    return item && strcmp(item->dir, dir) == 0 ? item : NULL;
}

static enum change_result move_back(struct arena *arena, struct sweep *sweep, struct item *item,
                                    const struct move *move)
{
    struct session *session = sweep->session;
    const char *folder = session_folder(session->arena, session, move->from.dir).name;
    struct mailfile file = item->file;
    if (sweep->options->on_step)
        sweep->options->on_step(&(struct sweep_step){"restore", "", "",
                                                     mailfile_path(arena, &session->maildir, &file),
                                                     folder, &(struct labels){0}},
                                sweep->options->context);
    enum change_result result = CHANGE_DONE;
    if (!sweep->options->rehearse)
        result = maildir_follow(arena, &session->maildir, &file)
                     ? maildir_revert(arena, &session->maildir, &file, &move->from,
                                      &move->change.add, move->date)
                     : CHANGE_GONE;
    if (result != CHANGE_DONE)
        return result;
    if (strcmp(item->dir, move->from.dir) != 0)
        names_add(session->arena, &sweep->summary->filed,
                  arena_string(session->arena, span_of(folder)));
    item->dir = move->from.dir;
    item->file = (struct mailfile){item->dir, arena_string(&sweep->arena, span_of(file.name))};
    return result;
}

static void undo_move(struct arena *arena, struct sweep *sweep, const struct move *move)
{
    const char *base = mailfile_base(arena, move->from.name);
    struct item *item = find_in(sweep, base, move->change.to_dir);
    enum change_result result = item ? move_back(arena, sweep, item, move) : CHANGE_GONE;
    /* It may be back already, if an earlier undo died before its commit. */
    bool is_back = result == CHANGE_DONE || (!item && find_in(sweep, base, move->from.dir));
    sweep->summary->moves += result == CHANGE_DONE;
    sweep->summary->failed += result == CHANGE_FAILED;
    sweep->summary->skipped += result == CHANGE_GONE && !is_back;
    if (is_back)
        mover_forget(arena, sweep->session, move);
    if (result != CHANGE_FAILED)
        journal_mark(sweep->session->ledger, move, is_back ? MOVE_UNDONE : MOVE_DROPPED);
}

static bool undo_moves(struct sweep *sweep, const struct moves *moves)
{
    struct arena arena = {0};
    for (size_t left = moves->count; left && !progress_interrupted();) {
        if (!batch_begin(&sweep->batch))
            return false;
        for (; left && !batch_is_due(&sweep->batch); left--) {
            progress_show("Undoing", moves->count - left, moves->count);
            undo_move(&arena, sweep, &moves->items[left - 1]);
            arena_free(&arena);
        }
        if (!batch_commit(&sweep->batch) || !maildir_sync(&sweep->session->maildir))
            return false;
    }
    return !progress_interrupted();
}

bool sweep_undo(struct session *session, const struct sweep_options *options,
                struct summary *summary)
{
    struct sweep sweep = {session, options, summary, .batch = {session->ledger}};
    /* The moves of a run that died are undone too, whether or not they were made. */
    struct moves planned = journal_moves(session->ledger, &sweep.arena, MOVE_PLANNED, summary->run);
    struct moves done = journal_moves(session->ledger, &sweep.arena, MOVE_DONE, summary->run);
    bool ok = survey_list(&sweep) && undo_moves(&sweep, &planned) && undo_moves(&sweep, &done);
    arena_free(&sweep.arena);
    return ok;
}
