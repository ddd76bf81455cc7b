/* Drives the IMAP store for tests of what no command shows alone: a line in, a line out.
 *
 * usage: store-driver PORT USER PASSWORD_COMMAND CA_FILE CLAIMANT TIMEOUT */
#include <stdio.h>
#include <stdlib.h>

#include "gitbox/base/progress.h"
#include "gitbox/store/imap.h"

static struct arena arena;
static struct store *store;
static struct claim seen;

static void read_claim(void)
{
    static const char *const states[] = {"none", "free", "held", "ours"};
    store->ops->forget(store);
    if (store->ops->read_claim(store, &seen))
        printf("%s %u %s", states[seen.state], (unsigned)seen.beat, seen.holder);
}

static void take(void)
{
    static const char *const results[] = {"failed", "taken", "missed", "refused"};
    printf("%s", results[store->ops->take_claim(store, &seen)]);
}

static void release(void)
{
    printf("%s", store->ops->release_claim(store) ? "released" : "failed");
}

static void reconnect(void)
{
    store->ops->disconnect(store);
    printf("%s", store->ops->connect(store) ? "connected" : "failed");
}

/* Names the folders that have mail past the cursor of the last call. */
static void news(void)
{
    static const char *cursors[100];
    struct listed_folders folders = {0};
    store->ops->forget(store);
    store->ops->folders(store, &arena, &folders);
    for (size_t i = 0; i < folders.count && i < COUNT_OF(cursors); i++) {
        struct places places = {0};
        cursors[i] = cursors[i] ? cursors[i] : "";
        if (!store->ops->list(store, &arena, folders.items[i].name, &cursors[i], &places) ||
            places.count)
            printf("%s ", folders.items[i].name);
    }
}

static void print_found(const struct lookups *lookups, const struct lookup *lookup,
                        const struct found *found, struct spool *message)
{
    (void)lookups, (void)lookup, (void)message;
    printf("%s %lld %llu", labels_text(&arena, &found->labels), (long long)found->arrival,
           (unsigned long long)found->size);
}

static struct places inbox(void)
{
    struct places places = {0};
    store->ops->list(store, &arena, "INBOX", &(const char *){""}, &places);
    return places;
}

static void flags(void)
{
    struct places places = inbox();
    struct lookups lookups = {.extent = EXTENT_FLAGS, .take = print_found};
    ARRAY_EACH (place, &places)
        ARRAY_PUSH(&arena, &lookups)->place = *place;
    store->ops->read(store, &lookups);
}

/* Moves all of the inbox to Filed, and says how much of it went. */
static void file(void)
{
    struct places places = inbox();
    struct changes changes = {0};
    ARRAY_EACH (place, &places) {
        struct change *change = ARRAY_PUSH(&arena, &changes);
        *change = change_none(*place, "");
        change->to = "Filed";
    }
    store->ops->apply(store, &arena, &changes);
    size_t done = 0;
    ARRAY_EACH (change, &changes)
        done += change->result == RESULT_DONE;
    printf("%zu", done);
}

static void wait_long(void)
{
    printf("%s", store->ops->wait(store, "INBOX", 3600) ? "woken" : "failed");
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } commands[] = {
        {.name = "read\n", .run = read_claim}, {.name = "take\n", .run = take},
        {.name = "release\n", .run = release}, {.name = "reconnect\n", .run = reconnect},
        {.name = "news\n", .run = news},       {.name = "flags\n", .run = flags},
        {.name = "file\n", .run = file},       {.name = "wait\n", .run = wait_long}};
    if (argc != 7)
        return 2;
    store = imap_open(&(struct imap_account){.host = "127.0.0.1",
                                             .port = (int)strtol(argv[1], NULL, 10),
                                             .user = argv[2],
                                             .password_command = argv[3],
                                             .ca_file = argv[4]});
    store->claimant = argv[5];
    store->timeout = (int)strtol(argv[6], NULL, 10);
    progress_catch_signals();
    for (char line[32]; fgets(line, sizeof line, stdin);) {
        for (size_t i = 0; i < COUNT_OF(commands); i++)
            if (strcmp(line, commands[i].name) == 0)
                commands[i].run();
        if (puts("") < 0 || fflush(stdout) != 0)
            return 1;
    }
    store->ops->close(store);
    arena_free(&arena);
    return 0;
}
