#include "store/doveadm.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/complain.h"
#include "base/file.h"

extern char **environ; /* NOLINT(readability-redundant-declaration): BSD headers lack it */

enum { MAX_OUTPUT = 1 << 20 };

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

/* `arguments` end with NULL. doveadm's own messages go to our standard error. */
static bool run(const struct doveadm *doveadm, const char *const *arguments, struct span *output)
{
    struct names argv = {0};
    *output = span_of("");
    ARRAY_EACH (word, doveadm->command)
        names_add(doveadm->arena, &argv, *word);
    for (const char *const *word = arguments; *word; word++)
        names_add(doveadm->arena, &argv, *word);
    const char *line = names_join(doveadm->arena, &argv, " ");
    names_add(doveadm->arena, &argv, NULL);

    int ends[2];
    pid_t pid;
    if (pipe(ends) != 0)
        return complain_errno("run", line);
    int error = spawn((char *const *)argv.items, ends[1], &pid);
    close(ends[1]);
    struct buf text = {doveadm->arena};
    bool read = file_close(ends[0], !error && file_read_rest(ends[0], &text, MAX_OUTPUT));
    if (error)
        return complain("cannot run %s: %s; see the setting `doveadm`", argv.items[0],
                        strerror(error));
    if (!succeeds(pid) || !read)
        return complain("this failed: %s", line);
    *output = buf_span(&text);
    return true;
}

/* doveadm takes a plain name on trust, or fails on it. Only a pattern makes it look. */
static const char *pattern_for(const struct doveadm *doveadm, const char *mailbox)
{
    return arena_printf(doveadm->arena, "%s*", mailbox);
}

static bool has_mailbox(const struct doveadm *doveadm, const char *mailbox, bool *exists)
{
    struct span output;
    const char *arguments[] = {"mailbox", "list", pattern_for(doveadm, mailbox), NULL};
    if (!run(doveadm, arguments, &output))
        return false;
    *exists = span_has_line(output, mailbox);
    return true;
}

bool doveadm_find(const struct doveadm *doveadm, const char *mailbox, const char *copy,
                  struct hosted_list *found)
{
    struct arena *arena = doveadm->arena;
    struct span output, line;
    const char *pattern = pattern_for(doveadm, mailbox);
    const char *arguments[] = {"-f",      "tab",   "fetch",  "mailbox mailbox-guid uid flags",
                               "mailbox", pattern, "header", "X-GitBox-Copy",
                               copy,      NULL};
    if (!run(doveadm, arguments, &output))
        return false;
    span_take_until(&output, '\n'); /* the titles */
    while (span_take_line(&output, &line)) {
        struct hosted message;
        message.mailbox = arena_string(arena, span_take_until(&line, '\t'));
        message.mailbox_guid = arena_string(arena, span_take_until(&line, '\t'));
        message.uid = arena_string(arena, span_take_until(&line, '\t'));
        message.flags = names_split(arena, arena_string(arena, line), ' ');
        if (*message.uid && (!*mailbox || strcmp(message.mailbox, mailbox) == 0))
            *ARRAY_PUSH(arena, found) = message;
    }
    return true;
}

bool doveadm_add_flags(const struct doveadm *doveadm, const struct hosted *message,
                       const struct names *flags)
{
    struct span output;
    const char *arguments[] = {"flags",
                               "add",
                               "--",
                               names_join(doveadm->arena, flags, " "),
                               "mailbox-guid",
                               message->mailbox_guid,
                               "uid",
                               message->uid,
                               NULL};
    return flags->count == 0 || run(doveadm, arguments, &output);
}

bool doveadm_move(const struct doveadm *doveadm, const struct hosted *message, const char *mailbox)
{
    struct span output;
    bool exists;
    const char *create[] = {"mailbox", "create", "-s", mailbox, NULL};
    const char *move[] = {"move",       mailbox, "mailbox-guid", message->mailbox_guid, "uid",
                          message->uid, NULL};
    return has_mailbox(doveadm, mailbox, &exists) && (exists || run(doveadm, create, &output)) &&
           run(doveadm, move, &output);
}
