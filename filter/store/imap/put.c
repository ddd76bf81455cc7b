/* The only message that is ever uploaded is the digest, which is small, text and our own. */
#include "gitbox/base/complain.h"
#include "internal.h"

bool imap_put(struct store *store, struct arena *arena, struct new_message *message)
{
    struct imap *imap = imap_of(store);
    if (!imap_connect(store))
        return false;
    const struct imap_folder *folder = directory_folder(&imap->directory, message->folder);
    struct span rest, line;
    INSIST(folder->quoted);
    if (!spool_load(arena, message->spool, SIZE_MAX, &rest))
        return false;
    struct buf literal = {.arena = arena};
    while (span_take_line(&rest, &line)) {
        buf_add(&literal, line);
        buf_add_string(&literal, "\r\n");
    }
    struct client *client = &imap->client;
    imap->directory.status_time = 0;
    enum answer answer =
        client_begin(client, arena_printf(arena, "APPEND %s {%zu}", folder->quoted, literal.len));
    if (answer == ANSWER_CONTINUE && channel_write(&client->channel, buf_span(&literal)))
        answer = client_continue(client, "");
    message->place = (struct place){.folder = folder->name, .key = ""};
    message->is_stored = client_finish(client, answer) == ANSWER_OK;
    return message->is_stored || client_refused(client, "store in", folder->name);
}
