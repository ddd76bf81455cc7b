#include "notice/notice.h"

#include <ctype.h>
#include <string.h>

const char *const source_names[] = {"jira", "gitbox", "github", NULL};
const char *const type_names[] = {"pr", "issue", "discussion", NULL};
const char *const event_names[] = {
    "opened",           "closed", "merged", "comment", "review", "approved", "changes_requested",
    "review_requested", "other",  NULL};
const char *const state_names[] = {"unknown", "open", "closed", "merged", NULL};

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
            if (token.len >= 16)
                memset(text->data + (token.data - text->data), '*', token.len);
        }
    }
}

struct span notice_public_text(struct arena *arena, const struct notice *notice)
{
    struct buf text = {arena};
    buf_add(&text, notice->text);
    ARRAY_EACH (extra, &notice->extras) {
        buf_add_byte(&text, NOTICE_SEPARATOR);
        buf_add(&text, extra->text);
    }
    blank_tokens(&text);
    return buf_span(&text);
}

struct span notice_words(struct arena *arena, struct span public_text)
{
    struct buf words = {arena};
    buf_reserve(&words, public_text.len);
    size_t len = 0;
    for (size_t i = 0; i < public_text.len; i++) {
        words.data[len] = public_text.data[i];
        len += !isspace((unsigned char)public_text.data[i]);
    }
    words.len = len;
    return buf_span(&words);
}
