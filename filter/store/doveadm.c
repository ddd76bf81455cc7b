/* Whatever Dovecot stores, through its doveadm, which is run without a shell. It serves `retire`:
 * it finds, reads, labels and moves, but lists nothing and takes no mail. A key is the mailbox's
 * GUID, the UID and the flags, as a search has just shown them. None is worth keeping. */
#include "gitbox/store.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "gitbox/base/complain.h"
#include "gitbox/base/file.h"

extern char **environ; /* NOLINT(readability-redundant-declaration): BSD headers lack it */

struct doveadm {
    struct store store;
    struct arena arena;
    const struct names *command;
    const struct spelling *spelling;
    enum { DIALECT_UNKNOWN, DIALECT_SCRIPT, DIALECT_2_3, DIALECT_2_4 } dialect;
};

struct key {
    const char *guid, *uid, *flags;
};

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
/* Users may not write to that socket, and doveadm would say so each time. */
#define NO_STATISTICS "-o", "stats_writer_socket_path="
#define MESSAGE(key) "mailbox-guid", (key).guid, "uid", (key).uid

/* Returns an errno value. */
static int spawn(char *const *argv, int output, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    error = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!error)
        error = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (!error)
        error = posix_spawnp(pid, argv[0], &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static bool succeeds(pid_t pid)
{
    int status;
    while (waitpid(pid, &status, 0) < 0)
        if (errno != EINTR)
            return false;
    return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

static void skip_line(int fd)
{
    char byte = 0;
    while (byte != '\n' && file_read_some(fd, &byte, 1) == 1)
        ;
}

static void add_words(struct arena *arena, struct names *argv, const char *const *words)
{
    for (; *words; words++)
        names_add(arena, argv, *words);
}

static struct names command_of(struct arena *arena, const struct doveadm *doveadm)
{
    struct names argv = {0};
    ARRAY_EACH (word, doveadm->command)
        names_add(arena, &argv, *word);
    return argv;
}

/* Appends the output to `output`. doveadm's own messages go to our standard error. Returns an errno
 * value if it cannot be started, -1 if it fails, and otherwise 0. */
static int capture(struct names *argv, bool has_titles, struct spool *output)
{
    names_add(output->head.arena, argv, NULL);
    argv->count--;
    int ends[2];
    pid_t pid;
    if (pipe(ends) != 0)
        return errno;
    int error = spawn((char *const *)argv->items, ends[1], &pid);
    close(ends[1]);
    if (has_titles)
        skip_line(ends[0]);
    bool read = file_close(ends[0], spool_drain(output, ends[0]));
    return error ? error : succeeds(pid) && read ? 0 : -1;
}

/* doveadm does not tell its version, but only 2.4 knows this setting. What fails here is taken for
 * a script that stands in for doveadm, and gets the bare commands. */
static void learn_dialect(struct arena *arena, struct doveadm *doveadm)
{
    static const char setting[] = "mail_driver";
    struct names argv = command_of(arena, doveadm);
    struct spool output = spool_new(arena);
    add_words(arena, &argv, WORDS(NO_STATISTICS, "config", "-d", setting));
    doveadm->dialect = capture(&argv, false, &output) != 0            ? DIALECT_SCRIPT
                       : span_starts(buf_span(&output.head), setting) ? DIALECT_2_4
                                                                      : DIALECT_2_3;
    spool_close(&output);
}

/* The output is without the line of titles that comes with a format. */
static bool run(struct doveadm *doveadm, const char *const *subcommand,
                const char *const *arguments, struct spool *output)
{
    struct arena *arena = output->head.arena;
    if (doveadm->dialect == DIALECT_UNKNOWN)
        learn_dialect(arena, doveadm);
    struct names argv = command_of(arena, doveadm);
    if (doveadm->dialect != DIALECT_SCRIPT)
        add_words(arena, &argv, WORDS(NO_STATISTICS));
    add_words(arena, &argv, subcommand);
    if (doveadm->dialect == DIALECT_2_4)
        names_add(arena, &argv, "--no-userdb-lookup"); /* take the user from the environment */
    add_words(arena, &argv, arguments);
    int error = capture(&argv, strcmp(subcommand[0], "-f") == 0, output);
    if (error > 0)
        return complain("cannot run %s: %s; see the setting `doveadm`", argv.items[0],
                        strerror(error));
    return !error || complain("this failed: %s", names_join(arena, &argv, " "));
}

/* The first MiB of the output, or NULL after a failure. */
static const char *ask(struct arena *arena, struct doveadm *doveadm, const char *const *subcommand,
                       const char *const *arguments)
{
    struct spool output = spool_new(arena);
    bool ok = run(doveadm, subcommand, arguments, &output);
    spool_close(&output);
    return ok ? buf_string(&output.head) : NULL;
}

/* doveadm takes a plain name on trust, or fails on it. Only a pattern makes it look. */
static const char *pattern_for(struct arena *arena, const struct doveadm *doveadm,
                               const char *folder)
{
    return arena_printf(arena, "%s*", folder_host(arena, doveadm->spelling, folder));
}

static const char *canonical(struct store *store, struct arena *arena, const char *folder)
{
    const struct spelling *spelling = ((struct doveadm *)store)->spelling;
    return folder_of_host(arena, spelling, folder_host(arena, spelling, folder));
}

/* In one folder, or in all for "". Mail that we have not stamped is known by its Message-ID. */
static bool search_in(struct arena *arena, struct doveadm *doveadm, struct lookup *search,
                      const char *folder)
{
    const char *id = arena_printf(arena, "<%s>", search->message_id);
    const char *output = ask(
        arena, doveadm, WORDS("-f", "tab", "fetch"),
        WORDS("mailbox mailbox-guid uid flags", "mailbox", pattern_for(arena, doveadm, folder), "(",
              "header", "X-GitBox-Copy", search->stamp, "or", "header", "Message-ID", id, ")"));
    const char *wanted = canonical(&doveadm->store, arena, folder);
    for (struct span rest = span_of(output ? output : ""), line; span_take_line(&rest, &line);) {
        const char *host = arena_string(arena, span_take_until(&line, '\t'));
        struct place place = {.folder = folder_of_host(arena, doveadm->spelling, host),
                              .key = arena_string(arena, line)};
        if (line.len && (!*folder || strcmp(place.folder, wanted) == 0))
            *ARRAY_PUSH(arena, &search->candidates) = place;
    }
    return output != NULL;
}

static bool locate(struct store *store, struct arena *arena, struct lookups *searches)
{
    struct doveadm *doveadm = (struct doveadm *)store;
    bool ok = true;
    ARRAY_EACH (search, searches) {
        if (ok && *search->place.folder)
            ok = search_in(arena, doveadm, search, search->place.folder);
        if (ok && search->anywhere && !search->candidates.count)
            ok = search_in(arena, doveadm, search, "");
    }
    return ok;
}

static struct key key_of(struct arena *arena, const struct place *place)
{
    struct span rest = span_of(place->key);
    struct key key;
    key.guid = arena_string(arena, span_take_until(&rest, '\t'));
    key.uid = arena_string(arena, span_take_until(&rest, '\t'));
    key.flags = arena_string(arena, rest);
    return key;
}

static void read_messages(struct store *store, struct lookups *fetches)
{
    ARRAY_EACH (fetch, fetches) {
        struct arena arena = {0};
        struct spool message = spool_new(&arena);
        struct key key = key_of(&arena, &fetch->place);
        if (run((struct doveadm *)store, WORDS("-f", "pager", "fetch"), WORDS("text", MESSAGE(key)),
                &message))
            fetch->result = message.size ? RESULT_DONE : RESULT_GONE;
        const struct found found = {.place = fetch->place,
                                    .role = folder_role(&store->trash, fetch->place.folder),
                                    .labels = labels_from_text(&arena, key.flags),
                                    .size = message.size,
                                    .undo_data = ""};
        if (fetch->result == RESULT_DONE)
            fetches->take(fetches, fetch, &found, &message);
        spool_close(&message);
        arena_free(&arena);
    }
}

static bool relabel(struct arena *arena, struct doveadm *doveadm, struct key key, const char *how,
                    const struct labels *labels)
{
    return labels_are_empty(labels) || ask(arena, doveadm, WORDS("flags", how),
                                           WORDS("--", labels_text(arena, labels), MESSAGE(key)));
}

static bool move(struct arena *arena, struct doveadm *doveadm, struct key key, const char *to)
{
    const char *host = folder_host(arena, doveadm->spelling, to);
    const char *listed =
        ask(arena, doveadm, WORDS("mailbox", "list"), WORDS(pattern_for(arena, doveadm, to)));
    return listed &&
           (span_has_line(span_of(listed), host) ||
            ask(arena, doveadm, WORDS("mailbox", "create"), WORDS("-s", host))) &&
           ask(arena, doveadm, WORDS("move"), WORDS(host, MESSAGE(key)));
}

static void apply(struct store *store, struct arena *arena, struct changes *changes)
{
    struct doveadm *doveadm = (struct doveadm *)store;
    ARRAY_EACH (change, changes) {
        struct key key = key_of(arena, &change->from);
        /* Labels come first, since the key does not survive the move. */
        bool ok =
            *change->arrived || (relabel(arena, doveadm, key, "add", &change->add) &&
                                 relabel(arena, doveadm, key, "remove", &change->remove) &&
                                 (!change_moves(change) || move(arena, doveadm, key, change->to)));
        change->result = ok ? RESULT_DONE : RESULT_FAILED;
        change->place = (struct place){.folder = change->to, .key = ""};
    }
}

/* Dovecot has done so by the time that doveadm exits. */
static bool sync_nothing(struct store *store)
{
    (void)store;
    return true;
}

static void close_doveadm(struct store *store)
{
    struct arena arena = ((struct doveadm *)store)->arena;
    arena_free(&arena);
}

struct store *doveadm_open(const struct names *command, const struct spelling *spelling)
{
    static const struct store_ops ops = {
        .canonical = canonical,
        .read = read_messages,
        .locate = locate,
        .apply = apply,
        .sync = sync_nothing,
        .close = close_doveadm,
    };
    struct arena arena = {0};
    struct doveadm *doveadm = arena_alloc(&arena, sizeof *doveadm);
    *doveadm = (struct doveadm){
        .store = {.ops = &ops, .name = "Dovecot's storage", .always_keywords = true},
        .arena = arena,
        .command = command,
        .spelling = spelling};
    return &doveadm->store;
}
