/* Reading a Maildir's directories: which folders and files it has, and how it names them. */
#include "maildir.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gitbox/base/complain.h"
#include "gitbox/base/digest.h"
#include "gitbox/base/file.h"

enum { MAX_LEVELS_ASTRAY = 4, SAMPLED_NAMES = 20 };

/* Visits the entries of `subdir` in `path`, with that before their names. If it is missing it has
 * none. */
static bool each_entry(const char *path, const char *subdir, void (*visit)(const char *, void *),
                       void *context)
{
    struct arena arena = {0};
    const char *directory = path_join(&arena, path, subdir);
    struct buf name = {.arena = &arena};
    buf_add_string(&name, *subdir ? path_join(&arena, subdir, "x") : "x");
    size_t start = name.len - 1;
    DIR *listing = opendir(directory);
    for (const struct dirent *entry; listing && (errno = 0, entry = readdir(listing));) {
        name.len = start;
        buf_add_string(&name, entry->d_name);
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            visit(buf_string(&name), context);
    }
    bool ok =
        errno == 0 || errno == ENOENT || errno == ENOTDIR || complain_errno("list", directory);
    if (listing)
        closedir(listing);
    arena_free(&arena);
    return ok;
}

struct visitor {
    void (*visit)(const char *, void *);
    void *context;
};

static void visit_unless_hidden(const char *name, void *context)
{
    const struct visitor *visitor = context;
    if (!span_starts(mailfile_stem(name), "."))
        visitor->visit(name, visitor->context);
}

bool maildir_each_file(const struct mailfolder *folder, void (*visit)(const char *name, void *),
                       void *context)
{
    struct visitor visitor = {.visit = visit, .context = context};
    return each_entry(folder->path, "new", visit_unless_hidden, &visitor) &&
           each_entry(folder->path, "cur", visit_unless_hidden, &visitor);
}

struct walk {
    struct arena *arena;
    const struct maildir *maildir;
    struct names *dirs;
    struct names *links; /* to directories, put off until the others are known */
    struct table *known; /* the directories of the layout, by identity_of() */
    const char **stray;
    const char *dir;
    int levels_astray; /* since the layout was left */
    bool ok;
};

static bool walk_directory(struct walk walk);

static void walk_child(const char *name, void *context)
{
    struct walk *walk = context, child = *walk;
    bool fits =
        walk->maildir->layout == LAYOUT_MAILDIRPP ? name[0] == '.' && !*walk->dir : name[0] != '.';
    child.levels_astray += !fits || walk->levels_astray;
    if (folder_level_is_reserved(span_of(name)) || child.levels_astray > MAX_LEVELS_ASTRAY ||
        (child.levels_astray && (!walk->stray || *walk->stray)))
        return;
    child.dir = path_join(walk->arena, walk->dir, name);
    const char *path = path_join(walk->arena, walk->maildir->root, child.dir);
    struct stat status;
    if (lstat(path, &status) != 0)
        return;
    if (S_ISLNK(status.st_mode) && !child.levels_astray)
        names_add(walk->arena, walk->links, child.dir);
    if (S_ISDIR(status.st_mode) && (!child.levels_astray || access(path, R_OK) == 0))
        walk->ok = walk_directory(child) && walk->ok;
}

static uint64_t identity_of(const char *path)
{
    char resolved[PATH_MAX];
    return digest_add(0, span_of(realpath(path, resolved) ? resolved : path));
}

static bool walk_directory(struct walk walk)
{
    struct arena *arena = walk.arena;
    const char *path = path_join(arena, walk.maildir->root, walk.dir);
    if (!walk.levels_astray) {
        uint64_t identity = identity_of(path);
        if (table_get(walk.known, identity))
            return true; /* its mail would count twice */
        table_set(walk.known, identity, walk.known);
    }
    if (file_exists(path_join(arena, path, "cur")) || file_exists(path_join(arena, path, "new"))) {
        if (walk.levels_astray)
            *walk.stray = walk.dir;
        else
            names_add(arena, walk.dirs, walk.dir);
    }
    if (*walk.dir && walk.maildir->layout == LAYOUT_MAILDIRPP && !walk.stray)
        return true;
    return each_entry(path, "", walk_child, &walk) && walk.ok;
}

/* A link to what is no folder may lead to any number of directories. */
static bool is_link_followed(const struct walk *walk)
{
    const char *link = path_join(walk->arena, walk->maildir->root, walk->dir);
    const char *cur = path_join(walk->arena, link, "cur");
    struct stat root, target;
    if (access(cur, R_OK) != 0 || stat(cur, &target) != 0 || stat(walk->maildir->root, &root) != 0)
        return false;
    if (root.st_dev != target.st_dev && walk->stray)
        complain("%s is left out: it is a link to another file system, so its mail cannot be moved",
                 link);
    return root.st_dev == target.st_dev;
}

bool maildir_walk(struct arena *arena, const struct maildir *maildir, struct names *dirs,
                  const char **stray)
{
    struct names links = {0};
    struct table known = {.arena = arena};
    struct walk walk = {.arena = arena,
                        .maildir = maildir,
                        .dirs = dirs,
                        .links = &links,
                        .known = &known,
                        .stray = stray,
                        .dir = "",
                        .ok = true};
    bool ok = walk_directory(walk);
    /* Of two links to one directory, the same must win each time. */
    names_sort(&links);
    for (size_t i = 0; i < links.count; i++) {
        walk.dir = links.items[i];
        if (is_link_followed(&walk))
            ok = walk_directory(walk) && ok;
    }
    return ok;
}

const char *maildir_listed_dir(struct arena *arena, const struct maildir *maildir, const char *dir)
{
    const char *path = path_join(arena, maildir->root, dir);
    struct names dirs = {0};
    struct stat status;
    if (*dir && lstat(path, &status) == 0 && S_ISLNK(status.st_mode))
        maildir_walk(arena, maildir, &dirs, NULL);
    ARRAY_EACH (listed, &dirs)
        if (identity_of(path_join(arena, maildir->root, *listed)) == identity_of(path))
            return *listed;
    return dir;
}

/* Among others the colon wins: those may be files that were copied in from elsewhere. */
static bool sample_delimiter(struct arena *arena, struct maildir *maildir, const char *dir)
{
    static const char *const subdirs[] = {"cur", "new"};
    const char *path = path_join(arena, maildir->root, dir);
    for (size_t i = 0; i < COUNT_OF(subdirs) && !maildir->delimiter.len; i++) {
        DIR *listing = opendir(path_join(arena, path, subdirs[i]));
        const struct dirent *entry;
        for (int n = 0; listing && n < SAMPLED_NAMES && (entry = readdir(listing)); n++) {
            struct span seen = mailfile_delimiter(path_join(arena, subdirs[i], entry->d_name));
            if (seen.len && !span_is(maildir->delimiter, ":"))
                maildir->delimiter = span_of(arena_string(&maildir->arena, seen));
        }
        if (listing)
            closedir(listing);
    }
    return maildir->delimiter.len;
}

struct span maildir_delimiter(struct maildir *maildir, const struct mailfolder *nearest)
{
    struct arena arena = {0};
    struct names dirs = {0};
    if (!maildir->delimiter.len && !sample_delimiter(&arena, maildir, nearest->dir) &&
        !sample_delimiter(&arena, maildir, maildir->inbox))
        maildir_walk(&arena, maildir, &dirs, NULL);
    ARRAY_EACH (dir, &dirs)
        if (sample_delimiter(&arena, maildir, *dir))
            break;
    arena_free(&arena);
    return maildir->delimiter = maildir->delimiter.len ? maildir->delimiter : span_of(":");
}
