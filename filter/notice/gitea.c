/* Gitea and Forgejo. The header says where and who, and the Message-ID what happened:
 *
 *     OWNER/REPO/(pulls|issues)/N[/comment/ID | /close/MS | /reopen/MS | /merge/MS]@HOST
 *
 * Reviews, pushes and requests are all "comments". Only their lead lines tell them apart, and those
 * are in the recipient's language and can be imitated, so no lead line changes a thread's state. */
#include "sender.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#include "gitbox/base/text.h"

static const struct phrase id_phrases[] = {
    {.words = "/comment/", .event = EVENT_COMMENT},
    {.words = "/merge/", .event = EVENT_MERGED, .state = STATE_MERGED},
    {.words = "/close/", .event = EVENT_CLOSED, .state = STATE_CLOSED},
    {.words = "/reopen/", .event = EVENT_OTHER, .state = STATE_OPEN},
    {.words = "@", .event = EVENT_OPENED, .state = STATE_OPEN},
    {.event = EVENT_OTHER},
};

/* These follow "*@ACTOR* ". */
static const struct phrase lead_phrases[] = {
    {.words = "approved this pull request", .event = EVENT_APPROVED},
    {.words = "requested changes on this pull request", .event = EVENT_CHANGES_REQUESTED},
    {.words = "commented on this pull request", .event = EVENT_REVIEW},
    {.words = "pushed ", .event = EVENT_PUSHED},
    {.words = "force-pushed ", .event = EVENT_PUSHED},
    {.words = "dismissed last review from ", .event = EVENT_OTHER},
    {.event = EVENT_COMMENT},
};

static bool read_link(const struct reading *reading, struct link *link)
{
    return link_parse_forge(reading->arena, mail_field(reading->mail, "X-Gitea-Issue-Link"),
                            link) &&
           *link->key.repo;
}

static const struct phrase *read_message_id(const struct reading *reading, struct link *link)
{
    struct arena *arena = reading->arena;
    struct span id = span_of(text_lower(arena, span_of(mail_message_id(arena, reading->mail))));
    int64_t number;
    if (!span_take(&id, arena_printf(arena, "%s/%s/%" PRId64, link->key.repo,
                                     link->type == TYPE_PR ? "pulls" : "issues", link->key.number)))
        id = span_of("");
    const struct phrase *phrase = phrase_take(&id, id_phrases);
    if (phrase->event == EVENT_COMMENT && span_take_number(&id, &number))
        link->comment = arena_printf(arena, "issuecomment-%" PRId64, number);
    return phrase;
}

/* Takes a first line of "*@ACTOR* ", and leaves what follows that in `rest`. */
static bool take_lead(struct arena *arena, struct span *text, struct span actor, struct span *rest)
{
    span_skip_blank_lines(text);
    if (!span_take(text, arena_printf(arena, "*@%s* ", arena_string(arena, actor))))
        return false;
    *rest = span_trim(span_take_until(text, '\n'));
    return true;
}

/* "* SHA ( LINK ) - SUMMARY", which a push lists in every language. */
static bool lists_commits(struct span text)
{
    span_skip_blank_lines(&text);
    struct span line = span_take_until(&text, '\n');
    return span_take(&line, "* ") && span_take_while(&line, isxdigit).len >= 7 &&
           span_starts(line, " ( ") && span_find(line, "/commit/");
}

/* In any language, "mentioned you:" is the one lead that ends with a colon. */
static void take_mention(const struct reading *reading, struct span *text, struct span actor)
{
    struct span after = *text, words;
    if (!take_lead(reading->arena, &after, actor, &words) ||
        !(span_take_suffix(&words, ":") || span_take_suffix(&words, "\uff1a")) ||
        lists_commits(after))
        return;
    *text = after;
    struct span recipient = layout_login(reading, "X-Gitea-Recipient");
    if (recipient.len)
        names_add(reading->arena, &reading->notice->mentions,
                  text_token(reading->arena, recipient));
}

static enum event take_event(const struct reading *reading, struct span *text, struct span actor)
{
    struct arena *arena = reading->arena;
    struct span after = *text, words;
    if (take_lead(arena, &after, actor, &words)) {
        const struct phrase *phrase = phrase_take(&words, lead_phrases);
        if (phrase->event != EVENT_COMMENT && event_is_writing(phrase->event))
            *text = after;
        return !phrase->words && lists_commits(after) ? EVENT_PUSHED : phrase->event;
    }
    /* Neither of these has anything below it. */
    words = span_trim(*text);
    if (span_find(words, "\n"))
        return EVENT_COMMENT;
    if (span_starts(words, "Requested to review #"))
        return EVENT_REVIEW_REQUESTED;
    if (!span_starts(words,
                     arena_printf(arena, "@%s assigned you to ", arena_string(arena, actor))))
        return EVENT_COMMENT;
    names_add(arena, &reading->notice->assigned, "");
    return EVENT_OTHER;
}

/* Takes all before the next comment on code, which is a line that names the file, and its diff. */
static struct span take_until_diff(struct span *text)
{
    const char *diff = span_find(*text, "\ndiff --git a/");
    struct span before = diff ? span_between(text->data, diff) : *text;
    struct span heading = span_last_line(before);
    *text = diff ? span_between(diff + 1, span_end(*text)) : span_of("");
    return diff && heading.len ? span_between(before.data, heading.data) : before;
}

/* Without the link after each mention, which is relative in a review and absolute elsewhere. */
static struct span without_profile_links(struct arena *arena, struct span text)
{
    struct buf kept = {.arena = arena};
    for (const char *link; (link = span_find(text, " ( "));) {
        struct span before = span_between(text.data, link);
        struct span after = text = span_between(link + strlen(" ( "), span_end(text));
        struct span login = span_after_last(span_take_while(&after, isgraph), '/');
        bool is_profile = login.len && before.len > login.len && span_take(&after, " )") &&
                          span_end(before)[-1 - (ptrdiff_t)login.len] == '@' &&
                          strncasecmp(link - login.len, login.data, login.len) == 0;
        buf_add(&kept, is_profile ? before : span_between(before.data, text.data));
        text = is_profile ? after : text;
    }
    buf_add(&kept, text);
    return buf_span(&kept);
}

static void read_review(const struct reading *reading, struct span text)
{
    reading->notice->text = layout_text(reading->arena, take_until_diff(&text), 0);
    while (text.len && reading->notice->extras.count < MAX_EXTRAS) {
        struct span block = take_until_diff(&text);
        struct span line = span_take_until(&block, '\n');
        struct span hunk = span_find(block, "\n\n") ? scan_before(block, "\n\n") : span_of("");
        layout_add_comment(reading, scan_past(&line, " b/") ? line : span_of(""), hunk,
                           span_from(block, hunk.len));
    }
    layout_end_review(reading, text);
}

bool gitea_begins(const struct reading *reading, struct span text)
{
    (void)text;
    struct link link;
    return read_link(reading, &link);
}

bool gitea_read(const struct reading *reading, struct span text)
{
    struct notice *notice = reading->notice;
    struct span actor = layout_login(reading, "X-Gitea-Sender");
    struct link link;
    if (actor.len == 0 || !read_link(reading, &link))
        return false;
    struct phrase phrase = *read_message_id(reading, &link);
    /* A relay may have replaced the Message-ID, and then the footer's link names the comment. */
    struct link footer = layout_take_footer(reading->arena, &text, &link);
    link.comment = *link.comment ? link.comment : footer.comment;
    text = without_profile_links(reading->arena, text);
    take_mention(reading, &text, actor);
    const char *whole = text.data;
    if (*link.comment && !phrase.state)
        phrase.event = take_event(reading, &text, actor);

    /* A plain comment may hold a diff too, but it has no lead. */
    struct span after = text, words;
    bool has_lead = text.data != whole || take_lead(reading->arena, &after, actor, &words);
    if (has_lead && phrase.event == EVENT_COMMENT && span_find(text, "\ndiff --git a/"))
        phrase.event = EVENT_REVIEW;
    lead_apply(reading, &(struct lead){.actor = actor, .phrase = &phrase}, &link);
    const char *recipient = mail_field_text(reading->arena, reading->mail, "X-Gitea-Recipient");
    const char *mention = arena_printf(reading->arena, "@%s", recipient);
    notice->twice_for = *recipient && span_find(text, mention) ? mention : NULL;
    if (has_lead && *notice->comment)
        read_review(reading, text);
    else
        notice->text = layout_text(reading->arena, text, 0);
    notice->title = title_after_repo(reading, link.key.number);
    return true;
}
