#include "mail/labels.h"

static const struct {
    uint64_t letter;
    const char *name;
} imap_flags[] = {
    {FLAG_SEEN, "\\Seen"},
    {FLAG_FLAGGED, "\\Flagged"},
    {FLAG_ANSWERED, "\\Answered"},
    {FLAG_TRASHED, "\\Deleted"},
};

struct labels labels_without(struct arena *arena, const struct labels *all,
                             const struct labels *some)
{
    struct labels rest = {all->flags & ~some->flags};
    ARRAY_EACH (keyword, &all->keywords)
        if (!names_has(&some->keywords, *keyword))
            names_add(arena, &rest.keywords, *keyword);
    return rest;
}

bool labels_include(struct arena *arena, const struct labels *all, const struct labels *some)
{
    struct labels missing = labels_without(arena, some, all);
    return !missing.flags && !missing.keywords.count;
}

struct names flags_imap_names(struct arena *arena, uint64_t flags)
{
    struct names names = {0};
    for (size_t i = 0; i < COUNT_OF(imap_flags); i++)
        if (flags & imap_flags[i].letter)
            names_add(arena, &names, imap_flags[i].name);
    return names;
}

struct names labels_imap_names(struct arena *arena, const struct labels *labels)
{
    struct names names = flags_imap_names(arena, labels->flags);
    names_add_all(arena, &names, &labels->keywords);
    return names;
}

struct labels labels_from_imap(struct arena *arena, const struct names *names)
{
    struct labels labels = {0};
    for (size_t i = 0; i < COUNT_OF(imap_flags); i++)
        if (names_has(names, imap_flags[i].name))
            labels.flags |= imap_flags[i].letter;
    ARRAY_EACH (name, names)
        if (**name != '\\')
            names_add(arena, &labels.keywords, *name);
    return labels;
}
