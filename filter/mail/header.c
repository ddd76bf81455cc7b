/* Fields are found here rather than by libetpan, whose parser stops at the first odd line, cuts
 * values at a NUL and allocates for every field of mail that we only pass through. */
#include "gitbox/mail/mail.h"

#include <ctype.h>
#include <libetpan/libetpan.h>
#include <string.h>
#include <strings.h>

#include "gitbox/base/text.h"
#include "gitbox/mail/decode.h"
#include "gitbox/mail/scan.h"

enum {
    MAX_FIELD_TEXT = 8192,
    MAX_ADDRESS = 320,
    MAX_MESSAGE_ID = 900, /* so that a Supersedes line stays under 998 bytes */
};

static int is_name_byte(int c)
{
    return c > ' ' && c < 0x7F && c != ':';
}

bool mail_begins_field(struct span bytes)
{
    bool named = span_take_while(&bytes, is_name_byte).len > 0;
    span_take_while(&bytes, isblank);
    return named && span_starts(bytes, ":");
}

bool mail_has_envelope(struct span bytes)
{
    return span_starts(bytes, "From ") && !mail_begins_field(bytes);
}

/* Every header is gone through many times, so a line that is passed over must cost little. */
static const char *next_line(const char *at, const char *end)
{
    const char *newline = memchr(at, '\n', (size_t)(end - at));
    return newline ? newline + 1 : end;
}

struct mail mail_split(struct span message)
{
    span_skip_bom(&message);
    if (mail_has_envelope(message)) {
        span_take_until(&message, '\n');
        span_skip_bom(&message);
    }
    const char *end = span_end(message);
    for (const char *at = message.data; at != end; at = next_line(at, end))
        if (*at == '\n' || (*at == '\r' && (at + 1 == end || at[1] == '\n')))
            return (struct mail){.header = span_between(message.data, at),
                                 .body = span_between(next_line(at, end), end),
                                 .has_body = true};
    return (struct mail){.header = message, .body = span_between(end, end), .has_body = false};
}

bool mail_next_field(struct span *header, const char *name, struct span *value)
{
    const char *end = span_end(*header);
    size_t len = strlen(name);
    for (const char *at = header->data; (size_t)(end - at) > len; at = next_line(at, end)) {
        if ((*at | 0x20) != (*name | 0x20) || is_name_byte((unsigned char)at[len]) ||
            strncasecmp(at, name, len) != 0)
            continue;
        struct span rest = span_between(at + len, end);
        span_take_while(&rest, isblank);
        if (!span_take(&rest, ":"))
            continue;
        do
            at = next_line(at, end);
        while (at != end && isblank((unsigned char)*at));
        *value = span_trim(span_between(rest.data, at));
        *header = span_between(at, end);
        return true;
    }
    *header = span_between(end, end);
    return false;
}

struct span mail_field(const struct mail *mail, const char *name)
{
    struct span header = mail->header, value = span_of("");
    mail_next_field(&header, name, &value);
    return value;
}

static int is_word_byte(int c)
{
    return c > ' ' && c < 0x7F && c != '?';
}

struct word {
    struct span charset, payload;
    bool is_base64;
};

/* Takes one well-formed =?charset?q?text?=. */
static bool take_encoded_word(struct span *text, struct word *word)
{
    struct span rest = *text;
    if (!span_take(&rest, "=?"))
        return false;
    word->charset = span_take_while(&rest, scan_is_word_byte);
    word->is_base64 = span_starts_nocase(rest, "?b?");
    if (!word->charset.len || (!word->is_base64 && !span_starts_nocase(rest, "?q?")))
        return false;
    rest = span_from(rest, 3);
    word->payload = span_take_while(&rest, is_word_byte);
    if (!span_take(&rest, "?="))
        return false;
    *text = rest;
    return true;
}

/* `pending` is base64 that waits for the rest of its last group of four. */
static void add_payload(struct buf *bytes, struct buf *pending, const struct word *word)
{
    if (word->is_base64)
        buf_add(pending, word->payload);
    if (word->is_base64 && pending->len % 4 && !span_find(word->payload, "="))
        return;
    decode_base64(bytes, buf_span(pending));
    pending->len = 0;
    if (word->is_base64)
        return;
    buf_add(pending, word->payload);
    decode_replace(pending, '_', ' ');
    decode_escapes(bytes, buf_span(pending), '=');
    pending->len = 0;
}

/* Takes adjacent encoded words of one charset. They are converted together, as a character may
 * straddle two. */
static bool take_encoded_run(struct span *text, struct buf *out)
{
    struct buf bytes = {.arena = out->arena}, pending = {.arena = out->arena};
    struct word word;
    struct span rest = *text;
    if (!take_encoded_word(&rest, &word))
        return false;
    const char *charset = arena_string(out->arena, word.charset);
    for (bool goes_on = true; goes_on;) {
        add_payload(&bytes, &pending, &word);
        *text = rest;
        span_take_while(&rest, isspace);
        struct span next = rest;
        goes_on = take_encoded_word(&rest, &word);
        *text = goes_on ? next : *text;
        goes_on = goes_on && span_is_nocase(word.charset, charset);
    }
    decode_base64(&bytes, buf_span(&pending));
    if (charset_needs_conversion(charset))
        charset_convert(&bytes, charset);
    buf_add(out, buf_span(&bytes));
    return true;
}

const char *mail_field_text(struct arena *arena, const struct mail *mail, const char *name)
{
    /* Not libetpan's decoder, which stops at a literal "=?" and breaks a straddling character. */
    struct span rest = span_head(mail_field(mail, name), MAX_FIELD_TEXT);
    struct buf text = {.arena = arena};
    buf_reserve(&text, rest.len);
    while (rest.len) {
        if (rest.data[0] == '=' && take_encoded_run(&rest, &text))
            continue;
        size_t len = 1;
        while (len < rest.len && rest.data[len] != '=' && rest.data[len] > '\r')
            len++;
        bool is_line_end = rest.data[0] == '\r' || rest.data[0] == '\n';
        buf_add(&text, span_from(span_head(rest, len), is_line_end));
        rest = span_from(rest, len);
    }
    return text_line(arena, span_trim(buf_span(&text)));
}

const char *mail_address(struct arena *arena, const char *mailbox)
{
    /* GitBox has sent names such as `renovate[bot]` unquoted, which no parser accepts. */
    const char *angle = strrchr(mailbox, '<');
    struct span address = span_head(span_of(angle ? angle : mailbox), MAX_ADDRESS);

    size_t index = 0;
    struct mailimf_mailbox *parsed;
    if (mailimf_mailbox_parse(address.data, address.len, &index, &parsed) != MAILIMF_NO_ERROR)
        return "";
    struct span spec = span_of(parsed->mb_addr_spec);
    const char *sender = text_lower(arena, span_take_while(&spec, isgraph));
    mailimf_mailbox_free(parsed);
    return sender;
}

const char *mail_message_id(struct arena *arena, const struct mail *mail)
{
    struct span id = mail_field(mail, "Message-ID");
    scan_past(&id, "<");
    id = span_trim(span_take_until(&id, '>'));
    return id.len > MAX_MESSAGE_ID ? "" : text_token(arena, id);
}
