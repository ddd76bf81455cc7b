/* A notice is packed as its own bytes, followed by whatever its pointers lead to. */
#include "gitbox/notice.h"

#define AT(member) offsetof(struct notice, member)

/* Each pointer of a notice is in one of these tables, or is cleared by notice_unpack(). */
static const size_t strings[] = {
    AT(key.host),   AT(key.repo),
    AT(key.series), AT(url),
    AT(actor),      AT(comment),
    AT(post),       AT(twice_for),
    AT(title),      AT(list),
    AT(message_id), AT(reason),
    AT(author),     AT(remarks.stated.words),
};
static const size_t lists[] = {
    AT(key.aliases), AT(paths),         AT(mentions),          AT(labels),
    AT(reviewers),   AT(asked),         AT(attention),         AT(assigned),
    AT(retracted),   AT(remarks.named), AT(remarks.addressed), AT(remarks.questioned),
};

static void pack_string(struct buf *packed, const char *string)
{
    if (string)
        buf_add(packed, (struct span){.data = string, .len = strlen(string) + 1});
}

void notice_pack(struct buf *packed, const struct notice *notice)
{
    const char *bytes = (const char *)notice;
    buf_add(packed, (struct span){.data = bytes, .len = sizeof *notice});
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        pack_string(packed, *(const char *const *)(bytes + strings[i]));
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        ARRAY_EACH (name, (const struct names *)(bytes + lists[i]))
            pack_string(packed, *name);
    buf_add(packed, notice->path);
}

static const char *take_string(struct span *rest)
{
    return span_take_until(rest, '\0').data;
}

struct notice *notice_unpack(struct arena *arena, struct span packed)
{
    struct notice *notice = memcpy(arena_alloc(arena, packed.len + 1), packed.data, packed.len);
    char *bytes = (char *)notice;
    struct span rest = span_between(bytes + sizeof *notice, bytes + packed.len);
    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        const char **string = (const char **)(bytes + strings[i]);
        *string = *string ? take_string(&rest) : NULL;
    }
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        struct names *list = (struct names *)(bytes + lists[i]);
        size_t count = list->count;
        *list = (struct names){0};
        while (list->count < count)
            names_add(arena, list, take_string(&rest));
    }
    notice->path = rest;
    notice->text = notice->hunk = notice->words = span_of("");
    size_t extras = notice->extras.count;
    notice->extras.items = extras ? arena_alloc(arena, extras * sizeof(struct extra)) : NULL;
    return notice;
}
