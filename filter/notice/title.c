/* The title is all that is taken from a Subject, which projects may lay out as they like. */
#include "sender.h"

#include <inttypes.h>

#include "gitbox/base/text.h"

enum { MAX_TITLE = 1024 };

const char *title_from_text(const struct reading *reading, struct span line)
{
    return text_line(reading->arena, span_head(span_trim(line), MAX_TITLE));
}

/* Takes "[PR] " or the like, even from behind what lists and gateways have put first. In the older
 * layout, after `marker`, it would be part of the title. */
static bool take_short_tag(struct span *subject, const char *marker)
{
    static const char *const tags[] = {"[PR] ", "[I] ", "[D] ", "[GH] ", NULL};
    for (struct span rest = *subject; rest.len; span_take_until(&rest, ' ')) {
        if (scan_take_any(&rest, tags) >= 0) {
            *subject = rest;
            return true;
        }
        if (span_starts(rest, marker))
            break;
    }
    return false;
}

/* Drops a final " [REPO]" or " (REPO)", but no other bracket: that is part of the title. */
static void drop_repo(struct arena *arena, struct span *subject, const char *repo)
{
    struct span rest = *subject;
    int opener = span_take_suffix(&rest, "]") ? '[' : span_take_suffix(&rest, ")") ? '(' : '\0';
    struct span name = span_after_last(rest, (char)opener);
    const char *named = name.len < rest.len ? repo_normalise(arena, name) : NULL;
    if (named && span_is(span_of(repo_short_name(named)), repo_short_name(repo)))
        *subject = span_between(rest.data, name.data - 1);
}

const char *title_from_subject(const struct reading *reading, const struct link *link)
{
    struct span subject = span_of(reading->subject);
    while (span_starts_nocase(subject, "Re: "))
        subject = span_from(subject, strlen("Re: "));
    const char *marker = arena_printf(reading->arena, "#%" PRId64 ":", link->key.number);
    if (take_short_tag(&subject, marker))
        drop_repo(reading->arena, &subject, link->key.repo);
    else
        scan_past(&subject, marker);
    return arena_string(reading->arena, span_trim(subject));
}

const char *title_after_repo(const struct reading *reading, int64_t number)
{
    struct span title = span_of(reading->subject), rest = title;
    /* Others may have put tags before it, but those have no slash. */
    if (scan_past(&rest, "/") && scan_past(&rest, "]"))
        title = rest;
    else
        scan_past(&title, "]");
    return title_before_number(reading, title, number);
}

const char *title_before_number(const struct reading *reading, struct span title, int64_t number)
{
    /* A site's suffix may come last. */
    const char *marker = arena_printf(reading->arena, "%" PRId64 ")", number);
    for (struct span rest = title; scan_past(&rest, "(");) {
        const char *bracket = rest.data - 1;
        if (!span_take(&rest, "PR ") && !span_take(&rest, "Discussion "))
            span_take(&rest, "Issue ");
        if ((span_take(&rest, "#") || span_take(&rest, "!")) && span_starts(rest, marker))
            title = span_between(title.data, bracket);
    }
    return arena_string(reading->arena, span_trim(title));
}
