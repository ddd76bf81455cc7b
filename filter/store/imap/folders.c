/* The server's folders: naming, listing and making them. */
#include <strings.h>

#include "gitbox/base/digest.h"
#include "gitbox/base/text.h"
#include "internal.h"

#define STATUS_ITEMS "(MESSAGES UIDVALIDITY UIDNEXT)"

enum { STATUS_LIFE_MS = 30000, STATUSES_AT_ONCE = 200 };

static const char *server_name(const struct directory *directory, struct arena *arena,
                               const char *name)
{
    return folder_host(arena, &directory->spelling, folder_utf7(arena, name));
}

static const char *our_name(const struct directory *directory, struct arena *arena,
                            const char *on_server)
{
    const char *levels = folder_of_host(arena, &directory->spelling, on_server);
    char *name = text_line(arena, span_of(folder_of_utf7(arena, levels)));
    const struct span inbox = span_of("INBOX");
    if (span_is_nocase((struct span){.data = name, .len = strcspn(name, "/")}, inbox.data))
        memcpy(name, inbox.data, inbox.len);
    return name;
}

static struct imap_folder *known(const struct directory *directory, struct span name)
{
    return table_get(&directory->by_name, digest_add(0, name));
}

static struct imap_folder *enter(struct directory *directory, const char *name)
{
    struct imap_folder *folder = known(directory, span_of(name));
    if (folder)
        return folder;
    folder = arena_alloc(&directory->arena, sizeof *folder);
    folder->name = arena_copy(&directory->arena, name);
    table_set(&directory->by_name, digest_add(0, span_of(name)), folder);
    return *ARRAY_PUSH(&directory->arena, &directory->all) = folder;
}

static void spell(struct directory *directory, struct imap_folder *folder, struct arena *scratch,
                  const char *on_server)
{
    struct buf quoted = {.arena = scratch};
    if (*on_server && strlen(on_server) <= IMAP_MAX_NAME &&
        imap_quote(&quoted, span_of(on_server)) &&
        !(folder->quoted && span_is(buf_span(&quoted), folder->quoted)))
        folder->quoted = arena_string(&directory->arena, buf_span(&quoted));
}

const char *directory_quote(const struct directory *directory, struct arena *arena,
                            const char *name)
{
    struct buf quoted = {.arena = arena};
    imap_quote(&quoted, span_of(server_name(directory, arena, name)));
    return buf_string(&quoted);
}

struct imap_folder *directory_folder(struct directory *directory, const char *name)
{
    struct imap_folder *folder = known(directory, span_of(name));
    if (folder)
        return folder;
    struct arena scratch = {0};
    const char *on_server = server_name(directory, &scratch, name);
    bool is_text = text_is_line(span_of(name));
    folder = enter(directory, is_text ? our_name(directory, &scratch, on_server) : name);
    if (is_text && !folder->quoted)
        spell(directory, folder, &scratch, on_server);
    arena_free(&scratch);
    return folder;
}

enum role directory_role(const struct directory *directory, const struct names *trash,
                         const struct imap_folder *folder)
{
    if (folder->role != ROLE_PLAIN)
        return folder->role;
    for (const char *end = folder->name; (end = strchr(end, '/')); end++) {
        const struct imap_folder *above = known(directory, span_between(folder->name, end));
        if (above && role_discards(above->role))
            return above->role;
    }
    enum role by_name = folder_role(trash, folder->name);
    /* A server that has such views says which they are. */
    return by_name == ROLE_ALL && client_can(directory->client, CAN_SPECIAL_USE) ? ROLE_PLAIN
                                                                                 : by_name;
}

static enum role role_of(const struct names *attributes)
{
    static const struct {
        const char *attribute;
        enum role role;
    } roles[] = {
        {.attribute = "Trash", .role = ROLE_TRASH},  {.attribute = "Junk", .role = ROLE_JUNK},
        {.attribute = "Sent", .role = ROLE_SENT},    {.attribute = "Drafts", .role = ROLE_DRAFTS},
        {.attribute = "All", .role = ROLE_ALL},      {.attribute = "Flagged", .role = ROLE_ALL},
        {.attribute = "Important", .role = ROLE_ALL}};
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        if (names_has(attributes, roles[i].attribute))
            return roles[i].role;
    return ROLE_PLAIN;
}

/* The length of the longest prefix that covers a name, plus one; or 0. */
static size_t prefix_length(const struct names *prefixes, const char *name_and_separator)
{
    size_t best = 0;
    ARRAY_EACH (prefix, prefixes)
        if (span_starts(span_of(name_and_separator), *prefix) && strlen(*prefix) >= best)
            best = strlen(*prefix) + 1;
    return best;
}

/* With `claim_only`, other folders are left as they are. */
static void add_entry(struct directory *directory, struct arena *scratch,
                      const struct mailbox_entry *entry, bool claim_only)
{
    const struct namespaces *spaces = &directory->namespaces;
    const char *path = arena_printf(scratch, "%s%c", entry->name, entry->separator);
    const char *name = our_name(directory, scratch, entry->name);
    if (!folder_is_inbox(entry->name) &&
        (!*name || folder_is_inbox(name) ||
         prefix_length(&spaces->foreign, path) > prefix_length(&spaces->personal, path)))
        return;
    if ((entry->holds_mail && claim_note(&directory->claim, name)) || claim_only)
        return;
    struct imap_folder *folder = enter(directory, name);
    /* Of two folders that get the same name from us, the one that we would spell so has it. */
    if (folder->is_listed && strcmp(entry->name, server_name(directory, scratch, name)) != 0)
        return;
    spell(directory, folder, scratch, entry->name);
    folder->role = role_of(&entry->attributes);
    folder->is_listed = entry->holds_mail && folder->quoted;
    folder->is_parent_only = !entry->holds_mail;
}

static void take_status(void *context, struct response *response)
{
    struct directory *directory = context;
    struct folder_status status;
    const char *name = grammar_status(response, &status);
    if (!name || strlen(name) > IMAP_MAX_NAME)
        return;
    struct buf quoted = {.arena = response->arena};
    struct imap_folder *folder =
        known(directory, span_of(our_name(directory, response->arena, name)));
    if (folder && folder->quoted && imap_quote(&quoted, span_of(name)) &&
        span_is(buf_span(&quoted), folder->quoted))
        folder->status = status;
}

static void take_entry(void *context, struct response *response)
{
    struct directory *directory = context;
    struct mailbox_entry entry;
    if (response_is(response, "STATUS"))
        take_status(directory, response);
    if (!response_is(response, "LIST") || response->is_garbled)
        return;
    if (directory->all.count >= IMAP_MAX_FOLDERS)
        health_lose(&directory->client->health, TROUBLE_PROTOCOL,
                    "the server lists over %d folders, which is too many to work on",
                    IMAP_MAX_FOLDERS);
    else if (!grammar_list(response, &entry))
        directory->is_complete = false;
    else if (strlen(entry.name) <= IMAP_MAX_NAME)
        add_entry(directory, response->arena, &entry, false);
}

static bool list_refused(struct client *client)
{
    bool may_retry = client_may_retry(client);
    return health_lose(&client->health, may_retry ? TROUBLE_UNREACHABLE : TROUBLE_PROTOCOL,
                       "the server would not list the folders (%s); %s", client->reply,
                       may_retry ? "try again later"
                                 : "check that IMAP is enabled for this account");
}

static bool list_folders(struct directory *directory)
{
    static const char *const options[2][2] = {
        {"", " RETURN (STATUS " STATUS_ITEMS ")"},
        {" RETURN (SPECIAL-USE)", " RETURN (SPECIAL-USE STATUS " STATUS_ITEMS ")"}};
    struct client *client = directory->client;
    bool with_roles = client_can(client, CAN_SPECIAL_USE) && client_can(client, CAN_LIST_EXTENDED);
    bool with_status = client_can(client, CAN_LIST_STATUS);
    ARRAY_EACH (folder, &directory->all) {
        (*folder)->is_listed = false;
        (*folder)->status = (struct folder_status){0};
    }
    directory->claim = (struct claim){0};
    directory->is_complete = directory->is_fresh = true;
    enum answer answer =
        client_ask(client, &(struct reader){.take = take_entry, .context = directory},
                   "LIST \"\" \"*\"%s", options[with_roles][with_status]);
    directory->status_time = with_status ? health_clock() : 0;
    return answer == ANSWER_OK;
}

bool directory_refresh(struct directory *directory)
{
    struct client *client = directory->client;
    bool is_listed = list_folders(directory);
    /* The status of one bad folder can fail the whole command. */
    if (!is_listed && client_can(client, CAN_LIST_STATUS)) {
        client->capabilities &= ~(unsigned)CAN_LIST_STATUS;
        is_listed = list_folders(directory);
    }
    if (!is_listed)
        return list_refused(client);
    directory_folder(directory, "INBOX")->is_listed = true;
    return true;
}

static void take_claim_entry(void *directory, struct response *response)
{
    struct mailbox_entry entry;
    if (grammar_list(response, &entry) && strlen(entry.name) <= IMAP_MAX_NAME)
        add_entry(directory, response->arena, &entry, true);
}

bool directory_refresh_claim(struct directory *directory)
{
    const struct reader reader = {.name = "LIST", .take = take_claim_entry, .context = directory};
    directory->claim = (struct claim){0};
    if (client_ask(directory->client, &reader, "LIST \"\" \"*" CLAIM_PREFIX "*\"") != ANSWER_OK)
        return list_refused(directory->client);
    /* Not every server takes a wildcard in front. */
    return directory->claim.state != CLAIM_NONE || directory_refresh(directory);
}

bool directory_has_status(const struct directory *directory)
{
    return directory->status_time && health_clock() - directory->status_time < STATUS_LIFE_MS;
}

void directory_refresh_status(struct directory *directory)
{
    struct client *client = directory->client;
    const struct reader reader = {.name = "STATUS", .take = take_status, .context = directory};
    if (client_can(client, CAN_LIST_STATUS)) {
        directory_refresh(directory);
        return;
    }
    for (size_t next = 0; next < directory->all.count && health_ok(&client->health);) {
        for (; next < directory->all.count && client->sent - client->answered < STATUSES_AT_ONCE;
             next++) {
            struct imap_folder *folder = directory->all.items[next];
            folder->status = (struct folder_status){0};
            if (folder->is_listed && folder->role != ROLE_ALL)
                client_send(client, "STATUS %s " STATUS_ITEMS, folder->quoted);
        }
        while (client->answered < client->sent && health_ok(&client->health))
            client_await(client, &reader);
    }
    directory->status_time = health_clock();
}

static void take_separator(void *context, struct response *response)
{
    struct mailbox_entry root;
    if (grammar_list(response, &root))
        ((struct directory *)context)->spelling.separator = root.separator;
}

static void take_namespaces(void *context, struct response *response)
{
    struct directory *directory = context;
    struct namespaces spaces;
    if (directory->namespaces.personal.count || !grammar_namespace(response, &spaces) ||
        !spaces.personal.count)
        return;
    struct arena *arena = &directory->arena;
    ARRAY_EACH (prefix, &spaces.personal)
        names_add(arena, &directory->namespaces.personal, arena_copy(arena, *prefix));
    ARRAY_EACH (prefix, &spaces.foreign)
        names_add(arena, &directory->namespaces.foreign, arena_copy(arena, *prefix));
    directory->spelling.prefix = directory->namespaces.personal.items[0];
    directory->spelling.separator = spaces.separator;
}

bool directory_start(struct directory *directory, struct client *client)
{
    *directory = (struct directory){
        .client = client, .spelling = {.prefix = ""}, .by_name = {.arena = &directory->arena}};
    if (client_can(client, CAN_ID)) /* NetEase opens no folder without it */
        client_send(client,
                    "ID (\"name\" \"" PACKAGE_NAME "\" \"version\" \"" PACKAGE_VERSION "\")");
    if (client_can(client, CAN_NAMESPACE))
        client_send(client, "NAMESPACE");
    while (client->answered < client->sent && health_ok(&client->health))
        client_await(
            client,
            &(struct reader){.name = "NAMESPACE", .take = take_namespaces, .context = directory});
    if (!directory->spelling.separator)
        client_ask(client,
                   &(struct reader){.name = "LIST", .take = take_separator, .context = directory},
                   "LIST \"\" \"\"");
    if (!directory->spelling.separator)
        directory->spelling.separator = '/';
    return directory_refresh(directory);
}

static void take_one_status(void *status, struct response *response)
{
    grammar_status(response, status);
}

bool imap_status(struct client *client, const char *quoted, struct folder_status *status)
{
    const struct reader reader = {.name = "STATUS", .take = take_one_status, .context = status};
    *status = (struct folder_status){0};
    return client_ask(client, &reader, "STATUS %s " STATUS_ITEMS, quoted) == ANSWER_OK;
}

/* False if the folder is missing. */
static bool update_seen(struct client *client, struct imap_folder *folder)
{
    struct folder_status status;
    bool exists = imap_status(client, folder->quoted, &status);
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

static bool create(struct directory *directory, struct imap_folder *folder)
{
    struct client *client = directory->client;
    if (client_ask(client, NULL, "CREATE %s", folder->quoted) == ANSWER_OK) {
        folder->seen = (struct watermark){.next = 1};
    } else if (client_is_over_quota(client)) {
        return client_fail(client, TROUBLE_QUOTA, folder->name,
                           "cannot create %s (%s); see which of the account's limits is reached",
                           folder->name, client->reply);
    } else {
        char reason[sizeof client->reply];
        memcpy(reason, client->reply, sizeof reason);
        const struct imap_folder *other = namesake(directory, folder);
        if (other)
            return client_fail(client, TROUBLE_NAME, folder->name,
                               "cannot create %s (%s); write it as the server does: %s",
                               folder->name, reason, other->name);
        if (!update_seen(client, folder)) /* another client may just have made it */
            return client_fail(client, TROUBLE_NAME, folder->name,
                               "cannot create %s (%s); choose another name in the configuration",
                               folder->name, reason);
    }
    folder->is_listed = true;
    /* Mail is as safe in a folder that some clients do not show, so a refusal is let pass. */
    return client_ask(client, NULL, "SUBSCRIBE %s", folder->quoted) != ANSWER_LOST;
}

bool imap_provide(struct directory *directory, struct imap_folder *folder, bool afresh)
{
    if (!folder->quoted)
        return client_fail(directory->client, TROUBLE_NAME, folder->name,
                           "\"%.60s\" cannot name a folder; choose a shorter or plainer name",
                           folder->name);
    if (folder->is_listed &&
        ((folder->seen.next && !afresh) || update_seen(directory->client, folder)))
        return true;
    /* Without a status all of its mail counts as new, which will do unless it must be `afresh`. */
    return (folder->is_listed && !afresh && !client_says_no_folder(directory->client) &&
            health_ok(&directory->client->health)) ||
           create(directory, folder);
}
