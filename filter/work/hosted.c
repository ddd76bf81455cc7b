#include "work/hosted.h"

#include "store/imap/imap.h"
#include "work/sweep.h"

void hosted_open(struct session *session, const struct imap_account *account)
{
    session_use_store(session, imap_open(account));
}

bool hosted_connect(struct session *session)
{
    return imap_connect(session->store);
}

void hosted_hang_up(struct session *session)
{
    imap_disconnect(session->store);
}

bool hosted_is_lost(struct session *session)
{
    return imap_trouble(session->store).lost;
}

enum setback hosted_setback(struct session *session)
{
    static const enum setback setbacks[] = {
        [TROUBLE_NONE] = SETBACK_NONE,           [TROUBLE_SECRET] = SETBACK_SETTING,
        [TROUBLE_LOGIN] = SETBACK_LOGIN,         [TROUBLE_CERTIFICATE] = SETBACK_UNSAFE,
        [TROUBLE_UNREACHABLE] = SETBACK_PASSING, [TROUBLE_THROTTLED] = SETBACK_PASSING,
        [TROUBLE_QUOTA] = SETBACK_FULL,          [TROUBLE_NAME] = SETBACK_SETTING,
        [TROUBLE_PROTOCOL] = SETBACK_PROTOCOL,   [TROUBLE_INTERRUPTED] = SETBACK_NONE,
    };
    return setbacks[imap_trouble(session->store).kind];
}

bool hosted_find_watched(struct session *session, struct arena *arena, struct names *found,
                         struct names *missing)
{
    struct names folders = sweep_folders(session, arena);
    if (folders.count == 0)
        return false;
    ARRAY_EACH (watched, &session->config->watched) {
        const char *name = sweep_find_folder(session, arena, &folders, *watched);
        names_add(arena, name ? found : missing, name ? name : *watched);
    }
    return true;
}

const struct inspection *hosted_inspect(struct session *session)
{
    struct arena *arena = session->arena;
    struct names found = {0}, missing = {0};
    if (!hosted_find_watched(session, arena, &found, &missing))
        return NULL;
    struct imap_abilities can = imap_abilities(session->store);
    if (!can.known)
        return NULL;
    struct inspection *inspection = arena_alloc(arena, sizeof *inspection);
    *inspection = (struct inspection){.move = can.move,
                                      .uidplus = can.uidplus,
                                      .idle = can.idle,
                                      .keywords = can.keywords,
                                      .gmail = can.gmail,
                                      .can_move = !session->store->cannot_move,
                                      .prefix = arena_copy(arena, can.prefix),
                                      .separator = can.separator,
                                      .missing = missing};
    return inspection;
}
