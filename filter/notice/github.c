/* GitHub's own notifications, and GitHub Enterprise's. The Message-ID says what happened,
 * X-GitHub-Sender who did it, and the text part ends with a footer. Reply-To, List-Post and
 * List-Unsubscribe hold personal tokens, so nothing of them is kept. */
#include "sender.h"

#include <inttypes.h>
#include <string.h>

#include "gateway.h"
#include "gitbox/base/digest.h"
#include "gitbox/base/text.h"
#include "gitbox/mail/decode.h"

enum { MAX_FOOTERS = 4 };

/* What follows OWNER/REPO/pull/N in the Message-ID. */
enum kind { KIND_OPENING, KIND_COMMENT, KIND_REVIEW, KIND_EVENT, KIND_OTHER };

static const struct phrase review_phrases[] = {
    {.words = "approved this pull request.", .event = EVENT_APPROVED},
    {.words = "requested changes on this pull request.", .event = EVENT_CHANGES_REQUESTED},
    {.words = "commented on this pull request.", .event = EVENT_REVIEW},
    {0},
};

static const struct phrase request_phrases[] = {
    {.words = "requested your review on", .event = EVENT_REVIEW_REQUESTED},
    {.words = "requested review from ", .event = EVENT_REVIEW_REQUESTED},
    {0},
};

/* These start the text, with no login before them. */
static const struct phrase state_phrases[] = {
    {.words = "Merged #", .event = EVENT_MERGED, .state = STATE_MERGED},
    {.words = "Closed #", .event = EVENT_CLOSED, .state = STATE_CLOSED},
    /* Not "opened": its actor need not be the author. */
    {.words = "Reopened #", .event = EVENT_OTHER, .state = STATE_OPEN},
    {0},
};

static const struct phrase byline_phrases[] = {
    {.words = "left a comment (", .event = EVENT_COMMENT},
    {.words = "created an issue (", .event = EVENT_OPENED},
    {0},
};

static const struct phrase plain_phrases[] = {
    [KIND_OPENING] = {.words = "", .event = EVENT_OPENED, .state = STATE_OPEN},
    [KIND_COMMENT] = {.words = "", .event = EVENT_COMMENT},
    [KIND_REVIEW] = {.words = "", .event = EVENT_REVIEW},
    [KIND_EVENT] = {.words = "", .event = EVENT_OTHER},
    [KIND_OTHER] = {.words = "", .event = EVENT_OTHER},
};

/* Sets `*comment` to the anchor that the footer's link is expected to have. */
static enum kind kind_of(struct arena *arena, struct span tail, const char **comment)
{
    int64_t id;
    if (tail.len == 0)
        return KIND_OPENING;
    if (span_starts(tail, "issue_event/"))
        return KIND_EVENT;
    if (span_take(&tail, "comments/") && span_take_number(&tail, &id) && !tail.len) {
        *comment = arena_printf(arena, "discussioncomment-%" PRId64, id);
        return KIND_COMMENT;
    }
    const char *review = span_take(&tail, "review/") ? "pullrequestreview-"
                         : span_take(&tail, "r")     ? "discussion_r"
                                                     : NULL;
    span_take(&tail, "c");
    if (!span_take_number(&tail, &id) || tail.len)
        return KIND_OTHER;
    *comment = arena_printf(arena, "%s%" PRId64, review ? review : "issuecomment-", id);
    return review ? KIND_REVIEW : KIND_COMMENT;
}

static bool take_type(struct span *id, enum thread_type *type)
{
    *type = span_take(id, "pull/")               ? TYPE_PR
            : span_take(id, "repo-discussions/") ? TYPE_DISCUSSION
                                                 : TYPE_ISSUE;
    return *type != TYPE_ISSUE || span_take(id, "issues/") || span_take(id, "issue/");
}

static bool read_message_id(const struct reading *reading, struct link *link, enum kind *kind)
{
    struct span host = span_of(mail_message_id(reading->arena, reading->mail));
    struct span id = span_take_until(&host, '@');
    struct span owner = span_take_until(&id, '/');
    struct span name = span_take_until(&id, '/');
    *link = (struct link){.key.series = "", .comment = ""};
    if (span_is_nocase(host, DEFAULT_HOST) != (reading->source == SOURCE_GITHUB) ||
        !repo_parse_on(reading->arena, host, span_between(owner.data, span_end(name)), &link->key))
        return false;
    if (!take_type(&id, &link->type) || !span_take_number(&id, &link->key.number) ||
        (id.len && !span_take(&id, "/")))
        return false;
    *kind = kind_of(reading->arena, id, &link->comment);
    return true;
}

static bool parse_link(struct arena *arena, struct span line, struct link *link)
{
    return link_parse(arena, line, link) || link_parse_forge(arena, line, link);
}

/* It keeps no memory, because what passes for a footer can be a million links. */
static bool links_to(struct span line, const struct link *thread)
{
    struct arena scratch = {0};
    struct link found;
    bool same =
        parse_link(&scratch, line, &found) && thread_key_compare(&found.key, &thread->key) == 0;
    arena_free(&scratch);
    return same;
}

/* Cuts off what follows the last signature line. If that links to the thread, it is the footer, and
 * has the comment id. */
static bool take_signature(struct arena *arena, struct span *text, struct link *link)
{
    struct span body = layout_before_last(*text, "-- \n");
    if (body.len == text->len)
        body = layout_before_last(*text, "--\n");
    struct span footer = span_from(*text, body.len), line;
    *text = body;
    while (span_take_line(&footer, &line)) {
        struct link found;
        if (links_to(line, link) && parse_link(arena, line, &found)) {
            link->url = found.url;
            link->comment = found.comment;
            return true;
        }
    }
    return false;
}

/* A list or a gateway may have added signatures below the footer. */
static bool take_footer(const struct reading *reading, struct span *text, struct link *link)
{
    struct span rest = *text;
    for (int i = 0; i < MAX_FOOTERS; i++) {
        if (take_signature(reading->arena, &rest, link)) {
            *text = rest;
            return true;
        }
    }
    /* In HTML it follows a dash, and so it does in plain text that a gateway has made of that. */
    struct span body = layout_before_last(*text, "\xE2\x80\x94\n");
    if (span_find(span_from(*text, body.len), "view it on GitHub")) {
        reading->notice->is_unreadable = true;
        *text = body;
    }
    return reading->notice->is_unreadable;
}

/* Takes the line that GitHub puts before what the person wrote, and tells the event by it. */
static const struct phrase *take_phrase(struct span *text, enum kind kind)
{
    struct lead lead;
    span_skip_blank_lines(text);
    if (kind == KIND_REVIEW && lead_take(text, "", review_phrases, &lead))
        return lead.phrase;
    if (kind == KIND_EVENT && lead_take(text, "", request_phrases, &lead))
        return lead.phrase;
    for (const struct phrase *phrase = state_phrases; kind == KIND_EVENT && phrase->words; phrase++)
        if (span_starts(*text, phrase->words))
            return phrase;
    if ((kind == KIND_OPENING || kind == KIND_COMMENT) &&
        lead_take(text, "", byline_phrases, &lead))
        return &plain_phrases[kind];
    return NULL;
}

/* Where there is such a line, all above it is a gateway's. But not every comment has one, and its
 * author may have pasted somebody else's. */
static const struct phrase *find_phrase(struct span *text, enum kind kind, struct span actor)
{
    struct span rest = *text;
    const struct phrase *phrase = take_phrase(&rest, kind);
    bool is_certain = kind == KIND_REVIEW || kind == KIND_EVENT;
    for (int i = 0; !phrase && i < GATEWAY_MAX_LINES && gateway_take_warning_line(&rest); i++)
        if (is_certain || span_equal(span_head(rest, actor.len), actor))
            phrase = take_phrase(&rest, kind);
    *text = phrase ? rest : *text;
    return phrase ? phrase : &plain_phrases[kind];
}

/* GitHub escapes the plain text of some openings as HTML, the footer's last line included. A
 * text with nothing left to escape counts too, unless it is an issue's whose last line is bare. */
static bool is_escaped(const struct notice *notice, struct span whole)
{
    struct span last = span_from(whole, layout_before_last(whole, "Message ID: ").len);
    if (span_starts(last, "Message ID: &lt;"))
        return true;
    for (const char *special = "<>\"'"; *special; special++)
        if (span_count(notice->text, *special))
            return false;
    return !last.len || notice->type == TYPE_PR;
}

static void unescape(const struct reading *reading)
{
    struct notice *notice = reading->notice;
    struct buf text = {.arena = reading->arena};
    decode_entities(&text, notice->text);
    notice->escaped_digest = digest_of(notice->text);
    notice->text = span_trim_end(buf_span(&text));
}

/* A single comment on code quotes its hunk as one paragraph. */
static void skip_hunk(struct span *text)
{
    span_skip_blank_lines(text);
    if (span_starts(*text, ">"))
        scan_past(text, "\n\n");
}

/* "@ACTOR requested review from @ORG/TEAM on: ..." and "Assigned #N to @LOGIN." */
static void read_people(const struct reading *reading, struct span text)
{
    struct notice *notice = reading->notice;
    struct names teams = {0};
    span_skip_blank_lines(&text);
    if (span_starts(text, "Assigned #"))
        prose_add_mentions(reading->arena, notice->key.host, span_take_until(&text, '\n'),
                           &notice->assigned);
    if (notice->event == EVENT_REVIEW_REQUESTED && scan_past(&text, " requested review from "))
        prose_add_mentions(reading->arena, notice->key.host, span_take_until(&text, ' '), &teams);
    if (teams.count && person_is_team(teams.items[0]))
        notice->asked = teams;
}

bool github_begins(const struct reading *reading, struct span text)
{
    (void)text;
    struct link link;
    enum kind kind;
    return read_message_id(reading, &link, &kind);
}

bool github_read(const struct reading *reading, struct span text)
{
    struct arena *arena = reading->arena;
    const struct span whole = text;
    struct lead lead = {.actor = layout_login(reading, "X-GitHub-Sender")};
    struct link link;
    enum kind kind;
    if (lead.actor.len == 0 || !read_message_id(reading, &link, &kind) ||
        !take_footer(reading, &text, &link))
        return false;
    const struct span with_lead = text;
    lead.phrase = find_phrase(&text, kind, lead.actor);
    lead_apply(reading, &lead, &link);
    if (kind == KIND_EVENT)
        read_people(reading, with_lead);

    struct notice *notice = reading->notice;
    if (kind == KIND_OPENING)
        text = layout_before_last(text, "You can view, comment on, or merge this pull request");
    if (span_starts(span_of(notice->comment), "discussion_r"))
        skip_hunk(&text);
    notice->text = layout_text(arena, text, 0);
    if (kind == KIND_OPENING && !notice->is_unreadable && is_escaped(notice, whole))
        unescape(reading);
    notice->title = title_after_repo(reading, link.key.number);
    notice->reason = mail_field_text(arena, reading->mail, "X-GitHub-Reason");
    /* GitHub does not mail you your own opening, so this may be the only sign of who wrote it. */
    struct span recipient = layout_login(reading, "X-GitHub-Recipient");
    if (strcmp(notice->reason, "author") == 0 && recipient.len)
        notice->author = text_token(arena, recipient);
    notice->labels =
        names_split(arena, mail_field_text(arena, reading->mail, "X-GitHub-Labels"), ';');
    /* One review can be mailed as a comment and then as an approval, with the same words. */
    if (span_starts(span_of(notice->comment), "pullrequestreview-"))
        notice->revisable = false;
    return true;
}
