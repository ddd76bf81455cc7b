/* Many IMAP clients show only the folders that are subscribed to. */
#include "store/maildir/maildir.h"

#include <unistd.h>

#include "base/complain.h"
#include "base/file.h"
#include "base/lock.h"

static const char version_2[] = "V\t2\n\n";

static bool add_subscription(struct arena *arena, const struct maildir *maildir, const char *path,
                             const char *dir)
{
    struct span text;
    if (!file_read_text(arena, path, &text))
        return false;
    if (text.len == 0)
        text = span_of(version_2);
    /* Version 2 puts a tab between levels, and version 1 the layout's own separator. */
    struct names levels = names_split(arena, dir, maildir->layout == LAYOUT_FS ? '/' : '.');
    const char *separator = span_starts(text, "V\t2\n")    ? "\t"
                            : maildir->layout == LAYOUT_FS ? "/"
                                                           : ".";
    const char *name = names_join(arena, &levels, separator);
    if (span_has_line(text, name))
        return true;
    struct buf grown = {arena};
    buf_add(&grown, text);
    buf_add_string(&grown, text.data[text.len - 1] == '\n' ? "" : "\n");
    buf_add_string(&grown, arena_printf(arena, "%s\n", name));
    return file_replace(path, buf_span(&grown), 0);
}

void maildir_subscribe(struct arena *arena, const struct maildir *maildir,
                       const struct mailfolder *folder)
{
    const char *path = path_join(arena, maildir->root, "subscriptions");
    const char *lock = path_join(arena, maildir->root, "subscriptions.lock");
    if (!file_exists(path))
        return;
    if (!lock_dotfile(arena, lock)) {
        complain_errno("take the lock", lock);
        return;
    }
    if (!add_subscription(arena, maildir, path, folder->dir))
        complain_errno("add a new folder to", path);
    unlink(lock);
}
