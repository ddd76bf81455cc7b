/* Many IMAP clients show only the folders that are subscribed to. */
#include "maildir.h"

#include <errno.h>
#include <unistd.h>

#include "gitbox/base/complain.h"
#include "gitbox/base/digest.h"
#include "gitbox/base/file.h"
#include "gitbox/base/lock.h"

static const char version_2[] = "V\t2\n\n";

static bool add_subscriptions(struct arena *arena, const struct maildir *maildir, const char *path)
{
    struct span text = span_of("");
    if (!file_read_text(arena, path, &text) && errno != ENOENT)
        return false;
    if (text.len == 0)
        text = span_of(version_2);
    struct table listed = {.arena = arena};
    for (struct span rest = text, line; span_take_line(&rest, &line);)
        table_set(&listed, digest_add(0, line), &listed);
    struct buf grown = {.arena = arena};
    buf_add(&grown, text);
    buf_add_string(&grown, text.data[text.len - 1] == '\n' ? "" : "\n");
    size_t before = grown.len;
    /* Version 2 puts a tab between levels, and version 1 the layout's own separator. */
    const char *own = maildir->layout == LAYOUT_FS ? "/" : ".";
    ARRAY_EACH (dir, &maildir->unsubscribed) {
        struct names levels = names_split(arena, *dir, *own);
        const char *name = names_join(arena, &levels, span_starts(text, "V\t2\n") ? "\t" : own);
        if (!table_get(&listed, digest_add(0, span_of(name))))
            buf_add_string(&grown, arena_printf(arena, "%s\n", name));
    }
    return grown.len == before || file_replace(path, buf_span(&grown), 0);
}

void maildir_subscribe(struct maildir *maildir)
{
    if (maildir->unsubscribed.count == 0)
        return;
    struct arena arena = {0};
    const char *path = path_join(&arena, maildir->root, "subscriptions");
    const char *lock = path_join(&arena, maildir->root, "subscriptions.lock");
    if (lock_dotfile(&arena, lock)) {
        if (!add_subscriptions(&arena, maildir, path))
            complain_errno("add a new folder to", path);
        unlink(lock);
    } else {
        complain_errno("take the lock", lock);
    }
    maildir->unsubscribed = (struct names){0};
    arena_free(&arena);
}
