#include "gitbox/decide/swept.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "gitbox/base/digest.h"

#define LATEST "=t"
#define MUTES "=m"

time_t swept_latest(const char *swept)
{
    struct span rest = span_of(swept);
    int64_t latest = 0;
    if (span_take(&rest, LATEST))
        span_take_number(&rest, &latest);
    return (time_t)latest;
}

/* A set of threads, as the sum of their digests and a bit for each. The file `threads` does not
 * count, since each computer has its own. */
struct mutes {
    uint16_t sum;
    uint32_t bits;
};

static struct mutes with_thread(struct arena *arena, struct mutes mutes,
                                const struct thread_key *key)
{
    uint64_t digest = digest_of(span_of(thread_name(arena, key)));
    return (struct mutes){.sum = (uint16_t)(mutes.sum + digest),
                          .bits = mutes.bits | UINT32_C(1) << (digest >> 59)};
}

static struct mutes mutes_of(struct arena *arena, const struct marks *marks)
{
    struct mutes mutes = {0};
    ARRAY_EACH (thread, &marks->threads)
        if ((*thread)->has_mail_in_mute_folder)
            mutes = with_thread(arena, mutes, &(*thread)->key);
    return mutes;
}

static struct mutes read_mutes(const char *swept)
{
    const char *part = strstr(swept, MUTES);
    uint64_t both = part ? strtoull(part + strlen(MUTES), NULL, 16) : 0;
    return (struct mutes){.sum = (uint16_t)both, .bits = (uint32_t)(both >> 16)};
}

bool swept_has_mutes(struct arena *arena, const char *swept, const struct marks *marks)
{
    return read_mutes(swept).sum == mutes_of(arena, marks).sum;
}

bool swept_was_muted(struct arena *arena, const struct policy *policy, const struct thread_key *key)
{
    const struct marked_thread *marked = marks_get(policy->marks, policy->config, key);
    struct thread_key name = config_resolve(arena, policy->config, key);
    struct mutes then = read_mutes(policy->swept), now = mutes_of(arena, policy->marks);
    struct mutes with_it = with_thread(arena, now, &name);
    if (marked && marked->has_mail_in_mute_folder)
        return then.sum == now.sum;
    return then.bits && (then.sum == with_it.sum || (then.bits & with_it.bits & ~now.bits));
}

const char *swept_begin(struct arena *arena, const struct marks *marks, const char *before,
                        time_t latest)
{
    time_t was = swept_latest(before);
    struct mutes mutes = marks ? mutes_of(arena, marks) : read_mutes(before);
    return arena_printf(arena, LATEST "%jd" MUTES "%" PRIx64,
                        (intmax_t)(latest > was ? latest : was),
                        (uint64_t)mutes.bits << 16 | mutes.sum);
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
