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

static void add_base64(struct buf *text, struct span body)
{
    struct span input = base64_only(body);
    size_t index = 0, len;
    char *decoded;
    if (mailmime_part_parse(input.data, input.len, &index, MAILMIME_MECHANISM_BASE64, &decoded,
                            &len) != MAILIMF_NO_ERROR)
        return;
    buf_add(text, (struct span){decoded, len});
    mailmime_decoded_part_free(decoded);
}

static bool take_soft_break(struct span *body)
{
    struct span rest = *body;
    if (!span_take(&rest, "="))
        return false;
    span_take_while(&rest, isblank);
    if (rest.len && !span_take(&rest, "\n") && !span_take(&rest, "\r\n"))
        return false;
    *body = rest;
    return true;
}

static int hex_value(char digit)
{
    return isdigit((unsigned char)digit) ? digit - '0' : tolower((unsigned char)digit) - 'a' + 10;
}

/* Takes an escape, or else one byte as it is. */
static char take_quoted_byte(struct span *body)
{
    const char *at = body->data;
    bool is_escape = at[0] == '=' && body->len >= 3 && isxdigit((unsigned char)at[1]) &&
                     isxdigit((unsigned char)at[2]);
    *body = span_from(*body, is_escape ? 3 : 1);
    return (char)(is_escape ? hex_value(at[1]) * 16 + hex_value(at[2]) : at[0]);
}

/* Not libetpan's decoder, which doubles bare newlines and turns a bad escape into a NUL, so that
 * different texts could be equal. CRLF, LF and a CR that is not the last byte become `line_end`. */
static void add_quoted_printable(struct buf *text, struct span body, struct span line_end)
{
    buf_reserve(text, body.len);
    for (bool after_cr = false; body.len;) {
        if (take_soft_break(&body))
            continue;
        char next = body.data[0], byte = take_quoted_byte(&body);
        if (after_cr || next == '\n')
            buf_add(text, line_end);
        after_cr = next == '\r';
        if (next != '\r' && next != '\n')
            buf_add_byte(text, byte);
    }
}

static bool needs_conversion(const char *charset)
{
    static const char *const unconverted[] = {"", "utf-8", "utf8", "us-ascii", NULL};
    return name_index(unconverted, charset) < 0 && !strchr(charset, '/');
}

/* A conversion that puts "?" for what it cannot read could make an edit look like a repeat, so
 * then the bytes stay as they are. */
static void convert_to_utf8(struct buf *text, const char *charset)
{
    struct span input = buf_span(text);
    char *converted;
    size_t len;
    if (charconv_buffer("utf-8", charset, input.data, input.len, &converted, &len) != 0)
        return;
    struct span result = {converted, len};
    if (span_count(result, '?') <= span_count(input, '?')) {
        text->len = 0;
        buf_add(text, result);
    }
    charconv_buffer_free(converted);
}

static void drop_carriage_returns(struct buf *text)
{
    struct span rest = buf_span(text);
    for (text->len = 0; rest.len;) {
        struct span piece = span_take_until(&rest, '\r');
        memmove(text->data + text->len, piece.data, piece.len);
        text->len += piece.len;
    }
}

/* The result is the part's own body if that needs no change, and else lies in `text`. */
static struct span decode(struct buf *text, const struct mail *part, const char *charset)
{
    struct span encoding = mail_field(part, "Content-Transfer-Encoding");
    bool converts = needs_conversion(charset);
    text->len = 0;
    if (span_starts_nocase(encoding, "base64"))
        add_base64(text, part->body);
    /* A line end stands for CRLF, and in a charset such as UTF-16 both bytes count. */
    else if (span_starts_nocase(encoding, "quoted-printable"))
        add_quoted_printable(text, part->body, span_of(converts ? "\r\n" : "\n"));
    else if (converts || span_find(part->body, "\r"))
        buf_add(text, part->body);
    else
        return part->body;
    if (converts)
        convert_to_utf8(text, charset);
    drop_carriage_returns(text);
    return buf_span(text);
}

/* Takes everything up to the next delimiter line, and that line. After the closing delimiter
 * nothing is left. */
static struct span take_part(struct span *body, struct span delimiter)
{
    struct span part = *body;
    while (body->len) {
        /* Each level of nesting scans the same bytes again, so a line must cost little. */
        if (body->data[0] == '\n') {
            *body = span_from(*body, 1);
            continue;
        }
        struct span line = span_take_until(body, '\n');
        if (!span_equal(span_head(line, delimiter.len), delimiter))
            continue;
        struct span tail = span_from(line, delimiter.len);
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
    size_t converted;   /* bytes of all parts so far, as sent */
    struct buf decoded; /* serves each part in turn, so that blank ones leave nothing behind */
    struct span text;
};

static enum mail_text_result read_text(struct walk *walk, const struct mail *part,
                                       const char *charset)
{
    walk->converted += needs_conversion(charset) ? part->body.len : 0;
    if (walk->converted > MAIL_MAX_CONVERTED)
        return MAIL_TEXT_TOO_LONG_TO_CONVERT;
    walk->text = decode(&walk->decoded, part, charset);
    return span_is_blank(walk->text) ? MAIL_TEXT_NONE : MAIL_TEXT_FOUND;
}

static enum mail_text_result find_text(struct walk *walk, const struct mail *part, int depth)
{
    struct content content = content_of(walk->arena, part);
    if (content.kind == CONTENT_TEXT)
        return read_text(walk, part, content.charset);
    if (content.kind != CONTENT_MULTIPART || !*content.boundary)
        return MAIL_TEXT_NONE;
    if (depth == MAIL_MAX_DEPTH)
        return MAIL_TEXT_TOO_DEEP;

    enum mail_text_result result = MAIL_TEXT_NONE;
    struct span rest = part->body;
    struct span delimiter = span_of(arena_printf(walk->arena, "--%s", content.boundary));
    take_part(&rest, delimiter); /* the preamble */
    while (result == MAIL_TEXT_NONE && rest.len && walk->parts++ < MAX_PARTS) {
        struct mail child = mail_split(take_part(&rest, delimiter));
        result = find_text(walk, &child, depth + 1);
    }
    return result;
}

enum mail_text_result mail_text(struct arena *arena, const struct mail *mail, struct span *text)
{
    struct walk walk = {.arena = arena, .decoded = {arena}};
    enum mail_text_result result = find_text(&walk, mail, 0);
    *text = walk.text;
    return result;
}
