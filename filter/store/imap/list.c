/* Keys, and listing them. A cursor is the key that the next message to arrive could get. */
#include <inttypes.h>

#include "internal.h"

const char *imap_key(struct arena *arena, uint32_t validity, uint32_t uid)
{
    return arena_printf(arena, "%" PRIu32 ".%" PRIu32, validity, uid);
}

uint32_t imap_key_uid(const char *key, uint32_t validity)
{
    struct span rest = span_of(key);
    uint32_t its_validity, uid;
    bool is_key = response_take_number(&rest, &its_validity) && span_take(&rest, ".") &&
                  response_take_number(&rest, &uid) && !rest.len;
    return is_key && its_validity == validity ? uid : 0;
}

/* STATUS spares the server from opening the folder, but may be stale for the selected one. A caller
 * that has a cursor for one folder has them for the others, so all are asked about at once. */
static bool has_nothing_new(struct imap *imap, struct imap_folder *folder, const char *cursor)
{
    const struct folder_status *status = &folder->status;
    if (folder == imap->selection.folder)
        return false;
    if (*cursor && !directory_has_status(&imap->directory))
        directory_refresh_status(&imap->directory);
    if (!directory_has_status(&imap->directory) || !status->mark.validity || !status->mark.next)
        return false;
    /* It is taken for empty only if both of its numbers say so. */
    if (status->mark.next == 1)
        return status->is_empty;
    return imap_key_uid(cursor, status->mark.validity) == status->mark.next;
}

/* Whether the server has told of new mail in the selected folder, so that opening it again would
 * tell no more. Only a fresh UIDNEXT shows whether a cursor beyond all that we know is sound. */
static bool is_announced(const struct imap *imap, const struct imap_folder *folder,
                         const char *cursor)
{
    const struct selection *selection = &imap->selection;
    return folder == selection->folder && imap->client.view.has_grown &&
           imap_key_uid(cursor, selection->mark.validity) <= selection->mark.next;
}

static void add_places(struct arena *arena, const char *folder, uint32_t validity,
                       const struct uids *uids, struct places *places)
{
    ARRAY_EACH (uid, uids)
        *ARRAY_PUSH(arena, places) =
            (struct place){.folder = folder, .key = imap_key(arena, validity, *uid)};
}

/* Lists the selected folder from the cursor on, and raises its mark past its mail. It
 * `is_counted` if its status has told of mail. */
static bool list_since(struct imap *imap, struct arena *arena, const char *name, const char *cursor,
                       bool is_counted, struct places *places)
{
    struct view *view = &imap->client.view;
    struct watermark *mark = &imap->selection.mark;
    uint32_t first = imap_key_uid(cursor, mark->validity);
    if (!first || (mark->next && first > mark->next)) /* the server may have been restored */
        first = 1;
    bool has_none =
        view->exists ? first > 1 && first == mark->next && !view->has_grown : !is_counted;
    view->has_grown = false;
    struct arena scratch = {0};
    struct uids uids = {0};
    bool listed = has_none || uids_from(&imap->client, &scratch, name, first, &uids);
    if (listed) {
        add_places(arena, name, mark->validity, &uids, places);
        uint32_t past = uids.count ? uids.items[uids.count - 1] + 1 : first;
        mark->next = past > mark->next ? past : mark->next;
    }
    view->has_grown |= !listed;
    arena_free(&scratch);
    return listed;
}

/* Opens and searches a folder in one round trip, as each command does with the mute and done
 * folders. Anything but a plain answer is left to the slow way. */
static bool list_at_once(struct imap *imap, struct arena *arena, struct imap_folder *folder,
                         const char *name, struct places *places)
{
    struct arena scratch = {0};
    struct uids uids = {0};
    struct hits hits = {.arena = &scratch, .uids = &uids};
    struct query query = {.folder = folder,
                          .command = "UID SEARCH UID 1:*",
                          .reader = {.take = uids_take, .context = &hits}};
    imap_query(imap, &(struct queries){.items = &query, .count = 1}, 0);
    uids_sort(&uids);
    bool is_plain = query.is_answered && !hits.is_garbled && uids.count &&
                    uids.count == imap->client.view.exists &&
                    uids.items[uids.count - 1] < imap->selection.mark.next;
    if (is_plain)
        add_places(arena, name, query.validity, &uids, places);
    arena_free(&scratch);
    return is_plain;
}

bool imap_list(struct store *store, struct arena *arena, const char *name, const char **cursor,
               struct places *places)
{
    struct imap *imap = imap_of(store);
    if (!imap_connect(store))
        return false;
    struct imap_folder *folder = directory_folder(&imap->directory, name);
    bool has_no_news = has_nothing_new(imap, folder, *cursor), is_counted = folder->status.has_mail;
    if (has_no_news) {
        folder->listed = folder->status.mark;
        if (!folder->seen.next)
            folder->seen = folder->listed;
    } else if (!**cursor && is_counted && list_at_once(imap, arena, folder, name, places)) {
        folder->listed = imap->selection.mark;
    } else {
        enum result opened = is_announced(imap, folder, *cursor)
                                 ? RESULT_DONE
                                 : imap_reopen(imap, folder, ACCESS_READ);
        if (opened == RESULT_GONE) {
            folder->listed = (struct watermark){.next = 1};
            *cursor = "";
            return true;
        }
        if (opened != RESULT_DONE || !list_since(imap, arena, name, *cursor, is_counted, places))
            return false;
        folder->listed = folder->seen = imap->selection.mark;
    }
    *cursor = imap_key(arena, folder->listed.validity, folder->listed.next);
    return true;
}
