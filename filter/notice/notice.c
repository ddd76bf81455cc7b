#include "notice/notice.h"

#include <ctype.h>
#include <string.h>

enum { MIN_TOKEN = 16 };

const char *const source_names[] = {"jira", "gitbox", "github", NULL};
const char *const type_names[] = {"pr", "issue", "discussion", NULL};
const char *const event_names[] = {
    "opened",           "closed", "merged", "comment", "review", "approved", "changes_requested",
    "review_requested", "other",  NULL};
const char *const state_names[] = {"unknown", "open", "closed", "merged", NULL};
const char *const verdict_names[] = {"new", "revised", "duplicate", "stale", "removed", NULL};

const struct source_traits source_traits[] = {
    [SOURCE_JIRA] = {.may_be_cut = true, .is_relay = true},
    [SOURCE_GITBOX] = {.by_default = true, .dates_edits = true, .is_relay = true},
    [SOURCE_GITHUB] = {0},
};

bool verdict_is_repeat(enum verdict verdict)
{
    return verdict != VERDICT_NEW && verdict != VERDICT_REVISED;
}

bool notice_is_writing(const struct notice *notice)
{
    switch (notice->event) {
    case EVENT_OPENED:
    case EVENT_COMMENT:
    case EVENT_REVIEW:
    case EVENT_APPROVED:
    case EVENT_CHANGES_REQUESTED:
        return true;
    default:
        return false;
    }
}

static int is_token_byte(int c)
{
    return isalnum(c) || c == '-' || c == '_' || c == '/';
}

/* People who answer GitHub by mail quote these, so they turn up in any sender's text. */
static void blank_tokens(struct buf *text)
{
    static const char *const markers[] = {"reply+", "unsub+", "/notifications/unsubscribe",
                                          "/notifications/beacon", "email_token="};
    for (size_t i = 0; i < COUNT_OF(markers); i++) {
        struct span rest = buf_span(text);
        for (const char *found; (found = span_find(rest, markers[i]));) {
            rest = span_between(found + strlen(markers[i]), span_end(rest));
            struct span token = span_take_while(&rest, is_token_byte);
            /* Only what is long enough to be a token: "reply+1" may be a comment's own words. */
            if (token.len >= MIN_TOKEN)
                memset(text->data + (token.data - text->data), '*', token.len);
        }
    }
}

static struct buf public_text(struct arena *arena, const struct notice *notice, size_t limit)
{
    /* With some to spare, so that no token is cut too short to be known for one. */
    size_t size = notice->text.len, most = limit < SIZE_MAX / 2 ? limit + MIN_TOKEN : limit;
    ARRAY_EACH (extra, &notice->extras)
        size += 1 + extra->text.len;
    struct buf text = {arena};
    buf_reserve(&text, size < most ? size : most);
    buf_add(&text, span_head(notice->text, most));
    ARRAY_EACH (extra, &notice->extras) {
        buf_add(&text, span_head((struct span){&(char){NOTICE_SEPARATOR}, 1}, most - text.len));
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

static struct span without_space(struct buf text)
{
    size_t len = 0;
    for (size_t i = 0; i < text.len; i++) {
        char c = text.data[len] = text.data[i];
        len += (c != ' ') & (c < '\t' || c > '\r');
    }
    text.len = len;
    return buf_span(&text);
}

struct span notice_words(struct arena *arena, struct span text)
{
    struct buf words = {arena};
    buf_add(&words, text);
    return without_space(words);
}

struct span notice_own_words(struct arena *arena, const struct notice *notice)
{
    return without_space(public_text(arena, notice, SIZE_MAX));
}
