/* The server's folders: naming, listing and making them. */
#include <strings.h>

#include "gitbox/base/digest.h"
#include "gitbox/base/text.h"
#include "internal.h"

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
    if (span_is_nocase((struct span){name, strcspn(name, "/")}, inbox.data))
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
    struct buf quoted = {scratch};
    if (*on_server && strlen(on_server) <= IMAP_MAX_NAME &&
        imap_quote(&quoted, span_of(on_server)) &&
        !(folder->quoted && span_is(buf_span(&quoted), folder->quoted)))
        folder->quoted = arena_string(&directory->arena, buf_span(&quoted));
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
    } roles[] = {{"Trash", ROLE_TRASH},   {"Junk", ROLE_JUNK}, {"Sent", ROLE_SENT},
                 {"Drafts", ROLE_DRAFTS}, {"All", ROLE_ALL},   {"Flagged", ROLE_ALL},
                 {"Important", ROLE_ALL}};
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        if (names_has(attributes, roles[i].attribute))
            return roles[i].role;
    return ROLE_PLAIN;
}

/* The length of the longest prefix that covers a name, plus one; or 0. */
static size_t claim(const struct names *prefixes, const char *name_and_separator)
{
    size_t best = 0;
    ARRAY_EACH (prefix, prefixes)
        if (span_starts(span_of(name_and_separator), *prefix) && strlen(*prefix) >= best)
            best = strlen(*prefix) + 1;
    return best;
}

static void add_entry(struct directory *directory, struct arena *scratch,
                      const struct mailbox_entry *entry)
{
    const struct namespaces *spaces = &directory->namespaces;
    const char *path = arena_printf(scratch, "%s%c", entry->name, entry->separator);
    const char *name = our_name(directory, scratch, entry->name);
    if (!folder_is_inbox(entry->name) &&
        (!*name || folder_is_inbox(name) ||
         claim(&spaces->foreign, path) > claim(&spaces->personal, path)))
        return;
    struct imap_folder *folder = enter(directory, name);
    /* Of two folders that get the same name from us, the one that we would spell so has it. */
    if (folder->is_listed && strcmp(entry->name, server_name(directory, scratch, name)) != 0)
        return;
    spell(directory, folder, scratch, entry->name);
    folder->role = role_of(&entry->attributes);
    folder->is_listed = entry->holds_mail && folder->quoted;
}

static void take_entry(void *context, struct response *response)
{
    struct directory *directory = context;
    struct mailbox_entry entry;
    if (response->is_garbled)
        return;
    if (directory->all.count >= IMAP_MAX_FOLDERS)
        health_lose(&directory->client->health, TROUBLE_PROTOCOL,
                    "the server lists over %d folders, which is too many to work on",
                    IMAP_MAX_FOLDERS);
    else if (!grammar_list(response, &entry))
        directory->is_complete = false;
    else if (strlen(entry.name) <= IMAP_MAX_NAME)
        add_entry(directory, response->arena, &entry);
}

bool directory_refresh(struct directory *directory)
{
    struct client *client = directory->client;
    bool asks_for_roles =
        client_can(client, CAN_SPECIAL_USE) && client_can(client, CAN_LIST_EXTENDED);
    ARRAY_EACH (folder, &directory->all)
        (*folder)->is_listed = false;
    directory->is_complete = directory->is_fresh = true;
    if (client_ask(client, &(struct reader){"LIST", take_entry, directory}, "LIST \"\" \"*\"%s",
                   asks_for_roles ? " RETURN (SPECIAL-USE)" : "") != ANSWER_OK)
        return health_lose(&client->health, TROUBLE_PROTOCOL,
                           "the server would not list the folders (%s); check that IMAP is "
                           "enabled for this account",
                           client->reply);
    directory_folder(directory, "INBOX")->is_listed = true;
    return true;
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
    *directory =
        (struct directory){client, .spelling = {.prefix = ""}, .by_name = {&directory->arena}};
    if (client_can(client, CAN_NAMESPACE))
        client_ask(client, &(struct reader){"NAMESPACE", take_namespaces, directory}, "NAMESPACE");
    if (!directory->spelling.separator)
        client_ask(client, &(struct reader){"LIST", take_separator, directory}, "LIST \"\" \"\"");
    if (!directory->spelling.separator)
        directory->spelling.separator = '/';
    return directory_refresh(directory);
}

static void take_status(void *context, struct response *response)
{
    struct watermark *mark = context;
    grammar_status(response, &mark->validity, &mark->next);
}

bool imap_status(struct client *client, struct imap_folder *folder)
{
    folder->seen = (struct watermark){0};
    return folder->quoted &&
           client_ask(client, &(struct reader){"STATUS", take_status, &folder->seen},
                      "STATUS %s (UIDVALIDITY UIDNEXT)", folder->quoted) == ANSWER_OK;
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
        return client_refused(client, "create", folder->name);
    } else {
        char reason[sizeof client->reply];
        memcpy(reason, client->reply, sizeof reason);
        const struct imap_folder *other = namesake(directory, folder);
        if (other)
            return client_fail(client, TROUBLE_NAME, folder->name,
                               "cannot create %s (%s); write it as the server does: %s",
                               folder->name, reason, other->name);
        if (!imap_status(client, folder)) /* another client may just have made it */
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
        ((folder->seen.next && !afresh) || imap_status(directory->client, folder)))
        return true;
    return create(directory, folder);
}
