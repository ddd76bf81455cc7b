/* The title is all that is taken from a Subject, which projects may lay out as they like. */
#include "notice/sender.h"

#include <inttypes.h>

#include "base/text.h"

static void skip_replies(struct span *subject)
{
    while (span_starts_nocase(*subject, "Re: "))
        *subject = span_from(*subject, 4);
}

/* Takes `tag`, even from behind a list's own "[dev] ". */
static bool take_tag(struct span *subject, const char *tag)
{
    struct span rest = *subject;
    if (!span_starts(rest, tag) && span_starts(rest, "[")) {
        span_take_until(&rest, ' ');
        skip_replies(&rest);
    }
    if (!span_take(&rest, tag))
        return false;
    *subject = rest;
    return true;
}

static bool take_short_tag(struct span *subject)
{
    static const char *const tags[] = {"[PR] ", "[I] ", "[D] ", "[GH] "};
    for (size_t i = 0; i < COUNT_OF(tags); i++)
        if (span_take(subject, tags[i]))
            return true;
    for (size_t i = 0; i < COUNT_OF(tags); i++)
        if (take_tag(subject, tags[i]))
            return true;
    return false;
}

static void skip_through_number(struct arena *arena, struct span *subject, int64_t number)
{
    const char *marker = arena_printf(arena, "#%" PRId64 ":", number);
    const char *found = span_find(*subject, marker);
    if (found)
        *subject = span_between(found + span_of(marker).len, span_end(*subject));
}

/* Drops a final " [REPO]" or " (REPO)", but no other bracket: that is part of the title. */
static void drop_repo(struct arena *arena, struct span *subject, const char *repo)
{
    struct span rest = *subject;
    int opener = span_take_suffix(&rest, "]") ? '[' : span_take_suffix(&rest, ")") ? '(' : '\0';
    size_t start = rest.len;
    while (start && rest.data[start - 1] != opener)
        start--;
    const char *named = start ? repo_normalise(arena, span_from(rest, start)) : NULL;
    if (named && span_is(span_of(repo_short_name(named)), repo_short_name(repo)))
        *subject = span_head(rest, start - 1);
}

const char *title_from_subject(const struct reading *reading, const struct link *link)
{
    struct span subject = span_of(mail_field_text(reading->arena, reading->mail, "Subject"));
    skip_replies(&subject);
    if (take_short_tag(&subject))
        drop_repo(reading->arena, &subject, link->key.repo);
    else
        skip_through_number(reading->arena, &subject, link->key.number);
    return text_line(reading->arena, span_trim(subject));
}
