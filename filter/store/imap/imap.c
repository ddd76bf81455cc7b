/* The store's life, and its table of operations. */
#include <stdlib.h>

#include "gitbox/base/complain.h"
#include "gitbox/base/digest.h"
#include "internal.h"

void imap_warn(struct imap *imap, const char *subject, const char *format, ...)
{
    uint64_t key = digest_add(0, span_of(subject));
    if (table_get(&imap->warnings, key))
        return;
    table_set(&imap->warnings, key, imap);
    va_list args;
    va_start(args, format);
    complain("%s: %s", imap->account.host, arena_vprintf(&imap->arena, format, args));
    va_end(args);
}

static void prepare(struct imap *imap)
{
    imap->is_dialled = imap->reorders = false;
    imap->id_form = ID_UNTESTED;
    imap->claim_time = 0;
    imap->directory = (struct directory){0};
    imap->selection = (struct selection){0};
    login_prepare(&imap->client, &imap->account);
    cache_start(&imap->cache);
}

static void release(struct imap *imap)
{
    login_end(&imap->client);
    cache_end(&imap->cache);
    arena_free(&imap->directory.arena);
    arena_free(&imap->selection.arena);
}

bool imap_connect(struct store *store)
{
    struct imap *imap = imap_of(store);
    struct client *client = &imap->client;
    client->health.timeout = store->timeout ? store->timeout : health_usual_timeout();
    if (imap->is_dialled)
        return health_ok(&client->health);
    imap->is_dialled = true;
    if (!login_start(client, &imap->account) || !directory_start(&imap->directory, client))
        return false;
    /* On Gmail, expunging can delete a message from all its folders. */
    bool may_expunge = client_can(client, CAN_UIDPLUS) && !client_can(client, CAN_GMAIL);
    store->cannot_move = !client_can(client, CAN_MOVE) && !may_expunge;
    if (store->cannot_move)
        imap_warn(imap, "",
                  "the server has no safe way to move mail (MOVE or UIDPLUS), so mail is only "
                  "labelled");
    return true;
}

static void imap_disconnect(struct store *store)
{
    release(imap_of(store));
    prepare(imap_of(store));
}

static void imap_forget(struct store *store)
{
    struct imap *imap = imap_of(store);
    cache_end(&imap->cache);
    cache_start(&imap->cache);
    client_forget(&imap->client);
    imap->directory.is_fresh = false;
    imap->directory.status_time = 0;
    ARRAY_EACH (folder, &imap->directory.all)
        (*folder)->seen = (struct watermark){0};
}

static struct trouble imap_trouble(struct store *store)
{
    return imap_of(store)->client.health.trouble;
}

static struct inspection *imap_inspect(struct store *store, struct arena *arena)
{
    struct imap *imap = imap_of(store);
    const struct client *client = &imap->client;
    if (!imap_connect(store) ||
        imap_select(imap, directory_folder(&imap->directory, "INBOX"), ACCESS_WRITE) != RESULT_DONE)
        return NULL;
    struct inspection *inspection = arena_alloc(arena, sizeof *inspection);
    *inspection = (struct inspection){.move = client_can(client, CAN_MOVE),
                                      .uidplus = client_can(client, CAN_UIDPLUS),
                                      .idle = client_can(client, CAN_IDLE),
                                      .gmail = client_can(client, CAN_GMAIL),
                                      .keywords = imap_keeps(imap, "\\*"),
                                      .can_move = !store->cannot_move,
                                      .prefix = arena_copy(arena, imap->directory.spelling.prefix),
                                      .separator = imap->directory.spelling.separator};
    return inspection;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct listed_folder *)a)->name, ((const struct listed_folder *)b)->name);
}

bool imap_folders(struct store *store, struct arena *arena, struct listed_folders *folders)
{
    struct directory *directory = &imap_of(store)->directory;
    if (!imap_connect(store) || !(directory->is_fresh || directory_refresh(directory)))
        return false;
    ARRAY_EACH (folder, &directory->all)
        if ((*folder)->is_listed)
            *ARRAY_PUSH(arena, folders) =
                (struct listed_folder){.name = arena_copy(arena, (*folder)->name),
                                       .role = directory_role(directory, &store->trash, *folder)};
    if (folders->count)
        qsort(folders->items, folders->count, sizeof *folders->items, by_name);
    return directory->is_complete ||
           client_fail(directory->client, TROUBLE_PROTOCOL, "",
                       "the server's list of folders is garbled; tell its administrator");
}

static bool list(struct store *store, struct arena *arena, const char *folder, const char **cursor,
                 struct places *places)
{
    int tries = 0;
    bool is_listed;
    do
        is_listed = imap_list(store, arena, folder, cursor, places);
    while (avoid_reconnect(imap_of(store), &tries));
    return is_listed;
}

static void read_messages(struct store *store, struct lookups *lookups)
{
    int tries = 0;
    ARRAY_EACH (lookup, lookups)
        lookup->result = RESULT_FAILED;
    do
        imap_read(store, lookups);
    while (avoid_reconnect(imap_of(store), &tries));
}

static bool locate(struct store *store, struct arena *arena, struct lookups *lookups)
{
    int tries = 0;
    bool is_answered;
    do
        is_answered = imap_locate(store, arena, lookups);
    while (avoid_reconnect(imap_of(store), &tries));
    return is_answered;
}

static const char *canonical(struct store *store, struct arena *arena, const char *name)
{
    if (imap_connect(store))
        name = directory_folder(&imap_of(store)->directory, name)->name;
    return arena_copy(arena, name);
}

static uint64_t token(struct store *store, const struct place *place)
{
    (void)store;
    return digest_add(digest_add(0, span_of(place->folder)), span_of(place->key));
}

/* A change lasts once the server has answered for it. */
static bool sync_changes(struct store *store)
{
    (void)store;
    return true;
}

static const char *describe(struct store *store, struct arena *arena, const struct found *found)
{
    (void)store;
    struct span uid = span_of(found->place.key), validity = span_take_until(&uid, '.');
    if (!uid.len)
        return arena_copy(arena, found->place.folder);
    return arena_printf(arena, "%s;UIDVALIDITY=%s/;UID=%s", found->place.folder,
                        arena_string(arena, validity), uid.data);
}

static bool create(struct store *store, struct arena *arena, const char *name)
{
    (void)arena;
    struct directory *directory = &imap_of(store)->directory;
    return imap_connect(store) && imap_provide(directory, directory_folder(directory, name), false);
}

static void close_store(struct store *store)
{
    struct imap *imap = imap_of(store);
    release(imap);
    struct arena arena = imap->arena;
    arena_free(&arena);
}

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool imap_serves(struct store *store, const struct imap_account *account)
{
    const struct imap_account *own = &imap_of(store)->account;
    return same_text(own->host, account->host) && same_text(own->user, account->user) &&
           same_text(own->password_command, account->password_command) &&
           same_text(own->ca_file, account->ca_file) && own->port == account->port &&
           own->security == account->security && own->auth == account->auth;
}

struct store *imap_open(const struct imap_account *account)
{
    static const struct store_ops ops = {.folders = imap_folders,
                                         .canonical = canonical,
                                         .list = list,
                                         .token = token,
                                         .read = read_messages,
                                         .locate = locate,
                                         .apply = imap_apply,
                                         .create = create,
                                         .put = imap_put,
                                         .sync = sync_changes,
                                         .describe = describe,
                                         .connect = imap_connect,
                                         .disconnect = imap_disconnect,
                                         .trouble = imap_trouble,
                                         .inspect = imap_inspect,
                                         .forget = imap_forget,
                                         .wait = imap_wait,
                                         .read_claim = imap_read_claim,
                                         .take_claim = imap_take_claim,
                                         .release_claim = imap_release_claim,
                                         .close = close_store};
    struct arena arena = {0};
    struct imap *imap = arena_alloc(&arena, sizeof *imap);
    const char *name =
        arena_printf(&arena, "imap://%s@%s:%d", account->user, account->host, account->port);
    *imap = (struct imap){.store = {.ops = &ops, .name = name},
                          .account = *account,
                          .arena = arena,
                          .avoided.arena = &imap->arena,
                          .warnings = {.arena = &imap->arena}};
    struct imap_account *own = &imap->account;
    const char **texts[] = {&own->host, &own->user, &own->password_command, &own->ca_file};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = *texts[i] ? arena_copy(&imap->arena, *texts[i]) : NULL;
    prepare(imap);
    return &imap->store;
}
