/* Which folder is selected. Reading uses EXAMINE, which leaves even \Recent alone. A folder is only
 * ever left by selecting another, since CLOSE would expunge it. */
#include "gitbox/base/timeout.h"
#include "internal.h"

enum { STALE_MS = 5000 }; /* after so long without a command, ask what has changed */

static void take_permanent_flags(void *context, struct response *response)
{
    struct selection *selection = context;
    struct span flags;
    if (!response_code(response->rest, "PERMANENTFLAGS", &flags) || !span_take(&flags, "("))
        return;
    struct arena *arena = &selection->arena;
    arena_free(arena);
    flags = span_head(span_take_until(&flags, ')'), IMAP_MAX_PARSED_LINE);
    selection->permanent = names_split(arena, arena_string(arena, flags), ' ');
    selection->keeps_all = false;
}

static enum result refused(struct imap *imap, struct imap_folder *folder)
{
    struct client *client = &imap->client;
    char reason[sizeof client->reply];
    memcpy(reason, client->reply, sizeof reason);
    if ((folder->is_listed && !directory_refresh(&imap->directory)) || !health_ok(&client->health))
        return RESULT_FAILED;
    if (!folder->is_listed && imap->directory.is_complete)
        return RESULT_GONE;
    memcpy(client->reply, reason, sizeof reason);
    client_refused(client, "open", folder->name);
    return RESULT_FAILED;
}

enum result imap_reopen(struct imap *imap, struct imap_folder *folder, enum access access)
{
    struct client *client = &imap->client;
    struct selection *selection = &imap->selection;
    if (!folder->quoted)
        return RESULT_GONE;
    arena_free(&selection->arena);
    *selection = (struct selection){.access = access, .keeps_all = true};
    client->view = (struct view){0};
    if (client_ask(client, &(struct reader){"OK", take_permanent_flags, selection}, "%s %s",
                   access == ACCESS_WRITE ? "SELECT" : "EXAMINE", folder->quoted) != ANSWER_OK)
        return refused(imap, folder);
    if (!client->view.validity) {
        client_fail(client, TROUBLE_PROTOCOL, folder->name,
                    "the server gives %s no UIDVALIDITY; tell its administrator", folder->name);
        return RESULT_FAILED;
    }
    selection->folder = folder;
    client->view.has_grown = false;
    folder->seen = selection->mark = (struct watermark){client->view.validity, client->view.next};
    if (access == ACCESS_WRITE && client_replied(client, "READ-ONLY")) {
        selection->access = ACCESS_READ;
        client_fail(client, TROUBLE_PROTOCOL, folder->name,
                    "%s is read-only; check your rights there", folder->name);
        return RESULT_FAILED;
    }
    return RESULT_DONE;
}

enum result imap_select(struct imap *imap, struct imap_folder *folder, enum access access)
{
    struct client *client = &imap->client;
    if (imap->selection.folder != folder || imap->selection.access < access)
        return imap_reopen(imap, folder, access);
    if (monotonic_milliseconds() - client->last_answer > STALE_MS)
        client_ask(client, NULL, "NOOP");
    return health_ok(&client->health) ? RESULT_DONE : RESULT_FAILED;
}

bool imap_keeps(const struct imap *imap, const char *label)
{
    const struct selection *selection = &imap->selection;
    return selection->keeps_all || names_has(&selection->permanent, label) ||
           (*label != '\\' && names_has(&selection->permanent, "\\*"));
}
