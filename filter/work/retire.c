#include "work/retire.h"

#include <string.h>

/* A retirement that keeps failing is left to a sweep, rather than slow every delivery. */
enum { GIVE_UP_SECONDS = 24 * 3600 };

struct labels retire_bequest(struct arena *arena, const struct labels *labels, enum cause standing)
{
    /* Words that have been read need no second reading; an edit does. */
    uint64_t flags = FLAG_FLAGGED | FLAG_ANSWERED | (standing == CAUSE_OUTRANKED ? FLAG_SEEN : 0);
    struct labels withheld = {~flags};
    names_add(arena, &withheld.keywords, "folded");
    return labels_without(arena, labels, &withheld);
}

struct change retire_change(struct arena *arena, const struct config *config, const char *dir)
{
    struct change change = {config->folded.name ? config->folded.dir : dir, {FLAG_SEEN}};
    if (!config->folded.name && config->keywords)
        names_add(arena, &change.add.keywords, "folded");
    return change;
}

/* A message that the reader has moved, or marked as deleted, is not found. */
static bool find(struct arena *arena, const struct session *session, const struct copy *copy,
                 struct mailfile *file)
{
    return *copy->base &&
           maildir_find(arena, &session->maildir, copy->dir, copy->base, copy->letters,
                        SEARCH_AND_SCAN, file) &&
           !(mailfile_letters(file->name) & FLAG_TRASHED);
}

static enum change_result bequeath(struct arena *arena, struct session *session,
                                   const struct copy *old, const struct mailfile *old_file)
{
    struct copy *cover = ledger_copy(session->ledger, arena, old->cover);
    struct mailfile file;
    if (!cover || cover->folded || !find(arena, session, cover, &file))
        return CHANGE_GONE;
    struct labels labels = maildir_labels(arena, &session->maildir, old_file);
    struct change change = {file.dir, retire_bequest(arena, &labels, old->standing)};
    if (!change.add.flags && !change.add.keywords.count)
        return CHANGE_DONE;
    enum change_result result = maildir_change(arena, &session->maildir, &file, &change);
    cover->letters |= mailfile_letters(file.name);
    ledger_update_copy(session->ledger, cover);
    return result;
}

static enum change_result retire_file(struct arena *arena, struct session *session,
                                      struct copy *old)
{
    struct change change = retire_change(arena, session->config, old->dir);
    struct mailfile file;
    enum change_result result = CHANGE_GONE;
    if (find(arena, session, old, &file)) {
        result = bequeath(arena, session, old, &file);
        if (result == CHANGE_DONE)
            result = maildir_change(arena, &session->maildir, &file, &change);
    } else if (session->config->folded.name &&
               maildir_find(arena, &session->maildir, change.to_dir, old->base, old->letters,
                            SEARCH_BY_NAME, &file)) {
        result = CHANGE_DONE; /* by a run that died before its commit */
    }
    if (result != CHANGE_DONE)
        return result;
    old->folded = old->standing;
    old->folder = session->config->folded.name ? session->config->folded.host : old->folder;
    old->dir = file.dir;
    old->letters = mailfile_letters(file.name);
    ledger_update_copy(session->ledger, old);
    return result;
}

size_t retire_files(struct session *session)
{
    struct ledger *ledger = session->ledger;
    struct arena list = {0}, arena = {0};
    struct pendings pendings = ledger_pending(ledger, &list, true);
    size_t retired = 0;
    if (pendings.count && !ledger_sync(ledger))
        pendings.count = 0;
    ARRAY_EACH (pending, &pendings) {
        struct copy *old = ledger_copy(ledger, &arena, pending->copy);
        enum change_result result =
            old && !old->folded ? retire_file(&arena, session, old) : CHANGE_GONE;
        retired += result == CHANGE_DONE;
        if (result != CHANGE_FAILED || time(NULL) - pending->since > GIVE_UP_SECONDS)
            ledger_remove_pending(ledger, pending->copy);
        arena_free(&arena);
    }
    maildir_sync(&session->maildir);
    arena_free(&list);
    return retired;
}
