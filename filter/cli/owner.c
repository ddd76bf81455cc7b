#include "owner.h"

#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gitbox/base/file.h"

/* Of a file, or else of the directory in which it would be made. */
struct owner {
    const char *path;
    uid_t uid;
    gid_t gid;
    bool exists;
    bool is_anyones; /* it would be made in a directory such as /tmp */
};

static struct owner owner_of(struct arena *arena, const char *path)
{
    struct stat status = {0};
    const char *nearest = path;
    while (lstat(nearest, &status) != 0 && strcmp(nearest, path_parent(arena, nearest)) != 0)
        nearest = path_parent(arena, nearest);
    /* A user's link is the user's, wherever it leads. */
    if (S_ISLNK(status.st_mode) && status.st_uid == 0 && stat(nearest, &status) != 0)
        status.st_mode = 0;
    return (struct owner){
        .path = path,
        .uid = status.st_uid,
        .gid = status.st_gid,
        .exists = nearest == path,
        .is_anyones = nearest != path && status.st_uid == 0 && (status.st_mode & S_IWOTH),
    };
}

static const char *owner_name(struct arena *arena, const struct owner *owner)
{
    const struct passwd *user = getpwuid(owner->uid);
    return user ? arena_copy(arena, user->pw_name)
                : arena_printf(arena, "user %lu", (unsigned long)owner->uid);
}

/* The owner of virtual users' mail need not have an account. */
static bool become(const struct owner *owner)
{
    if (owner->uid == geteuid())
        return true;
    const struct passwd *user = getpwuid(owner->uid);
    gid_t gid = user ? user->pw_gid : owner->gid;
    int failed = user ? initgroups(user->pw_name, gid) : setgroups(1, &gid);
    if (failed || setgid(gid) != 0 || setuid(owner->uid) != 0)
        return complain_errno("act as the owner of", owner->path);
    return true;
}

static bool refuse(struct arena *arena, const struct owner *one, const struct owner *other)
{
    return complain("%s is %s's, but %s is %s's; run this as the mailbox's owner, or name only "
                    "that user's files",
                    one->path, owner_name(arena, one), other->path, owner_name(arena, other));
}

bool owner_assume(struct invocation *call)
{
    if (geteuid() != 0)
        return true;
    /* Root's own configuration may serve any user; a user's is not even read as root. */
    struct arena *arena = call->arena;
    struct owner chosen = owner_of(arena, cli_config_path(call));
    if (!become(&chosen))
        return false;
    if (call->command->run == run_init)
        return true;
    cli_load_config(call);

    const char *named = cli_option_path(call, OPT_MAILDIR);
    struct owner ledger = owner_of(arena, call->ledger_path);
    struct owner maildir = owner_of(arena, named ? named : call->config->maildir);
    if (chosen.uid == 0)
        chosen = ledger.uid ? ledger : maildir;
    if (ledger.uid != chosen.uid && !ledger.is_anyones)
        return refuse(arena, &chosen, &ledger);
    /* Many commands need no Maildir, so one that root does not have is no obstacle. */
    if (maildir.uid != chosen.uid && (maildir.uid || maildir.exists))
        return refuse(arena, &chosen, &maildir);
    return become(&chosen);
}
