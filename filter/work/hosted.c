#include "gitbox/work/hosted.h"

#include "gitbox/store/imap.h"
#include "gitbox/work/sweep.h"

void hosted_open(struct session *session, const struct imap_account *account)
{
    session_use_store(session, imap_open(account));
}

bool hosted_connect(struct session *session)
{
    return session->store->ops->connect(session->store);
}

void hosted_hang_up(struct session *session)
{
    session->store->ops->disconnect(session->store);
}

bool hosted_is_lost(struct session *session)
{
    return session->store->ops->trouble(session->store).lost;
}

enum trouble_kind hosted_trouble(struct session *session)
{
    return session->store->ops->trouble(session->store).kind;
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
    struct names found = {0}, missing = {0};
    if (!hosted_find_watched(session, session->arena, &found, &missing))
        return NULL;
    struct inspection *inspection = session->store->ops->inspect(session->store, session->arena);
    if (inspection)
        inspection->missing = missing;
    return inspection;
}
