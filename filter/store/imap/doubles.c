/* Without MOVE, a computer that vanishes between its COPY and its expunge leaves mail in both
 * folders, and only its own journal knows. So it notes in the claim what it is about to copy, and
 * the next holder finishes the move. */
#include <inttypes.h>

#include "gitbox/base/digest.h"
#include "internal.h"

/* The numbers of a note, in order. The folders are digests of their names. */
enum { SOURCE, FIRST_UID, LAST_UID, TARGET, FIRST_COPY, NUMBERS };

static uint32_t number_of(const struct imap_folder *folder)
{
    return (uint32_t)digest_of(span_of(folder->name));
}

const char *doubles_note(struct arena *arena, const struct imap_folder *source,
                         const struct imap_folder *target, const struct uids *uids)
{
    return arena_printf(arena, "_%" PRIu32 "_%" PRIu32 "_%" PRIu32 "_%" PRIu32 "_%" PRIu32,
                        number_of(source), uids->items[0], uids->items[uids->count - 1],
                        number_of(target), target->seen.next);
}

/* Those that are there of a range of UIDs, with their keys, and their folder as the owner. */
static struct imap_messages identify(struct imap *imap, struct arena *arena, uint32_t number,
                                     uint32_t first, uint32_t last)
{
    struct imap_messages messages = {0};
    struct imap_folder *folder = NULL;
    struct uids uids;
    ARRAY_EACH (each, &imap->directory.all)
        if (number_of(*each) == number)
            folder = *each;
    if (!folder || !first || imap_reopen(imap, folder, ACCESS_READ) != RESULT_DONE ||
        !uids_from(&imap->client, arena, folder->name, first, &uids))
        return messages;
    ARRAY_EACH (uid, &uids)
        if (*uid <= last)
            *ARRAY_PUSH(arena, &messages) =
                (struct imap_message){.uid = *uid,
                                      .owner = folder,
                                      .key = imap_key(arena, imap->client.view.validity, *uid)};
    imap_identify(imap, &messages);
    return messages;
}

void doubles_remove(struct imap *imap, const char *note)
{
    uint32_t numbers[NUMBERS];
    struct span rest = span_of(note);
    for (size_t i = 0; i < NUMBERS; i++)
        if (!span_take(&rest, "_") || !response_take_number(&rest, &numbers[i]))
            return;
    if (!directory_refresh(&imap->directory))
        return;
    struct arena arena = {0};
    struct table by_print = {.arena = &arena};
    struct changes changes = {0};
    struct imap_messages copies =
        identify(imap, &arena, numbers[TARGET], numbers[FIRST_COPY], UINT32_MAX);
    struct imap_messages originals =
        identify(imap, &arena, numbers[SOURCE], numbers[FIRST_UID], numbers[LAST_UID]);
    /* If both ends are gone, the expunge has run, and whatever looks like a copy is only its twin.
     * One alone the reader may have moved. */
    if (originals.count && originals.items[0].uid != numbers[FIRST_UID] &&
        originals.items[originals.count - 1].uid != numbers[LAST_UID])
        originals.count = 0;
    ARRAY_EACH (copy, &copies)
        if (copy->result == RESULT_DONE)
            table_set(&by_print, copy->identity.print, copy);
    ARRAY_EACH (original, &originals) {
        const struct imap_message *copy =
            original->result == RESULT_DONE ? table_get(&by_print, original->identity.print) : NULL;
        if (!copy)
            continue;
        table_set(&by_print, copy->identity.print, NULL);
        const struct imap_folder *source = original->owner, *target = copy->owner;
        struct change *change = ARRAY_PUSH(&arena, &changes);
        *change = change_none((struct place){.folder = source->name, .key = original->key}, "");
        change->to = target->name;
        change->arrived = copy->key;
    }
    imap_apply(&imap->store, &arena, &changes);
    arena_free(&arena);
}
