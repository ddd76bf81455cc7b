/* Reading from the mail the texts that the ledger lacks. */
#include "gitbox/work/session.h"

enum { MAX_RECOVERED_TEXT = 1 << 20 };

struct recovery {
    struct arena *arena;
    struct copies lacking;
    ARRAY_OF(struct copy *) owners; /* one for each */
};

static void take_mail(const struct lookups *lookups, const struct lookup *lookup,
                      const struct found *found, struct spool *message)
{
    (void)found;
    struct recovery *recovery = lookups->context;
    const struct copy *copy = lookup->owner;
    struct arena arena = {0};
    const struct notice *notice = notice_recognise(&arena, message, ~0U, time(NULL)).notice;
    struct copy *owner = recovery->owners.items[copy - recovery->lacking.items];
    if (notice && notice->id == copy->id) {
        owner->paths = span_of(notice_text_paths(recovery->arena, notice));
        owner->public_text = notice_public_text(recovery->arena, notice, MAX_RECOVERED_TEXT);
    }
    arena_free(&arena);
}

void texts_recover(struct session *session, struct copies *copies)
{
    struct recovery recovery = {.arena = session->arena};
    ARRAY_EACH (copy, copies) {
        if (copy->paths.data || copy->verdict == VERDICT_DUPLICATE ||
            copy->verdict == VERDICT_REMOVED)
            continue;
        *ARRAY_PUSH(session->arena, &recovery.lacking) = *copy;
        *ARRAY_PUSH(session->arena, &recovery.owners) = copy;
    }
    struct lookups lookups = {.extent = EXTENT_WHOLE, .take = take_mail, .context = &recovery};
    if (recovery.lacking.count && session->store && session_connect(session))
        finder_read_copies(session, &recovery.lacking, &lookups);
}
