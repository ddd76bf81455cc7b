#include "gitbox/mail/labels.h"

static const struct {
    uint64_t letter;
    const char *name;
} imap_flags[] = {
    {FLAG_SEEN, "\\Seen"},
    {FLAG_FLAGGED, "\\Flagged"},
    {FLAG_ANSWERED, "\\Answered"},
    {FLAG_TRASHED, "\\Deleted"},
};

struct labels labels_copy(struct arena *arena, const struct labels *labels)
{
    struct labels copy = {.flags = labels->flags};
    ARRAY_EACH (keyword, &labels->keywords)
        names_add(arena, &copy.keywords, arena_copy(arena, *keyword));
    return copy;
}

struct labels labels_with(struct arena *arena, const struct labels *some, const struct labels *more)
{
    struct labels both = {.flags = some->flags | more->flags};
    names_add_all(arena, &both.keywords, &some->keywords);
    names_add_all(arena, &both.keywords, &more->keywords);
    return both;
}

struct labels labels_without(struct arena *arena, const struct labels *all,
                             const struct labels *some)
{
    struct labels rest = {.flags = all->flags & ~some->flags};
    ARRAY_EACH (keyword, &all->keywords)
        if (!names_has(&some->keywords, *keyword))
            names_add(arena, &rest.keywords, *keyword);
    return rest;
}

struct labels labels_common(struct arena *arena, const struct labels *some,
                            const struct labels *others)
{
    struct labels absent = labels_without(arena, some, others);
    return labels_without(arena, some, &absent);
}

bool labels_include(const struct labels *all, const struct labels *some)
{
    ARRAY_EACH (keyword, &some->keywords)
        if (!names_has(&all->keywords, *keyword))
            return false;
    return (some->flags & ~all->flags) == 0;
}

bool labels_equal(const struct labels *a, const struct labels *b)
{
    return labels_include(a, b) && labels_include(b, a);
}

bool labels_are_empty(const struct labels *labels)
{
    return !labels->flags && !labels->keywords.count;
}

struct names labels_imap_names(struct arena *arena, const struct labels *labels)
{
    struct names names = {0};
    for (size_t i = 0; i < COUNT_OF(imap_flags); i++)
        if (labels->flags & imap_flags[i].letter)
            names_add(arena, &names, imap_flags[i].name);
    names_add_all(arena, &names, &labels->keywords);
    return names;
}

struct labels labels_from_text(struct arena *arena, const char *text)
{
    struct names names = names_split(arena, text, ' ');
    struct labels labels = {0};
    for (size_t i = 0; i < COUNT_OF(imap_flags); i++)
        if (names_has(&names, imap_flags[i].name))
            labels.flags |= imap_flags[i].letter;
    ARRAY_EACH (name, &names)
        if (**name != '\\')
            names_add(arena, &labels.keywords, *name);
    return labels;
}

const char *labels_text(struct arena *arena, const struct labels *labels)
{
    struct names names = labels_imap_names(arena, labels);
    return names_join(arena, &names, " ");
}
