/* Finds and decodes the text. The MIME tree is walked here because libetpan's walker has no depth
 * limit and overflows on odd boundaries; its decoders get only input that they read correctly. */
#include "mail/mail.h"

#include <ctype.h>
#include <libetpan/libetpan.h>
#include <string.h>
#include <strings.h>

#include "base/names.h"

enum { MAX_CONTENT_TYPE = 1000, MAX_PARTS = 100 };

struct content {
    enum { CONTENT_OTHER, CONTENT_TEXT, CONTENT_MULTIPART } kind;
    const char *charset, *boundary;
};

static const char *parameter(struct arena *arena, struct mailmime_content *content, char *name)
{
    const char *value = mailmime_content_param_get(content, name);
    return value ? arena_string(arena, span_of(value)) : "";
}

static struct content content_of(struct arena *arena, const struct mail *part)
{
    struct content content = {CONTENT_TEXT, "", ""};
    struct span field = span_head(mail_field(part, "Content-Type"), MAX_CONTENT_TYPE);
    if (field.len == 0)
        return content;
    content.kind = span_starts_nocase(field, "text/plain")   ? CONTENT_TEXT
                   : span_starts_nocase(field, "multipart/") ? CONTENT_MULTIPART
                                                             : CONTENT_OTHER;
    size_t index = 0;
    struct mailmime_content *parsed;
    if (content.kind != CONTENT_OTHER &&
        mailmime_content_parse(field.data, field.len, &index, &parsed) == MAILIMF_NO_ERROR) {
        content.charset = parameter(arena, parsed, "charset");
        content.boundary = parameter(arena, parsed, "boundary");
        mailmime_content_free(parsed);
    }
    return content;
}

static int is_base64_byte(int c)
{
    return isalnum(c) || isspace(c) || c == '+' || c == '/';
}

/* libetpan would go on to decode a list's plain footer as garbage. */
static struct span base64_only(struct span body)
{
    const char *start = body.data;
    span_take_while(&body, is_base64_byte);
    while (span_take(&body, "="))
        ;
    return span_between(start, body.data);
}

/* libetpan turns a bad escape into a NUL, which could make different texts equal. */
static struct span repair_quoted_printable(struct arena *arena, struct span body)
{
    struct buf repaired = {arena};
    buf_reserve(&repaired, body.len);
    while (span_find(body, "=")) {
        buf_add(&repaired, span_take_until(&body, '='));
        struct span after = body;
        span_take_while(&after, isblank);
        struct span digits = span_head(body, 2);
        if (span_take(&after, "\n") || span_take(&after, "\r\n") || after.len == 0)
            body = after;
        else
            buf_add_string(&repaired, span_take_while(&digits, isxdigit).len == 2 ? "=" : "=3D");
    }
    buf_add(&repaired, body);
    return buf_span(&repaired);
}

static struct span decode_transfer(struct arena *arena, const struct mail *part)
{
    struct span encoding = mail_field(part, "Content-Transfer-Encoding");
    bool is_base64 = span_starts_nocase(encoding, "base64");
    if (!is_base64 && !span_starts_nocase(encoding, "quoted-printable"))
        return part->body;

    struct arena scratch = {0};
    struct span input =
        is_base64 ? base64_only(part->body) : repair_quoted_printable(&scratch, part->body);
    int mechanism = is_base64 ? MAILMIME_MECHANISM_BASE64 : MAILMIME_MECHANISM_QUOTED_PRINTABLE;
    size_t index = 0, len;
    char *decoded;
    int status = mailmime_part_parse(input.data, input.len, &index, mechanism, &decoded, &len);
    arena_free(&scratch);
    if (status != MAILIMF_NO_ERROR)
        return span_of("");
    struct span text = {arena_string(arena, (struct span){decoded, len}), len};
    mailmime_decoded_part_free(decoded);
    return text;
}

/* A conversion that puts "?" for what it cannot read could make an edit look like a repeat, so
 * then the bytes stay as they are. */
static struct span to_utf8(struct arena *arena, struct span text, const char *charset)
{
    static const char *const unconverted[] = {"", "utf-8", "utf8", "us-ascii", NULL};
    char *converted;
    size_t len;
    if (name_index(unconverted, charset) >= 0 || strchr(charset, '/') ||
        charconv_buffer("utf-8", charset, text.data, text.len, &converted, &len) != 0)
        return text;
    struct span result = {converted, len};
    if (span_count(result, '?') <= span_count(text, '?'))
        text = (struct span){arena_string(arena, result), len};
    charconv_buffer_free(converted);
    return text;
}

static struct span without_carriage_returns(struct arena *arena, struct span text)
{
    if (!span_find(text, "\r"))
        return text;
    struct buf plain = {arena};
    buf_reserve(&plain, text.len);
    while (text.len)
        buf_add(&plain, span_take_until(&text, '\r'));
    return buf_span(&plain);
}

/* Takes everything up to the next delimiter line, and that line. After the closing delimiter
 * nothing is left. */
static struct span take_part(struct span *body, const char *boundary)
{
    struct span part = *body, line;
    while (span_take_line(body, &line)) {
        struct span tail = line;
        if (!span_take(&tail, "--") || !span_take(&tail, boundary))
            continue;
        bool closes = span_take(&tail, "--");
        if (!span_is_blank(tail))
            continue;
        if (closes)
            *body = span_from(*body, body->len);
        return span_between(part.data, line.data);
    }
    return part;
}

struct walk {
    struct arena *arena;
    int parts;
    struct span text;
};

static enum mail_text_result find_text(struct walk *walk, const struct mail *part, int depth)
{
    struct content content = content_of(walk->arena, part);
    if (content.kind == CONTENT_TEXT) {
        struct span text = decode_transfer(walk->arena, part);
        text = to_utf8(walk->arena, text, content.charset);
        walk->text = without_carriage_returns(walk->arena, text);
        return span_is_blank(walk->text) ? MAIL_TEXT_NONE : MAIL_TEXT_FOUND;
    }
    if (content.kind != CONTENT_MULTIPART || !*content.boundary)
        return MAIL_TEXT_NONE;
    if (depth == MAIL_MAX_DEPTH)
        return MAIL_TEXT_TOO_DEEP;

    enum mail_text_result result = MAIL_TEXT_NONE;
    struct span rest = part->body;
    take_part(&rest, content.boundary); /* the preamble */
    while (result == MAIL_TEXT_NONE && rest.len && walk->parts++ < MAX_PARTS) {
        struct mail child = mail_split(take_part(&rest, content.boundary));
        result = find_text(walk, &child, depth + 1);
    }
    return result;
}

enum mail_text_result mail_text(struct arena *arena, const struct mail *mail, struct span *text)
{
    struct walk walk = {.arena = arena};
    enum mail_text_result result = find_text(&walk, mail, 0);
    *text = walk.text;
    return result;
}
