#include "store/imap/folders.h"

#include "base/digest.h"
#include "base/text.h"
#include "store/imap/bounds.h"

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

enum role directory_role(const struct directory *directory, const struct imap_folder *folder)
{
    if (folder->role != ROLE_PLAIN)
        return folder->role;
    for (const char *end = folder->name; (end = strchr(end, '/')); end++) {
        const struct imap_folder *above = known(directory, span_between(folder->name, end));
        if (above && role_discards(above->role))
            return above->role;
    }
    return folder_role(folder->name);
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

static bool take_entry(void *context, struct response *response)
{
    struct directory *directory = context;
    struct mailbox_entry entry;
    if (!response_is(response, "LIST") || response->is_garbled)
        return false;
    if (directory->all.count >= IMAP_MAX_FOLDERS)
        return health_lose(&directory->session->health, TROUBLE_PROTOCOL,
                           "the server lists over %d folders, which is too many to work on",
                           IMAP_MAX_FOLDERS);
    if (!grammar_list(directory->session->grammar, response, &entry))
        directory->is_complete = false;
    else if (strlen(entry.name) <= IMAP_MAX_NAME)
        add_entry(directory, response->arena, &entry);
    return false;
}

bool directory_refresh(struct directory *directory)
{
    struct session *session = directory->session;
    struct command command = {"LIST \"\" \"*\"", .take = take_entry, .context = directory};
    if (session_can(session, CAN_SPECIAL_USE) && session_can(session, CAN_LIST_EXTENDED))
        command.text = "LIST \"\" \"*\" RETURN (SPECIAL-USE)";
    ARRAY_EACH (folder, &directory->all)
        (*folder)->is_listed = false;
    directory->is_complete = directory->is_fresh = true;
    if (session_run(session, &command) != ANSWER_OK)
        return health_lose(&session->health, TROUBLE_PROTOCOL,
                           "the server would not list the folders (%s); check that IMAP is "
                           "enabled for this account",
                           session->reply);
    directory_folder(directory, "INBOX")->is_listed = true;
    return true;
}

static bool take_spelling(void *context, struct response *response)
{
    struct directory *directory = context;
    struct grammar *grammar = directory->session->grammar;
    struct namespaces spaces;
    struct mailbox_entry root;
    if (response_is(response, "LIST") && grammar_list(grammar, response, &root))
        directory->spelling.separator = root.separator;
    if (!response_is(response, "NAMESPACE") || directory->namespaces.personal.count ||
        !grammar_namespace(grammar, response, &spaces) || !spaces.personal.count)
        return false;
    struct arena *arena = &directory->arena;
    ARRAY_EACH (prefix, &spaces.personal)
        names_add(arena, &directory->namespaces.personal, arena_copy(arena, *prefix));
    ARRAY_EACH (prefix, &spaces.foreign)
        names_add(arena, &directory->namespaces.foreign, arena_copy(arena, *prefix));
    directory->spelling.prefix = directory->namespaces.personal.items[0];
    directory->spelling.separator = spaces.separator;
    return false;
}

bool directory_start(struct directory *directory, struct session *session)
{
    *directory =
        (struct directory){session, .spelling = {.prefix = ""}, .by_name = {&directory->arena}};
    struct command command = {"NAMESPACE", .take = take_spelling, .context = directory};
    if (session_can(session, CAN_NAMESPACE))
        session_run(session, &command);
    command.text = "LIST \"\" \"\"";
    if (!directory->spelling.separator)
        session_run(session, &command);
    if (!directory->spelling.separator)
        directory->spelling.separator = '/';
    return directory_refresh(directory);
}
