#include "gitbox/store/sources.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "gitbox/base/complain.h"
#include "gitbox/base/progress.h"
#include "gitbox/store.h"

/* A message of a Maildir. There is one for each, so it is small. */
struct source_mail {
    const char *folder;
    size_t path; /* its offset in `paths` */
    time_t date;
    uint32_t flags;
    enum role role;
};

struct source_file {
    const char *path;
    const struct names *trash;
    bool is_maildir, is_open;
    size_t taken;
    struct arena arena; /* of what follows, while it is open */
    struct mbox mbox;
    ARRAY_OF(struct source_mail) mails;
    struct buf paths;
};

struct source_listing {
    struct source_file *file;
    struct store *store;
    const char *folder;
    size_t packed;
};

static void note_mail(const struct lookups *lookups, const struct lookup *lookup,
                      const struct found *found, struct spool *message)
{
    (void)lookup;
    struct source_listing *listing = lookups->context;
    if (maildir_packing(buf_span(&message->head))) {
        listing->packed++;
        return;
    }
    struct source_file *file = listing->file;
    struct arena scratch = {0};
    struct mail mail = mail_split(buf_span(&message->head));
    time_t date = mail_claimed_date(&mail);
    *ARRAY_PUSH(&file->arena, &file->mails) =
        (struct source_mail){.folder = listing->folder,
                             .path = file->paths.len,
                             .date = date ? date : found->arrival,
                             .flags = (uint32_t)found->labels.flags,
                             .role = found->role};
    buf_add_string(&file->paths, listing->store->ops->describe(listing->store, &scratch, found));
    buf_add_byte(&file->paths, '\0');
    arena_free(&scratch);
}

static int by_key(const void *a, const void *b)
{
    return strcmp(((const struct place *)a)->key, ((const struct place *)b)->key);
}

static size_t list_folder(struct source_file *file, struct store *store, const char *folder)
{
    struct arena arena = {0};
    struct places places = {0};
    struct source_listing listing = {
        .file = file,
        .store = store,
        .folder = folder_check(folder) ? "INBOX" : arena_copy(&file->arena, folder)};
    size_t failed = !store->ops->list(store, &arena, folder, &(const char *){""}, &places);
    if (places.count)
        qsort(places.items, places.count, sizeof *places.items, by_key);
    for (size_t i = 0; i < places.count && !progress_interrupted(); i++) {
        struct lookup lookup = {.place = places.items[i]};
        progress_show("Reading", i, places.count);
        store->ops->read(store, &(struct lookups){.items = &lookup,
                                                  .count = 1,
                                                  .extent = EXTENT_HEADER,
                                                  .take = note_mail,
                                                  .context = &listing});
        failed += lookup.result == RESULT_FAILED;
    }
    arena_free(&arena);
    return failed + listing.packed;
}

/* Returns how many folders there are, in either layout. With `failed`, it lists their mail. */
static size_t walk_maildir(struct source_file *file, size_t *failed)
{
    struct arena arena = {0};
    size_t count = 0;
    bool has_inbox = false;
    for (enum layout layout = 0; layout_names[layout]; layout++) {
        struct store *store = maildir_open(file->path, layout);
        store->trash = *file->trash;
        struct listed_folders folders = {0};
        if (!store->ops->folders(store, &arena, &folders) && failed)
            ++*failed;
        ARRAY_EACH (folder, &folders) {
            bool is_inbox = folder_is_inbox(folder->name);
            if (failed && !(is_inbox && has_inbox))
                *failed += list_folder(file, store, folder->name);
            has_inbox = has_inbox || is_inbox;
        }
        count += folders.count;
        store->ops->close(store);
    }
    arena_free(&arena);
    return count;
}

static int by_date(const void *a, const void *b)
{
    const struct source_mail *left = a, *right = b;
    if (left->date != right->date)
        return left->date < right->date ? -1 : 1;
    return (left->path > right->path) - (left->path < right->path);
}

static enum mbox_status open_mbox(struct source_file *file)
{
    file->is_open = true;
    return mbox_open(&file->arena, file->path, &file->mbox);
}

static void open_maildir(struct sources *sources, struct source_file *file)
{
    file->is_open = true;
    file->paths = (struct buf){.arena = &file->arena};
    walk_maildir(file, &sources->failed);
    if (file->mails.count)
        qsort(file->mails.items, file->mails.count, sizeof *file->mails.items, by_date);
}

static void close_file(struct source_file *file)
{
    if (file->is_open && !file->is_maildir)
        mbox_close(&file->mbox);
    file->is_open = false;
    arena_free(&file->arena);
}

/* A pipe cannot be reopened, so it stays open. */
static enum mbox_status check(struct source_file *file)
{
    struct stat about;
    file->is_maildir =
        strcmp(file->path, "-") != 0 && stat(file->path, &about) == 0 && S_ISDIR(about.st_mode);
    if (file->is_maildir) {
        if (walk_maildir(file, NULL))
            return MBOX_OK;
        complain("%s is a directory, but no Maildir; name the files in it", file->path);
        return MBOX_NOT_MAIL;
    }
    enum mbox_status status = open_mbox(file);
    if (file->mbox.size || status != MBOX_OK)
        close_file(file);
    return status;
}

/* It may be meant to come back, or have been caught by a wildcard. */
static void warn_if_thrown_away(struct arena *arena, const struct source_file *file)
{
    struct span name = span_of(file->path);
    span_take_suffix(&name, "/");
    span_take_suffix(&name, ".mbox");
    while (span_find(name, "/"))
        span_take_until(&name, '/');
    span_take(&name, ".");
    if (role_discards(folder_role(file->trash, arena_string(arena, name))))
        complain("%s is named like trash or junk; what is not marked as deleted in it is taken for "
                 "live mail",
                 file->path);
}

enum mbox_status sources_open(struct arena *arena, const struct names *paths,
                              const struct names *trash, struct sources *sources)
{
    enum mbox_status status = MBOX_OK;
    *sources = (struct sources){0};
    ARRAY_EACH (path, paths)
        *ARRAY_PUSH(arena, &sources->files) = (struct source_file){.path = *path, .trash = trash};
    ARRAY_EACH (file, &sources->files) {
        enum mbox_status own = check(file);
        status = status == MBOX_OK ? own : status;
        if (own == MBOX_OK)
            warn_if_thrown_away(arena, file);
    }
    return status;
}

void sources_close(struct sources *sources)
{
    ARRAY_EACH (file, &sources->files)
        close_file(file);
    if (sources->foreign > sources->understood)
        complain("most of Gmail's labels here are not its English, French or German ones, so what "
                 "is read, starred or in the trash may not be known");
}

static void start_again(struct spool *message)
{
    spool_close(message);
    *message = spool_new(message->head.arena);
}

/* A file's name has the marks. Any in its header are left over from an mbox. */
static bool next_of_maildir(struct sources *sources, struct source_file *file,
                            struct spool *message, struct origin *origin)
{
    if (!file->is_open)
        open_maildir(sources, file);
    while (file->taken < file->mails.count) {
        const struct source_mail *mail = &file->mails.items[file->taken++];
        const char *path = file->paths.data + mail->path;
        *origin = (struct origin){.file = file->path,
                                  .number = file->taken,
                                  .folder = mail->folder,
                                  .marks = {.flags = mail->flags, .role = mail->role}};
        if (spool_open(message, path, &(int64_t){0})) {
            if (message->size == message->head.len)
                spool_close(message); /* a batch has more messages than a process has files */
            return true;
        }
        if (errno == ENOENT)
            complain("%s was renamed or removed before it could be read", path);
        sources->failed++;
        start_again(message);
    }
    return false;
}

static bool next_of_mbox(struct sources *sources, struct source_file *file, struct spool *message,
                         struct origin *origin)
{
    bool is_open = file->is_open || open_mbox(file) == MBOX_OK;
    if (!is_open || !mbox_next(&file->mbox, message)) {
        sources->failed += (!is_open || file->mbox.failed) && !progress_interrupted();
        start_again(message);
        return false;
    }
    struct mail mail = mail_split(buf_span(&message->head));
    *origin = (struct origin){.file = file->mbox.name,
                              .number = ++file->taken,
                              .folder = "INBOX",
                              .marks = saved_marks_read(&mail)};
    sources->understood += origin->marks.gmail == GMAIL_UNDERSTOOD;
    sources->foreign += origin->marks.gmail == GMAIL_FOREIGN && !origin->marks.role;
    return true;
}

bool sources_next(struct sources *sources, const char *label, struct spool *message,
                  struct origin *origin)
{
    for (; sources->current < sources->files.count && !progress_interrupted(); sources->current++) {
        struct source_file *file = &sources->files.items[sources->current];
        if ((file->is_maildir ? next_of_maildir : next_of_mbox)(sources, file, message, origin)) {
            uint64_t size = file->mbox.size;
            progress_show(label, size ? file->mbox.consumed : file->taken,
                          size ? size : file->mails.count);
            return true;
        }
        close_file(file);
    }
    return false;
}
