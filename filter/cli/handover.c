/* The program that runs for each delivery links no TLS, which would slow every start. For work on a
 * server it hands over to a second one, in which hosted.c takes this file's place. */
#include "cli.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gitbox/base/file.h"

static const char second_program[] = "gitbox-filter-imap";

/* The file that the shell would run for `name`, or NULL. */
static const char *find_as_shell(struct arena *arena, const char *name)
{
    if (strchr(name, '/'))
        return name;
    const char *search = getenv("PATH");
    struct names directories = names_split(arena, search ? search : "", ':');
    ARRAY_EACH (directory, &directories) {
        const char *path = path_join(arena, *directory, name);
        if (access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}

/* Past any links, such as Sieve's. NULL if it cannot be told. */
static const char *own_directory(struct arena *arena, const char *argv0)
{
    const char *names[] = {"/proc/self/exe", find_as_shell(arena, argv0)};
    char path[PATH_MAX];
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i] && realpath(names[i], path))
            return path_parent(arena, path);
    return NULL;
}

/* What has become of PKGLIBEXECDIR, if BINDIR has become `bindir`. */
static const char *relocated(struct arena *arena, const char *bindir)
{
    struct names from = names_split(arena, BINDIR, '/');
    struct names to = names_split(arena, PKGLIBEXECDIR, '/');
    size_t shared = 0;
    while (shared < from.count && shared < to.count &&
           strcmp(from.items[shared], to.items[shared]) == 0)
        shared++;
    const char *path = bindir;
    for (size_t i = shared; i < from.count; i++)
        path = path_parent(arena, path);
    for (size_t i = shared; i < to.count; i++)
        path = path_join(arena, path, to.items[i]);
    return path;
}

/* Its own build or installation comes first, so that it is never paired with another release. */
static const char *find_second_program(struct arena *arena, const char *argv0)
{
    const char *own = own_directory(arena, argv0);
    const char *installed = own ? relocated(arena, own) : PKGLIBEXECDIR;
    const char *directories[] = {own, installed, PKGLIBEXECDIR};
    for (size_t i = 0; i < COUNT_OF(directories); i++)
        if (directories[i] && file_exists(path_join(arena, directories[i], second_program)))
            return path_join(arena, directories[i], second_program);
    return path_join(arena, installed, second_program);
}

int cli_hand_over(struct invocation *call)
{
    /* The second program would find a pipe empty, and go by the defaults. */
    const char *config = call->config->path;
    struct stat status;
    if (stat(config, &status) != 0 || !S_ISREG(status.st_mode)) {
        complain("%s sets `imap`, so it must be a regular file", config);
        return EX_CONFIG;
    }
    const char *path = find_second_program(call->arena, call->argv[0]);
    execv(path, call->argv);
    complain("work on a server needs %s (%s); install gitbox-filter again", path, strerror(errno));
    return EX_UNAVAILABLE;
}
