/* Reading from the mail the texts that the ledger lacks. */
#include "gitbox/work/session.h"

static void take_mail(const struct lookups *lookups, const struct lookup *lookup,
                      const struct found *found, struct spool *message)
{
    (void)found;
    const struct table *by_id = lookups->context;
    const struct copy *copy = lookup->owner;
    struct arena arena = {0};
    const struct notice *notice = notice_recognise(&arena, message, ~0U, time(NULL)).notice;
    struct copy *owner = table_get(by_id, copy->id);
    if (notice && notice->id == copy->id) {
        owner->paths = span_of(notice_text_paths(by_id->arena, notice));
        owner->public_text = notice_public_text(by_id->arena, notice, LEDGER_MAX_TEXT);
    }
    arena_free(&arena);
}

void texts_recover(struct session *session, struct copies *copies)
{
    struct table by_id = {.arena = session->arena};
    struct copies lacking = {0};
    ARRAY_EACH (copy, copies) {
        if (copy->paths.data || copy->verdict == VERDICT_DUPLICATE ||
            copy->verdict == VERDICT_REMOVED)
            continue;
        *ARRAY_PUSH(session->arena, &lacking) = *copy;
        table_set(&by_id, copy->id, copy);
    }
    struct lookups lookups = {.extent = EXTENT_WHOLE, .take = take_mail, .context = &by_id};
    if (lacking.count && session->store && session_connect(session))
        finder_read_copies(session, &lacking, &lookups);
}
