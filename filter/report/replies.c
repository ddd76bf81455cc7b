/* Which comment on code answers which. Mail does not say, but a reply comes with the same hunk of
 * the diff as the comment that it answers. The ledger keeps no hunks, so the mail is read. */
#include "gitbox/base/digest.h"
#include "gitbox/work/session.h"
#include "transcript.h"

/* The comments so far on one hunk, or on one file. */
struct talk {
    struct remark *last;
    const char *opener;
    int beginnings;
};

static void add_hunk(struct table *hunks, uint64_t copy, size_t part, struct span hunk)
{
    if (hunk.len)
        table_set(hunks, copy + part, arena_string(hunks->arena, hunk));
}

static void take_hunks(const struct lookups *lookups, const struct lookup *lookup,
                       const struct found *found, struct spool *message)
{
    (void)lookup;
    (void)found;
    struct arena arena = {0};
    const struct notice *notice = notice_recognise(&arena, message, ~0U, time(NULL)).notice;
    if (notice)
        add_hunk(lookups->context, notice->id, 0, notice->hunk);
    for (size_t i = 0; notice && i < notice->extras.count; i++)
        add_hunk(lookups->context, notice->id, i + 1, notice->extras.items[i].hunk);
    arena_free(&arena);
}

static struct talk *talk_at(struct table *talks, struct span path, const char *hunk)
{
    uint64_t key = digest_add(digest_of(path), notice_words(talks->arena, span_of(hunk)));
    if (!table_get(talks, key))
        table_set(talks, key, arena_alloc(talks->arena, sizeof(struct talk)));
    return table_get(talks, key);
}

/* Without its hunk, it is taken for a reply only if someone else has begun the only talk on its
 * file, or has answered in it. */
static void link_remark(struct table *talks, struct remark *remark, const char *hunk)
{
    const char *actor = remark->passage->first->actor;
    struct talk *on_file = talk_at(talks, remark->path, "");
    struct talk *talk = hunk ? talk_at(talks, remark->path, hunk) : on_file;
    bool is_only =
        on_file->beginnings == 1 && (on_file->last->is_reply || !person_is(on_file->opener, actor));
    remark->is_reply = talk->last && talk->last->passage != remark->passage && (hunk || is_only);
    while (remark->is_reply && talk->last->reply)
        talk->last = talk->last->reply;
    if (remark->is_reply)
        talk->last->reply = remark;
    else if (on_file->beginnings++ == 0)
        on_file->opener = actor;
    talk->last = on_file->last = remark;
}

void replies_link(struct session *session, struct transcript *transcript)
{
    struct table hunks = {.arena = session->arena}, talks = {.arena = session->arena};
    struct copies on_code = {0};
    ARRAY_EACH (passage, transcript)
        ARRAY_EACH (copy, &passage->copies)
            if ((*copy)->paths.len)
                *ARRAY_PUSH(session->arena, &on_code) = **copy;
    struct lookups lookups = {.extent = EXTENT_WHOLE, .take = take_hunks, .context = &hunks};
    if (on_code.count > 1 && session->store)
        finder_read_copies(session, &on_code, &lookups);
    ARRAY_EACH (passage, transcript)
        ARRAY_EACH (remark, &passage->remarks) {
            remark->passage = passage;
            if (remark->path.len)
                link_remark(&talks, remark, table_get(&hunks, remark->copy + remark->part));
        }
}
