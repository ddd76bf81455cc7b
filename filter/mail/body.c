/* Finds and decodes the text. The MIME tree is walked here because libetpan's walker has no depth
 * limit and overflows on odd boundaries. */
#include "gitbox/mail/mail.h"

#include <libetpan/libetpan.h>
#include <string.h>

#include "gitbox/mail/decode.h"

enum { MAX_CONTENT_TYPE = 1000, MAX_PARTS = 100 };

struct content {
    enum kind { CONTENT_OTHER, CONTENT_TEXT, CONTENT_HTML, CONTENT_MULTIPART } kind;
    const char *charset, *boundary;
};

static const char *parameter(struct arena *arena, struct mailmime_content *content, char *name)
{
    const char *value = mailmime_content_param_get(content, name);
    return value ? arena_string(arena, span_of(value)) : "";
}

static struct content content_of(struct arena *arena, const struct mail *part)
{
    struct content content = {.kind = CONTENT_TEXT, .charset = "", .boundary = ""};
    struct span field = span_head(mail_field(part, "Content-Type"), MAX_CONTENT_TYPE);
    /* Nearly every notice says just that, and parsing is slow. */
    if (field.len == 0 || span_is_nocase(field, "text/plain; charset=utf-8"))
        return content;
    content.kind = span_starts_nocase(field, "text/plain")   ? CONTENT_TEXT
                   : span_starts_nocase(field, "text/html")  ? CONTENT_HTML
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
    bool converts = charset_needs_conversion(charset);
    text->len = 0;
    if (span_starts_nocase(encoding, "base64"))
        decode_base64(text, part->body);
    /* A line end stands for CRLF, and in a charset such as UTF-16 both bytes count. */
    else if (span_starts_nocase(encoding, "quoted-printable"))
        decode_quoted_printable(text, part->body, span_of(converts ? "\r\n" : "\n"));
    else if (converts || span_find(part->body, "\r"))
        buf_add(text, part->body);
    else
        return part->body;
    if (converts)
        charset_convert(text, charset);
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
    enum kind wanted;
    struct span (*trim)(struct span text);
    int parts;
    size_t converted; /* bytes of all parts so far, as sent */
    /* These serve each part in turn, so that blank ones leave nothing behind. */
    struct buf decoded, rendered;
    struct span text;
};

static enum mail_text_result read_text(struct walk *walk, const struct mail *part,
                                       const char *charset)
{
    walk->converted += charset_needs_conversion(charset) ? part->body.len : 0;
    if (walk->converted > MAIL_MAX_CONVERTED)
        return MAIL_TEXT_TOO_LONG_TO_CONVERT;
    walk->text = decode(&walk->decoded, part, charset);
    if (walk->wanted == CONTENT_HTML) {
        walk->rendered.len = 0;
        decode_html(&walk->rendered, span_head(walk->text, MAIL_MAX_CONVERTED));
        walk->text = buf_span(&walk->rendered);
    }
    return span_is_blank(walk->parts ? walk->trim(walk->text) : walk->text) ? MAIL_TEXT_NONE
                                                                            : MAIL_TEXT_FOUND;
}

static enum mail_text_result find_text(struct walk *walk, const struct mail *part, int depth)
{
    struct content content = content_of(walk->arena, part);
    if (content.kind == walk->wanted)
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

enum mail_text_result mail_text(struct arena *arena, const struct mail *mail, enum mail_form form,
                                struct span (*trim)(struct span text), struct span *text)
{
    struct walk walk = {.arena = arena,
                        .wanted = form == MAIL_HTML ? CONTENT_HTML : CONTENT_TEXT,
                        .trim = trim,
                        .decoded = {.arena = arena},
                        .rendered = {.arena = arena}};
    enum mail_text_result result = find_text(&walk, mail, 0);
    *text = result == MAIL_TEXT_FOUND ? walk.text : span_of("");
    return result;
}
