#include "store/imap/create.h"

#include <strings.h>

#include "store/imap/remarks.h"

struct status {
    struct grammar *grammar;
    struct watermark mark;
};

static bool take_status(void *context, struct response *response)
{
    struct status *status = context;
    if (response_is(response, "STATUS"))
        grammar_status(status->grammar, response, &status->mark.validity, &status->mark.next);
    return false;
}

bool imap_status(struct session *session, struct imap_folder *folder)
{
    if (!folder->quoted)
        return false;
    struct arena arena = {0};
    struct status status = {session->grammar};
    const char *text = arena_printf(&arena, "STATUS %s (UIDVALIDITY UIDNEXT)", folder->quoted);
    bool exists = session_run(session, &(struct command){text, .take = take_status,
                                                         .context = &status}) == ANSWER_OK;
    arena_free(&arena);
    folder->seen = status.mark;
    return exists;
}

static const struct imap_folder *namesake(const struct directory *directory,
                                          const struct imap_folder *folder)
{
    ARRAY_EACH (other, &directory->all)
        if (*other != folder && (*other)->is_listed &&
            strcasecmp((*other)->name, folder->name) == 0)
            return *other;
    return NULL;
}

static bool create(struct directory *directory, struct arena *arena, struct imap_folder *folder)
{
    struct session *session = directory->session;
    if (session_say(session, arena_printf(arena, "CREATE %s", folder->quoted)) == ANSWER_OK) {
        folder->seen = (struct watermark){.next = 1};
    } else if (remarks_blame_quota(session)) {
        return session_refused(session, "create", folder->name);
    } else {
        const char *reason = arena_copy(arena, session->reply);
        const struct imap_folder *other = namesake(directory, folder);
        if (other)
            return session_fail(session, TROUBLE_NAME, folder->name,
                                "cannot create %s (%s); write it as the server does: %s",
                                folder->name, reason, other->name);
        if (!imap_status(session, folder)) /* another client may just have made it */
            return session_fail(session, TROUBLE_NAME, folder->name,
                                "cannot create %s (%s); choose another name in the configuration",
                                folder->name, reason);
    }
    folder->is_listed = true;
    directory->is_fresh = false;
    /* Mail is as safe in a folder that some clients do not show, so a refusal is let pass. */
    return session_say(session, arena_printf(arena, "SUBSCRIBE %s", folder->quoted)) != ANSWER_LOST;
}

bool imap_provide(struct directory *directory, struct imap_folder *folder, bool afresh)
{
    if (!folder->quoted)
        return session_fail(directory->session, TROUBLE_NAME, folder->name,
                            "\"%.60s\" cannot name a folder; choose a shorter or plainer name",
                            folder->name);
    if (folder->is_listed &&
        ((folder->seen.next && !afresh) || imap_status(directory->session, folder)))
        return true;
    struct arena arena = {0};
    bool created = create(directory, &arena, folder);
    arena_free(&arena);
    return created;
}
