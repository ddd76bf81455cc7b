/* GitLab's mail about merge requests and issues. The header says where and who. The Message-ID
 * tells an opening or a comment, whose first line may be anyone's words. In all other mail that
 * line is GitLab's, and says what happened. The header's reply key is never read. */
#include "sender.h"

#include <ctype.h>
#include <inttypes.h>

#include "gitbox/base/text.h"

static const struct kind {
    const char *field, *state_field, *segment, *id;
    enum thread_type type;
} kinds[] = {
    {.field = "X-GitLab-MergeRequest-IID",
     .state_field = "X-GitLab-MergeRequest-State",
     .segment = "merge_requests",
     .id = "merge_request_",
     .type = TYPE_PR},
    {.field = "X-GitLab-Issue-IID",
     .state_field = "X-GitLab-Issue-State",
     .segment = "issues",
     .id = "issue_",
     .type = TYPE_ISSUE},
};

/* These follow "Merge request !N " or "Issue ". */
static const struct phrase passive_phrases[] = {
    {.words = "was merged", .event = EVENT_MERGED, .state = STATE_MERGED},
    {.words = "was closed", .event = EVENT_CLOSED, .state = STATE_CLOSED},
    {.words = "was reopened", .event = EVENT_OTHER, .state = STATE_OPEN},
    {.words = "was approved", .event = EVENT_APPROVED},
    {.words = "was reviewed", .event = EVENT_REVIEW},
    {.event = EVENT_OTHER},
};

/* These stand next to people's names. */
static const struct phrase active_phrases[] = {
    {.words = " pushed new commits to merge request ", .event = EVENT_PUSHED},
    {.words = " requested a new review on ", .event = EVENT_REVIEW_REQUESTED},
    /* By an edit of the description. */
    {.words = "You have been mentioned in ", .event = EVENT_COMMENT},
    {.event = EVENT_OTHER},
};

static const struct phrase state_values[] = {
    {.words = "opened", .state = STATE_OPEN},
    {.words = "closed", .state = STATE_CLOSED},
    {.words = "merged", .state = STATE_MERGED},
    {0},
};

/* Gitea imitates all but the project's id, and relay bots all but the thread's number. */
static const struct kind *read_kind(const struct mail *mail, int64_t *number)
{
    if (!mail_field(mail, "X-GitLab-Project-Id").len ||
        mail_field(mail, "X-GitLab-Pipeline-Id").len)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct span value = mail_field(mail, kinds[i].field);
        if (span_take_number(&value, number) && value.len == 0)
            return &kinds[i];
    }
    return NULL;
}

/* The host is that of the thread's first Message-ID, which no relay replaces. */
static bool read_link(const struct reading *reading, const struct kind *kind, int64_t number,
                      struct link *link)
{
    struct arena *arena = reading->arena;
    struct span id = mail_field(reading->mail, "In-Reply-To");
    id = id.len ? id : mail_field(reading->mail, "Message-ID");
    span_take_until(&id, '@');
    const char *url = arena_printf(
        arena, "https://%s/%s/-/%s/%" PRId64, text_token(arena, span_take_until(&id, '>')),
        mail_field_text(arena, reading->mail, "X-GitLab-Project-Path"), kind->segment, number);
    return link_parse_forge(arena, span_of(url), link) && link->key.number == number;
}

/* "NAME (@LOGIN)", to which a list may have added; in old versions only the name. */
static struct span read_actor(const struct reading *reading)
{
    struct span rest = layout_sender_name(reading), login = rest;
    while (scan_past(&rest, "(@"))
        login = span_take_until(&rest, ')');
    return login;
}

static bool is_id(struct span id, const char *prefix, int64_t *number)
{
    return span_take(&id, prefix) && span_take_number(&id, number) && span_starts(id, "@");
}

static struct phrase read_lead(const struct reading *reading, struct span text)
{
    span_skip_blank_lines(&text);
    struct span line = span_take_until(&text, '\n'), rest = line;
    if (span_starts_nocase(rest, "Merge request ") || span_starts(rest, "Issue was ")) {
        for (int words = span_starts(rest, "Issue") ? 1 : 3; words > 0; words--)
            span_take_until(&rest, ' ');
        return *phrase_take(&rest, passive_phrases);
    }
    /* All reviewers are told of a new one, but only they have this reason. */
    if (span_is(mail_field(reading->mail, "X-GitLab-NotificationReason"), "review_requested") &&
        (span_starts(line, "Reviewer changed") || span_find(line, " added as ")))
        return (struct phrase){.event = EVENT_REVIEW_REQUESTED};
    const struct phrase *phrase = active_phrases;
    while (phrase->words && !span_find(line, phrase->words))
        phrase++;
    return *phrase;
}

/* Takes "NAME commented: LINK" or "NAME started a new discussion on PATH: LINK", which older
 * versions end at the colon, and then any quoted code. */
static struct extra take_comment(struct span block)
{
    static const char *const verbs[] = {" commented:", " started a new discussion",
                                        " commented on a discussion", NULL};
    struct extra comment = {.path = span_of(""), .hunk = span_of(""), .text = block};
    span_skip_blank_lines(&block);
    if (span_take(&block, "[Internal note]\n") || span_take(&block, "[Confidential work item]\n"))
        span_skip_blank_lines(&block);
    struct span line = span_trim(span_take_until(&block, '\n'));
    const char *const *verb = verbs, *link = span_find(line, ": http");
    while (*verb && !span_find(line, *verb))
        verb++;
    if (!*verb || (!link && span_end(line)[-1] != ':'))
        return comment;
    const char *after = span_find(line, *verb) + strlen(*verb);
    const char *end = link ? link : span_end(line) - 1;
    struct span path = after < end ? span_between(after, end) : span_of("");
    span_skip_blank_lines(&block);
    comment.hunk = span_head(block, 0);
    if (span_take(&path, " on ")) {
        comment.path = path;
        while (span_starts(block, ">"))
            span_take_until(&block, '\n');
        comment.hunk = span_between(comment.hunk.data, block.data);
    }
    comment.text = block;
    return comment;
}

static void add_comment(const struct reading *reading, struct span block)
{
    struct extra comment = take_comment(block);
    if (!span_is_blank(block))
        layout_add_comment(reading, comment.path, comment.hunk, comment.text);
}

/* Its comments lie between lines of "--". It goes by the id of the first. */
static void read_review(const struct reading *reading, struct span text)
{
    struct span line;
    span_skip_blank_lines(&text);
    span_take_until(&text, '\n');
    const char *start = text.data, *anchor = span_find(text, "#note_");
    if (anchor) {
        struct span rest = span_between(anchor + 1, span_end(text));
        reading->notice->post = reading->notice->comment =
            link_comment(reading->arena, span_take_while(&rest, isgraph));
    }
    while (reading->notice->extras.count < MAX_EXTRAS && span_take_line(&text, &line)) {
        if (span_is(span_trim(line), "--")) {
            add_comment(reading, span_between(start, line.data));
            start = text.data;
        }
    }
    add_comment(reading, span_between(start, span_end(text)));
}

/* Skips the lead and one paragraph of labelled lines. A description may start alike. */
static struct span description_in(struct span text)
{
    static const char *const labels[] = {"Project:Branches:",
                                         "Branches:",
                                         "Author:",
                                         "Assignee",
                                         "Reviewer",
                                         "Approvers:",
                                         "Issue ",
                                         "Merge request URL:",
                                         NULL};
    span_skip_blank_lines(&text);
    span_take_until(&text, '\n');
    span_skip_blank_lines(&text);
    for (struct span rest = text, line; span_take_line(&rest, &line); text = rest)
        if (!span_find(line, ":") || span_find(line, "@") || scan_take_any(&line, labels) < 0)
            break;
    return text;
}

bool gitlab_begins(const struct reading *reading, struct span text)
{
    (void)text;
    int64_t number;
    return read_kind(reading->mail, &number);
}

bool gitlab_read(const struct reading *reading, struct span text)
{
    struct arena *arena = reading->arena;
    struct notice *notice = reading->notice;
    struct span actor = read_actor(reading), id = span_of(mail_message_id(arena, reading->mail));
    struct link link;
    int64_t number;
    const struct kind *kind = read_kind(reading->mail, &number);
    if (!kind || actor.len == 0 || actor.len > MAX_LOGIN ||
        !read_link(reading, kind, number, &link))
        return false;
    /* The footer's link has the site's own scheme, port and root, and a comment's anchor. */
    struct link footer = layout_take_footer(arena, &text, &link);
    link.url = footer.url;
    link.comment = footer.comment;
    if (is_id(id, "note_", &number))
        link.comment = arena_printf(arena, "note_%" PRId64, number);

    struct phrase phrase = *link.comment ? (struct phrase){.event = EVENT_COMMENT}
                           : is_id(id, kind->id, &number)
                               ? (struct phrase){.event = EVENT_OPENED, .state = STATE_OPEN}
                               : read_lead(reading, text);
    struct span state = mail_field(reading->mail, kind->state_field);
    if (!phrase.state)
        phrase.state = phrase_take(&state, state_values)->state;
    lead_apply(reading, &(struct lead){.actor = actor, .phrase = &phrase}, &link);
    notice->actor = text_line(arena, actor);
    struct span subject = span_of(reading->subject);
    scan_past(&subject, " | ");
    notice->title = title_before_number(reading, subject, link.key.number);
    notice->reason = mail_field_text(arena, reading->mail, "X-GitLab-NotificationReason");

    if (*link.comment)
        add_comment(reading, text);
    else if (phrase.event == EVENT_REVIEW)
        read_review(reading, text);
    else if (phrase.event == EVENT_OPENED || phrase.event == EVENT_COMMENT)
        notice->text = layout_text(arena, description_in(text), 0);
    else if (phrase.event != EVENT_APPROVED)
        notice->text = layout_text(arena, text, 0);
    layout_end_review(reading, span_of(""));
    return true;
}

/* Newer versions indent the quoted code. */
static struct span without_hunk(struct span path, struct span text)
{
    while (path.len && span_starts(text, " >"))
        span_take_until(&text, '\n');
    span_skip_blank_lines(&text);
    return text;
}

/* "A, B and C were added as reviewers." or "Reviewer changed from A to B" */
static void add_requested(const struct reading *reading, struct span line)
{
    if (span_starts(line, "Reviewer changed"))
        scan_past(&line, " to ");
    line = scan_before(scan_before(line, " was added as "), " were added as ");
    while (line.len && reading->notice->asked.count < MAX_EXTRAS) {
        struct span name = scan_before(scan_before(span_head(line, MAX_LOGIN), ","), " and ");
        line = span_from(line, name.len);
        span_take(&line, ",");
        span_take(&line, " and ");
        if (!span_is_blank(name))
            names_add(reading->arena, &reading->notice->asked,
                      text_line(reading->arena, span_trim(name)));
    }
}

void gitlab_refine(const struct reading *reading, struct span text)
{
    struct notice *notice = reading->notice;
    notice->text = without_hunk(notice->path, notice->text);
    ARRAY_EACH (extra, &notice->extras)
        extra->text = without_hunk(extra->path, extra->text);
    span_skip_blank_lines(&text);
    struct span line = span_take_until(&text, '\n');
    if (notice->event == EVENT_REVIEW_REQUESTED && !span_find(line, " requested a new review on "))
        add_requested(reading, line);
    if (notice->event != EVENT_OTHER)
        return;
    if (span_find(line, " was unapproved by "))
        names_add(reading->arena, &notice->retracted, notice->actor);
    if (notice_is_for_assignee(notice) &&
        (span_starts(line, "Assignee changed") || span_find(line, " added as an assignee") ||
         span_find(line, " added as assignees")))
        names_add(reading->arena, &notice->assigned, "");
}
