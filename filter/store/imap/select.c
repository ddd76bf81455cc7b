/* Which folder is selected. Reading uses EXAMINE, which leaves even \Recent alone. A folder is only
 * ever left by selecting another, since CLOSE would expunge it. */
#include "internal.h"

enum { STALE_MS = 5000 }; /* after so long without a command, ask what has changed */

struct running {
    struct imap *imap;
    const struct query *query;
};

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
    bool is_no_folder = client_says_no_folder(client);
    char reason[sizeof client->reply];
    memcpy(reason, client->reply, sizeof reason);
    if ((folder->is_listed && !directory_refresh(&imap->directory)) || !health_ok(&client->health))
        return RESULT_FAILED;
    if (!folder->is_listed && imap->directory.is_complete)
        return RESULT_GONE;
    if (folder->is_listed && is_no_folder && !folder_is_inbox(folder->name)) {
        imap_warn(imap, folder->name, "the server lists %s, but cannot open it (%s)", folder->name,
                  reason);
        return RESULT_GONE;
    }
    memcpy(client->reply, reason, sizeof reason);
    client_refused(client, "open", folder->name);
    return RESULT_FAILED;
}

/* Takes the reply to a SELECT or EXAMINE. */
static bool await_opening(struct imap *imap, struct imap_folder *folder, enum access access)
{
    struct client *client = &imap->client;
    struct selection *selection = &imap->selection;
    const struct reader reader = {.name = "OK", .take = take_permanent_flags, .context = selection};
    if (selection->folder) /* a status that was taken while it was open may be stale */
        selection->folder->status = (struct folder_status){0};
    arena_free(&selection->arena);
    *selection = (struct selection){.access = access, .keeps_all = true};
    client->view = (struct view){.exists = UINT32_MAX};
    if (client_await(client, &reader) != ANSWER_OK) {
        avoid_blame(imap, folder, 0);
        return false;
    }
    if (client->view.validity && !client->is_out_of_order) {
        selection->folder = folder;
        client->view.has_grown = false;
        selection->mark =
            (struct watermark){.validity = client->view.validity, .next = client->view.next};
        folder->seen = selection->mark;
    }
    return true;
}

enum result imap_reopen(struct imap *imap, struct imap_folder *folder, enum access access)
{
    struct client *client = &imap->client;
    struct selection *selection = &imap->selection;
    if (!folder->quoted)
        return RESULT_GONE;
    if (avoid_has(imap, folder, 0))
        return RESULT_FAILED;
    client_send(client, "%s %s", access == ACCESS_WRITE ? "SELECT" : "EXAMINE", folder->quoted);
    if (!await_opening(imap, folder, access))
        return refused(imap, folder);
    if (!client->view.validity) {
        client_fail(client, TROUBLE_PROTOCOL, folder->name,
                    "the server gives %s no UIDVALIDITY; tell its administrator", folder->name);
        return RESULT_FAILED;
    }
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
    if (health_clock() - client->last_answer > STALE_MS)
        client_ask(client, NULL, "NOOP");
    return health_ok(&client->health) ? RESULT_DONE : RESULT_FAILED;
}

/* Once replies are out of order, there is no telling which folder a response is about. */
static void take_if_in_order(void *context, struct response *response)
{
    const struct running *running = context;
    const struct reader *reader = &running->query->reader;
    if (running->imap->selection.folder && !running->imap->client.is_out_of_order)
        reader->take(reader->context, response);
}

static void await_query(struct imap *imap, struct query *query)
{
    struct client *client = &imap->client;
    const struct reader reader = {.name = query->reader.name,
                                  .take = take_if_in_order,
                                  .context = &(struct running){.imap = imap, .query = query}};
    await_opening(imap, query->folder, ACCESS_READ);
    bool is_ok =
        client_await(client, &reader) == ANSWER_OK && !client_replied(client, "MESSAGELIMIT");
    if (client->is_out_of_order)
        imap->selection.folder = NULL;
    query->is_answered = is_ok && imap->selection.folder;
    query->validity = client->view.validity;
    query->has_mail = client->view.exists > 0;
    imap->reorders |= client->is_out_of_order;
}

void imap_query(struct imap *imap, struct queries *queries, size_t window)
{
    struct client *client = &imap->client;
    window = imap->is_wary ? 0 : window;
    for (size_t sent = 0, done = 0; done < queries->count && health_ok(&client->health);) {
        for (size_t size = 0; sent < queries->count && size <= (imap->reorders ? 0 : window);
             sent++) {
            struct query *query = &queries->items[sent];
            query->is_sent = !avoid_has(imap, query->folder, 0);
            if (!query->is_sent)
                continue;
            client_send(client, "EXAMINE %s", query->folder->quoted);
            client_send(client, "%s", query->command);
            size += strlen(query->folder->quoted) + strlen(query->command);
        }
        for (; done < sent; done++)
            if (queries->items[done].is_sent)
                await_query(imap, &queries->items[done]);
    }
}

bool imap_keeps(const struct imap *imap, const char *label)
{
    const struct selection *selection = &imap->selection;
    return selection->keeps_all || names_has(&selection->permanent, label) ||
           (*label != '\\' && names_has(&selection->permanent, "\\*"));
}
