#include "gitbox/notice.h"

#include <ctype.h>
#include <string.h>

#include "gitbox/base/text.h"
#include "gitbox/mail/scan.h"

enum { MIN_TOKEN = 16, MIN_KEY = 24, SPARE = 256, MAX_SHOWN_PATH = 1024 };

const char *const source_names[] = {
    "jira", "gitbox", "github", "gerrit", "gitea", "gitlab", "github-enterprise", NULL};
const char *const type_names[] = {"pr", "issue", "discussion", NULL};
const char *const event_names[] = {
    "opened",           "closed", "merged", "comment", "review", "approved", "changes_requested",
    "review_requested", "pushed", "other",  NULL};
const char *const state_names[] = {"unknown", "open", "closed", "merged", NULL};
const char *const vote_names[] = {"", "sign-off", "objection", "pass", "fail", NULL};
const char *const verdict_names[] = {"new", "revised", "duplicate", "stale", "removed", NULL};

static const char *const of_apache[] = {"apache.org", NULL};
static const char *const of_github[] = {"apache.org", "github.com", NULL};

const struct source_traits source_traits[] = {
    [SOURCE_JIRA] = {.may_be_cut = true, .is_relay = true, .domains = of_apache},
    [SOURCE_GITBOX] = {.by_default = true,
                       .dates_edits = true,
                       .is_relay = true,
                       .domains = of_apache},
    [SOURCE_GITHUB] = {.domains = of_github},
    [SOURCE_GERRIT] = {.is_self_hosted = true, .dates_edits = true, .shares_opening = true},
    [SOURCE_GITEA] = {.is_self_hosted = true},
    [SOURCE_GITLAB] = {.is_self_hosted = true},
    [SOURCE_GITHUB_ENTERPRISE] = {.is_self_hosted = true},
};

enum source source_family(enum source source)
{
    return source == SOURCE_GITHUB_ENTERPRISE ? SOURCE_GITHUB : source;
}

bool verdict_is_repeat(enum verdict verdict)
{
    return verdict != VERDICT_NEW && verdict != VERDICT_REVISED;
}

bool post_is_shared(enum source source, const char *post)
{
    return source_traits[source].shares_opening && strcmp(post, POST_OPENING) == 0;
}

bool post_is_in_conversation(const char *post, enum event event, bool has_extras)
{
    return post_position(post) && event != EVENT_REVIEW && !has_extras;
}

bool event_is_writing(enum event event)
{
    return event == EVENT_OPENED || event == EVENT_COMMENT || event_is_review(event);
}

bool notice_is_writing(const struct notice *notice)
{
    return event_is_writing(notice->event);
}

bool event_is_review(enum event event)
{
    return event == EVENT_REVIEW || event == EVENT_APPROVED || event == EVENT_CHANGES_REQUESTED;
}

bool notice_is_for_assignee(const struct notice *notice)
{
    return strcmp(notice->reason, "assign") == 0 || strcmp(notice->reason, "assigned") == 0;
}

bool event_can_request(enum event event)
{
    return event == EVENT_REVIEW_REQUESTED || event == EVENT_OPENED;
}

bool notice_requests_review(const struct notice *notice)
{
    return notice->event == EVENT_REVIEW_REQUESTED ||
           (event_can_request(notice->event) && strcmp(notice->reason, "review_requested") == 0);
}

bool state_is_finished(enum state state)
{
    return state == STATE_MERGED || state == STATE_CLOSED;
}

static int is_token_byte(int c)
{
    return isalnum(c) || c == '-' || c == '_' || c == '/';
}

/* People who answer by mail quote these, so they turn up in any sender's text. */
static void blank_tokens(struct buf *text)
{
    static const struct {
        const char *marker;
        char rare;
        size_t least; /* "reply+1" may be a comment's own words */
        const char *end;
    } kinds[] = {
        {.marker = "reply+", .rare = '+', .least = MIN_TOKEN, .end = ""},
        {.marker = "unsub+", .rare = '+', .least = MIN_TOKEN, .end = ""},
        {.marker = "/notifications/unsubscribe", .rare = 'b', .least = MIN_TOKEN, .end = ""},
        {.marker = "/notifications/beacon", .rare = 'b', .least = MIN_TOKEN, .end = ""},
        {.marker = "email_token=", .rare = '=', .least = MIN_TOKEN, .end = ""},
        {.marker = "/sent_notifications/", .rare = '_', .least = MIN_TOKEN, .end = ""},
        {.marker = "reply-", .rare = 'y', .least = MIN_KEY, .end = "@"},
        /* Each site chooses what comes before the "+", which a mailto: link escapes. */
        {.marker = "+", .rare = '+', .least = MIN_KEY, .end = "@"},
        {.marker = "%2B", .rare = '%', .least = MIN_KEY, .end = "@"},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct span rest = buf_span(text);
        while (scan_past_by(&rest, kinds[i].marker, kinds[i].rare)) {
            struct span token = span_take_while(&rest, is_token_byte);
            if (token.len >= kinds[i].least && span_starts(rest, kinds[i].end))
                memset(text->data + (token.data - text->data), '*', token.len);
        }
    }
}

static struct buf public_text(struct arena *arena, const struct notice *notice, size_t limit)
{
    /* With some to spare, so that no token is cut too short to be known for one. */
    size_t size = notice->text.len, most = limit < SIZE_MAX / 2 ? limit + SPARE : limit;
    ARRAY_EACH (extra, &notice->extras)
        size += 1 + extra->text.len;
    struct buf text = {.arena = arena};
    buf_reserve(&text, size < most ? size : most);
    buf_add(&text, span_head(notice->text, most));
    ARRAY_EACH (extra, &notice->extras) {
        buf_add(&text, span_head((struct span){.data = &(char){NOTICE_SEPARATOR}, .len = 1},
                                 most - text.len));
        buf_add(&text, span_head(extra->text, most - text.len));
    }
    blank_tokens(&text);
    text.len = text.len < limit ? text.len : limit;
    return text;
}

struct span notice_public_text(struct arena *arena, const struct notice *notice, size_t limit)
{
    struct buf text = public_text(arena, notice, limit);
    return buf_span(&text);
}

static const char *shown_path(struct arena *arena, struct span path)
{
    return text_line(arena, span_head(span_trim(path), MAX_SHOWN_PATH));
}

const char *notice_text_paths(struct arena *arena, const struct notice *notice)
{
    if (!notice->path.len && !notice->extras.count)
        return "";
    struct buf paths = {.arena = arena};
    buf_add_string(&paths, shown_path(arena, notice->path));
    ARRAY_EACH (extra, &notice->extras) {
        buf_add_byte(&paths, NOTICE_SEPARATOR);
        buf_add_string(&paths, shown_path(arena, extra->path));
    }
    return buf_string(&paths);
}

static struct span without_space(struct buf text)
{
    static const bool is_space[256] = {
        [' '] = 1, ['\t'] = 1, ['\n'] = 1, ['\v'] = 1, ['\f'] = 1, ['\r'] = 1};
    char *bytes = text.data;
    size_t len = 0, size = text.len;
    /* All text goes through here, and a branch on each byte would often be mispredicted. */
#pragma GCC unroll 8
    for (size_t i = 0; i < size; i++) {
        unsigned char c = (unsigned char)bytes[i];
        bytes[len] = (char)c;
        len += 1 - (size_t)is_space[c];
    }
    text.len = len;
    return buf_span(&text);
}

struct span notice_words(struct arena *arena, struct span text)
{
    struct buf words = {.arena = arena};
    buf_add(&words, text);
    return without_space(words);
}

struct span notice_own_words(struct arena *arena, const struct notice *notice)
{
    return without_space(public_text(arena, notice, SIZE_MAX));
}
