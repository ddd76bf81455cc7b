#include "gitbox/decide/swept.h"

#include <stdlib.h>
#include <string.h>

#include "gitbox/base/digest.h"

#define LATEST "=t"

time_t swept_latest(const char *swept)
{
    struct span rest = span_of(swept);
    int64_t latest = 0;
    if (span_take(&rest, LATEST))
        span_take_number(&rest, &latest);
    return (time_t)latest;
}

/* The file `threads` does not count, since each computer has its own. */
static const char *spell_mutes(struct arena *arena, const struct marks *marks)
{
    uint64_t sum = 0;
    ARRAY_EACH (thread, &marks->threads)
        if ((*thread)->has_mail_in_mute_folder)
            sum += digest_of(span_of(thread_name(arena, &(*thread)->key)));
    return arena_printf(arena, "=m%04x", (unsigned)(sum & 0xFFFF));
}

bool swept_has_mutes(struct arena *arena, const char *swept, const struct marks *marks)
{
    return strstr(swept, spell_mutes(arena, marks));
}

const char *swept_begin(struct arena *arena, const struct marks *marks, const char *before,
                        time_t latest)
{
    time_t was = swept_latest(before);
    return arena_printf(arena, LATEST "%jd%s", (intmax_t)(latest > was ? latest : was),
                        spell_mutes(arena, marks));
}

/* "=", and four digits that stand for the folder, its series of keys and the reach. The cursor's
 * number follows that; `key` is left at its own. */
static const char *start_of_mark(struct arena *arena, const char *folder, struct span *key,
                                 enum reach reach)
{
    uint64_t digest = digest_add(digest_of(span_of(folder)), span_take_until(key, '.'));
    return arena_printf(arena, "=%04x", (unsigned)((digest + reach) & 0xFFFF));
}

const char *swept_mark(struct arena *arena, const char *folder, const char *cursor,
                       enum reach reach)
{
    struct span number = span_of(cursor);
    const char *start = start_of_mark(arena, folder, &number, reach);
    return number.len ? arena_printf(arena, "%s%s", start, number.data) : "";
}

enum side_of_mark swept_side(struct arena *arena, const char *swept, const struct place *place,
                             enum reach reach)
{
    for (; reach <= REACH_FOLDERS; reach++) {
        struct span number = span_of(place->key);
        const char *start = start_of_mark(arena, place->folder, &number, reach);
        const char *mark = strstr(swept, start);
        if (mark)
            return strtoul(number.data, NULL, 10) < strtoul(mark + strlen(start), NULL, 10)
                       ? BELOW_MARK
                       : PAST_MARK;
    }
    return MARK_IS_MISSING;
}
