/* Dovecot's keywords: each folder's dovecot-keywords file gives meanings to the letters a to z. */
#include "maildir.h"

#include <errno.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gitbox/base/complain.h"
#include "gitbox/base/file.h"
#include "gitbox/base/lock.h"

enum { SLOTS = 26 };

struct keyword_map {
    const char *path;
    struct span text;
    const char *names[SLOTS];
    bool unreadable;
};

static uint64_t letter_of(int slot)
{
    return LETTER('a') << slot;
}

static struct keyword_map read_map(struct arena *arena, const struct mailfolder *folder)
{
    struct keyword_map map = {.path = path_join(arena, folder->path, "dovecot-keywords"),
                              .text = span_of("")};
    map.unreadable = !file_read_text(arena, map.path, &map.text) && errno != ENOENT;
    struct span rest = map.text, line;
    int64_t slot;
    while (span_take_line(&rest, &line))
        if (span_take_number(&line, &slot) && slot < SLOTS && span_take(&line, " "))
            map.names[slot] = arena_string(arena, span_trim(line));
    return map;
}

/* The slot that holds `name`, or with NULL a free one; -1 if there is none. */
static int find_slot(const struct keyword_map *map, const char *name)
{
    for (int slot = 0; slot < SLOTS; slot++)
        if (name ? map->names[slot] && strcasecmp(map->names[slot], name) == 0 : !map->names[slot])
            return slot;
    return -1;
}

static bool can_grow_for(const struct keyword_map *map, const struct names *keywords)
{
    ARRAY_EACH (keyword, keywords)
        if (find_slot(map, *keyword) < 0)
            return !map->unreadable && find_slot(map, NULL) >= 0;
    return false;
}

static void append_to_map(struct arena *arena, struct keyword_map map, const struct names *keywords)
{
    struct buf text = {.arena = arena};
    buf_add(&text, span_trim_end(map.text));
    buf_add_string(&text, text.len ? "\n" : "");
    ARRAY_EACH (keyword, keywords) {
        int slot = find_slot(&map, NULL);
        if (find_slot(&map, *keyword) >= 0 || slot < 0)
            continue;
        map.names[slot] = *keyword;
        buf_add_string(&text, arena_printf(arena, "%d %s\n", slot, *keyword));
    }
    /* Dovecot rereads the file only if its mtime has changed, in whole seconds. */
    struct stat old;
    time_t mtime = time(NULL);
    if (stat(map.path, &old) == 0 && old.st_mtime >= mtime)
        mtime = old.st_mtime + 1;
    if (!file_replace(map.path, buf_span(&text), mtime))
        complain_errno("write", map.path);
}

static void grow_map(struct arena *arena, struct maildir *maildir, const struct mailfolder *folder,
                     const struct names *keywords)
{
    if (!file_exists(path_join(arena, folder->path, "tmp")) &&
        !maildir_create(arena, maildir, folder))
        return;
    const char *lock = path_join(arena, folder->path, "dovecot-uidlist.lock");
    if (!lock_dotfile(arena, lock)) {
        complain_errno("take the lock", lock);
        return;
    }
    struct keyword_map map = read_map(arena, folder);
    if (can_grow_for(&map, keywords))
        append_to_map(arena, map, keywords);
    unlink(lock);
    maildir_touched(maildir, map.path);
}

uint64_t maildir_letters(struct arena *arena, struct maildir *maildir,
                         const struct mailfolder *folder, const struct labels *labels)
{
    uint64_t letters = labels->flags;
    if (labels->keywords.count == 0)
        return letters;
    struct keyword_map map = read_map(arena, folder);
    if (can_grow_for(&map, &labels->keywords)) {
        grow_map(arena, maildir, folder, &labels->keywords);
        map = read_map(arena, folder);
    }
    ARRAY_EACH (keyword, &labels->keywords) {
        int slot = find_slot(&map, *keyword);
        if (slot >= 0)
            letters |= letter_of(slot);
        else
            complain("keyword %s is not set: %s %s", *keyword, map.path,
                     find_slot(&map, NULL) < 0 ? "has all 26 slots taken" : "cannot be updated");
    }
    return letters;
}

uint64_t maildir_known_letters(struct arena *arena, const struct mailfolder *folder,
                               const struct labels *labels)
{
    uint64_t letters = labels->flags;
    if (labels->keywords.count == 0)
        return letters;
    struct keyword_map map = read_map(arena, folder);
    ARRAY_EACH (keyword, &labels->keywords) {
        int slot = find_slot(&map, *keyword);
        letters |= slot < 0 ? 0 : letter_of(slot);
    }
    return letters;
}

struct labels maildir_labels(struct arena *arena, const struct mailfile *file)
{
    uint64_t letters = mailfile_letters(file->name);
    struct labels labels = {.flags = letters & ALL_FLAGS};
    if (letters == labels.flags)
        return labels;
    struct keyword_map map = read_map(arena, file->folder);
    for (int slot = 0; slot < SLOTS; slot++)
        if ((letters & letter_of(slot)) && map.names[slot])
            names_add(arena, &labels.keywords, map.names[slot]);
    return labels;
}

uint64_t maildir_unmapped(struct arena *arena, const struct mailfolder *folder, uint64_t letters)
{
    letters &= ~ALL_FLAGS;
    if (!letters)
        return 0;
    struct keyword_map map = read_map(arena, folder);
    for (int slot = 0; slot < SLOTS; slot++)
        if (map.names[slot])
            letters &= ~letter_of(slot);
    return letters;
}
