/* Finding a file whose name has changed. The name that it last had is tried first, then those that
 * clients usually give, and only then is its folder read. */
#include "maildir.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "gitbox/base/digest.h"
#include "gitbox/base/file.h"
#include "gitbox/mail/mail.h"

/* A message whose file has a name that we never knew is looked for among the latest so many. */
enum { MAX_RECENT = 500, MAX_RECENT_UNREAD = 5000 };

/* Past these, a folder's names are worth their memory. */
enum { MAX_SCANS = 3 };

struct recent_file {
    struct mailfile file;
    int64_t time;        /* at the start of its name */
    uint64_t message_id; /* a digest */
};

static const char *remembered(const struct mailfolder *folder, const char *key)
{
    return table_get(&folder->names, digest_add(0, span_of(key)));
}

void maildir_remember(const struct mailfile *file, const char *key)
{
    struct mailfolder *folder = file->folder;
    table_set(&folder->names, digest_add(0, span_of(key)),
              file->name ? arena_copy(&folder->arena, file->name) : NULL);
}

struct file_list {
    struct arena *arena;
    struct mailfolder *folder;
    struct places *places;
};

static void list_file(const char *name, void *context)
{
    struct file_list *list = context;
    struct arena scratch = {0};
    const char *key = mailfile_key(list->places ? list->arena : &scratch, name);
    /* A file that a client renamed during the listing must not pass for its own duplicate. */
    if (list->places && !remembered(list->folder, key))
        *ARRAY_PUSH(list->arena, list->places) =
            (struct place){.folder = list->folder->name, .key = key};
    maildir_remember(&(struct mailfile){.folder = list->folder, .name = name}, key);
    arena_free(&scratch);
}

bool maildir_list(struct arena *arena, struct mailfolder *folder, struct places *places)
{
    arena_free(&folder->arena);
    folder->names = (struct table){.arena = &folder->arena};
    folder->is_listed = true;
    return maildir_each_file(
        folder, list_file, &(struct file_list){.arena = arena, .folder = folder, .places = places});
}

static bool is_there(int folder, const char *name)
{
    return name && faccessat(folder, name, F_OK, 0) == 0;
}

/* Tries each mix of the flags that clients set, beside the keyword letters given. */
static const char *guess_in_cur(struct arena *arena, int folder, const char *key,
                                struct span delimiter, uint64_t keywords)
{
    static const char usual[] = "SFRTP";
    for (unsigned mix = 0; mix < 1U << strlen(usual); mix++) {
        uint64_t letters = keywords;
        for (size_t i = 0; usual[i]; i++)
            letters |= mix >> i & 1 ? LETTER(usual[i]) : 0;
        const char *name = mailfile_compose(arena, "cur", span_of(key), delimiter, letters);
        if (is_there(folder, name))
            return name;
    }
    return NULL;
}

static const char *guess(struct arena *arena, int folder, const char *key, struct span delimiter,
                         uint64_t letters)
{
    const char *name = mailfile_compose(arena, "new", span_of(key), delimiter, letters);
    if (is_there(folder, name))
        return name;
    name = guess_in_cur(arena, folder, key, delimiter, letters & ~ALL_FLAGS);
    return name || !(letters & ~ALL_FLAGS) ? name : guess_in_cur(arena, folder, key, delimiter, 0);
}

struct scan {
    struct arena *arena;
    const char *key, *name;
};

static void compare_key(const char *name, void *context)
{
    struct scan *scan = context;
    size_t head = strcspn(scan->key, ","); /* a ",U=" may stand anywhere after it */
    if (strncmp(mailfile_stem(name).data, scan->key, head) == 0 &&
        strcmp(mailfile_key(scan->arena, name), scan->key) == 0)
        scan->name = arena_copy(scan->arena, name);
}

/* For one message no list is kept, so that a delivery's memory does not depend on the mailbox. */
static const char *scan(struct arena *arena, struct mailfolder *folder, const char *key)
{
    struct scan scan = {.arena = arena, .key = key};
    if (folder->scans++ < MAX_SCANS) {
        maildir_each_file(folder, compare_key, &scan);
        return scan.name;
    }
    if (!folder->is_listed || remembered(folder, key))
        maildir_list(arena, folder, NULL);
    return remembered(folder, key) ? arena_copy(arena, remembered(folder, key)) : NULL;
}

bool maildir_find(struct arena *arena, struct maildir *maildir, const struct place *place,
                  const struct labels *labels, enum effort effort, struct mailfile *file)
{
    struct mailfolder *folder = maildir_folder(maildir, place->folder);
    const char *name = remembered(folder, place->key);
    *file = (struct mailfile){.folder = folder, .name = name ? arena_copy(arena, name) : NULL};
    if (name ? file_exists(mailfile_path(arena, file))
             : folder->is_listed && effort == EFFORT_GUESS)
        return name != NULL;
    int fd = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0) {
        /* Then a long run knows all that the folder will hold, and need not guess at names. */
        folder->is_listed |= errno == ENOENT;
        return false;
    }
    uint64_t letters = name ? mailfile_letters(name) : maildir_known_letters(arena, folder, labels);
    file->name = guess(arena, fd, place->key, maildir->delimiter, letters);
    if (!file->name && effort == EFFORT_SCAN) {
        file->name = scan(arena, folder, place->key);
        /* A file that is renamed during a scan can slip through it. */
        file->name =
            file->name ? file->name : guess(arena, fd, place->key, maildir->delimiter, letters);
    }
    close(fd);
    if (file->name)
        maildir_remember(file, place->key);
    return file->name != NULL;
}

static struct found found_of(struct arena *arena, const struct mailfile *file, const char *key)
{
    return (struct found){
        .place = {.folder = file->folder->name, .key = key},
        .role = file->folder->role,
        .labels = maildir_labels(arena, file),
        .untouched = span_starts(span_of(file->name), "new/") && !mailfile_letters(file->name),
        .undo_data = file->name,
    };
}

enum result maildir_open_file(struct arena *arena, struct maildir *maildir,
                              const struct place *place, struct spool *message, struct found *found)
{
    enum { MAX_TRIES = 3 };
    struct mailfolder *folder = maildir_folder(maildir, place->folder);
    struct mailfile file = {.folder = folder, .name = remembered(folder, place->key)};
    int64_t mtime;
    for (int tries = 1; !file.name || !spool_open(message, mailfile_path(arena, &file), &mtime);) {
        if (file.name && errno != ENOENT)
            return RESULT_FAILED;
        if (tries++ == MAX_TRIES ||
            !maildir_find(arena, maildir, place, &(struct labels){0}, EFFORT_SCAN, &file))
            return RESULT_GONE;
    }
    *found = found_of(arena, &file, place->key);
    found->arrival = (time_t)mtime;
    found->size = message->size;
    return RESULT_DONE;
}

enum result maildir_read_flags(struct arena *arena, struct maildir *maildir,
                               const struct place *place, struct found *found)
{
    struct mailfile file;
    if (!maildir_find(arena, maildir, place, &(struct labels){0}, EFFORT_SCAN, &file))
        return RESULT_GONE;
    *found = found_of(arena, &file, place->key);
    return RESULT_DONE;
}

static int latest_first(const void *a, const void *b)
{
    const struct recent_file *left = a, *right = b;
    return (left->time < right->time) - (left->time > right->time);
}

struct gathering {
    struct maildir *maildir;
    bool only_unread;
    size_t limit;
    struct mailfolder *folder;
    struct arena names;
};

/* Moves the names that are kept to another arena, and frees all others. */
static void cut_recent(struct gathering *gathering, struct arena *into)
{
    struct maildir *maildir = gathering->maildir;
    struct arena old = gathering->names;
    gathering->names = (struct arena){0};
    if (maildir->recent.count > gathering->limit) {
        qsort(maildir->recent.items, maildir->recent.count, sizeof *maildir->recent.items,
              latest_first);
        maildir->recent.count = gathering->limit;
    }
    ARRAY_EACH (recent, &maildir->recent)
        recent->file.name = arena_copy(into, recent->file.name);
    arena_free(&old);
}

static void note_if_recent(const char *name, void *context)
{
    struct gathering *gathering = context;
    struct maildir *maildir = gathering->maildir;
    if (gathering->only_unread && (mailfile_letters(name) & FLAG_SEEN))
        return;
    struct recent_file recent = {
        .file = {.folder = gathering->folder, .name = arena_copy(&gathering->names, name)}};
    struct span stem = mailfile_stem(name);
    span_take_number(&stem, &recent.time);
    *ARRAY_PUSH(&maildir->arena, &maildir->recent) = recent;
    if (maildir->recent.count == 4 * gathering->limit)
        cut_recent(gathering, &gathering->names);
}

static void read_recent(struct maildir *maildir, const struct listed_folders *folders,
                        bool only_unread)
{
    struct gathering gathering = {.maildir = maildir,
                                  .only_unread = only_unread,
                                  .limit = only_unread ? MAX_RECENT_UNREAD : MAX_RECENT};
    maildir->has_read_recent = true;
    ARRAY_EACH (listed, folders) {
        gathering.folder = maildir_folder(maildir, listed->name);
        maildir_each_file(gathering.folder, note_if_recent, &gathering);
    }
    cut_recent(&gathering, &maildir->arena);
    ARRAY_EACH (recent, &maildir->recent) {
        struct arena arena = {0};
        struct spool message = spool_new(&arena);
        if (spool_open(&message, mailfile_path(&arena, &recent->file), &(int64_t){0})) {
            struct mail mail = mail_split(buf_span(&message.head));
            recent->message_id = digest_of(span_of(mail_message_id(&arena, &mail)));
        }
        spool_close(&message);
        arena_free(&arena);
    }
}

static void propose(struct arena *arena, struct lookup *lookup, const struct mailfolder *folder,
                    const char *key)
{
    *ARRAY_PUSH(arena, &lookup->candidates) = (struct place){.folder = folder->name, .key = key};
}

static void search_other_folders(struct arena *arena, struct maildir *maildir,
                                 struct lookup *lookup, const struct listed_folders *folders)
{
    ARRAY_EACH (listed, folders) {
        struct mailfile file = {.folder = maildir_folder(maildir, listed->name)};
        if (strcmp(listed->name, lookup->place.folder) != 0 &&
            (file.name = scan(arena, file.folder, lookup->place.key))) {
            maildir_remember(&file, lookup->place.key);
            propose(arena, lookup, file.folder, lookup->place.key);
        }
    }
}

static void search_recent(struct arena *arena, struct maildir *maildir, struct lookup *lookup)
{
    uint64_t wanted = digest_of(span_of(lookup->message_id));
    ARRAY_EACH (recent, &maildir->recent) {
        const struct mailfolder *folder = recent->file.folder;
        if (recent->message_id != wanted ||
            (!lookup->anywhere && strcmp(folder->name, lookup->place.folder) != 0))
            continue;
        const char *key = mailfile_key(arena, recent->file.name);
        maildir_remember(&recent->file, key);
        propose(arena, lookup, folder, key);
    }
}

bool maildir_locate(struct store *store, struct arena *arena, struct lookups *lookups)
{
    struct maildir *maildir = (struct maildir *)store;
    struct listed_folders folders = {0};
    ARRAY_EACH (lookup, lookups) {
        const struct place *place = &lookup->place;
        struct mailfile file;
        if (*place->folder && *place->key &&
            maildir_find(arena, maildir, place, &lookup->labels, EFFORT_SCAN, &file))
            propose(arena, lookup, file.folder, place->key);
        if (lookup->candidates.count || (*place->key && !lookup->anywhere))
            continue;
        if (!folders.count)
            maildir_list_folders(store, arena, &folders);
        if (*place->key)
            search_other_folders(arena, maildir, lookup, &folders);
        if (lookup->candidates.count || !*lookup->message_id)
            continue;
        if (!maildir->has_read_recent)
            read_recent(maildir, &folders, lookups->for_unread);
        search_recent(arena, maildir, lookup);
    }
    return true;
}
