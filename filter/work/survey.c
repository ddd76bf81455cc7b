/* A sweep's list of the Maildir's files. */
#include "work/sweep.h"

#include <stdlib.h>
#include <string.h>

#include "base/digest.h"

static int by_base(const void *a, const void *b)
{
    const struct item *left = a, *right = b;
    int order = strcmp(left->base, right->base);
    order = order ? order : strcmp(left->dir, right->dir);
    return order ? order : strcmp(left->file.name, right->file.name);
}

static bool is_selected(struct sweep *sweep, const char *dir)
{
    ARRAY_EACH (named, &sweep->options->dirs)
        if (strcmp(*named, dir) == 0)
            return true;
    return sweep->options->dirs.count == 0 &&
           !folder_is_special(folder_of_dir(&sweep->arena, sweep->session->config->layout, dir));
}

static void add_folder(struct sweep *sweep, const char *dir)
{
    struct arena *arena = &sweep->arena, listing = {0};
    struct mailfiles files = {0};
    bool selected = is_selected(sweep, dir);
    if (!maildir_list_files(&listing, &sweep->session->maildir, dir, &files))
        sweep->summary->failed++;
    ARRAY_EACH (file, &files) {
        *ARRAY_PUSH(arena, &sweep->files) = (struct item){
            .file = {dir, arena_string(arena, span_of(file->name))},
            .base = mailfile_base(arena, file->name),
            .first_dir = dir,
            .dir = dir,
            .in_scope = selected && !(mailfile_letters(file->name) & FLAG_TRASHED),
        };
    }
    arena_free(&listing);
}

/* A file that a client renamed during the listing is there twice, and must not pass for its own
 * duplicate. Its name in cur/ sorts first, and stays. */
static void drop_second_names(struct sweep *sweep)
{
    size_t kept = 0;
    ARRAY_EACH (item, &sweep->files) {
        const struct item *last = kept ? &sweep->files.items[kept - 1] : NULL;
        if (!last || last->dir != item->dir || strcmp(last->base, item->base) != 0)
            sweep->files.items[kept++] = *item;
    }
    sweep->files.count = kept;
}

bool survey_list(struct sweep *sweep)
{
    struct names dirs = {0};
    bool ok = maildir_list_folders(&sweep->arena, &sweep->session->maildir, &dirs);
    ARRAY_EACH (dir, &dirs)
        add_folder(sweep, *dir);
    if (sweep->files.count)
        qsort(sweep->files.items, sweep->files.count, sizeof *sweep->files.items, by_base);
    drop_second_names(sweep);
    sweep->summary->failed += !ok;
    return ok || dirs.count;
}

static int is_base_of(const void *base, const void *item)
{
    return strcmp(base, ((const struct item *)item)->base);
}

struct item *survey_find(const struct sweep *sweep, const char *base, const char *dir)
{
    struct item *first = sweep->files.items, *any = NULL;
    if (sweep->files.count)
        any = bsearch(base, first, sweep->files.count, sizeof *first, is_base_of);
    if (!any || !dir)
        return any;
    struct item *item = any;
    while (item > first && is_base_of(base, item - 1) == 0)
        item--;
    for (; item < first + sweep->files.count && is_base_of(base, item) == 0; item++)
        if (strcmp(item->dir, dir) == 0)
            return item;
    return any;
}

struct item *survey_find_copy(const struct sweep *sweep, const struct copy *copy)
{
    /* Another folder's file can have the same name, and be another message. */
    struct item *item = *copy->base ? survey_find(sweep, copy->base, copy->dir) : NULL;
    return item && (!item->examined || item->id == copy->id) ? item : NULL;
}

const struct notice *survey_read(struct arena *arena, struct sweep *sweep, struct item *item)
{
    struct mailfile file = item->file;
    struct spool message = spool_new(arena);
    const struct notice *notice = NULL;
    enum change_result result =
        maildir_read(arena, &sweep->session->maildir, &file, &message, &item->mtime);
    /* Undated mail is as old as its file. Backups and syncs set any time, so it bounds no other. */
    if (result == CHANGE_DONE) {
        time_t now = time(NULL);
        struct mail mail = mail_split(buf_span(&message.head));
        bool undated = !mail_field(&mail, "Date").len && !mail_field(&mail, "Received").len;
        now = undated && item->mtime > 0 && item->mtime < now ? (time_t)item->mtime : now;
        notice = pipeline_recognise(arena, sweep->session, &message, now).notice;
    }
    spool_close(&message);
    if (file.name != item->file.name)
        item->file.name = arena_string(&sweep->arena, span_of(file.name));
    sweep->summary->failed += result == CHANGE_FAILED;
    item->examined = result == CHANGE_DONE;
    item->id = notice ? notice->id : 0;
    item->date = notice ? notice->date : 0;
    return notice;
}

uint64_t survey_key(const struct item *item)
{
    return digest_add(digest_of(span_of(item->dir)), span_of(item->base));
}
