/* libetpan's decoders get only input that they read correctly. */
#include "gitbox/mail/decode.h"

#include <ctype.h>
#include <libetpan/libetpan.h>

#include "gitbox/base/names.h"

static int is_base64_byte(int c)
{
    return isalnum(c) || isspace(c) || c == '+' || c == '/';
}

/* libetpan would go on to decode a list's plain footer as garbage. */
static struct span base64_only(struct span input)
{
    const char *start = input.data;
    span_take_while(&input, is_base64_byte);
    while (span_take(&input, "="))
        ;
    return span_between(start, input.data);
}

void decode_base64(struct buf *text, struct span input)
{
    input = base64_only(input);
    size_t index = 0, len;
    char *decoded;
    if (!input.len || mailmime_part_parse(input.data, input.len, &index, MAILMIME_MECHANISM_BASE64,
                                          &decoded, &len) != MAILIMF_NO_ERROR)
        return;
    buf_add(text, (struct span){.data = decoded, .len = len});
    mailmime_decoded_part_free(decoded);
}

static bool take_soft_break(struct span *input)
{
    struct span rest = *input;
    if (!span_take(&rest, "="))
        return false;
    span_take_while(&rest, isblank);
    if (rest.len && !span_take(&rest, "\n") && !span_take(&rest, "\r\n"))
        return false;
    *input = rest;
    return true;
}

static int hex_value(char digit)
{
    return digit <= '9' ? digit - '0' : (digit | 0x20) - 'a' + 10;
}

/* Takes an escape, or else one byte as it is. */
static inline char take_byte(struct span *input, char escape)
{
    const char *at = input->data;
    if (at[0] != escape || input->len < 3 || !isxdigit((unsigned char)at[1]) ||
        !isxdigit((unsigned char)at[2])) {
        *input = (struct span){.data = at + 1, .len = input->len - 1};
        return at[0];
    }
    *input = (struct span){.data = at + 3, .len = input->len - 3};
    return (char)(hex_value(at[1]) * 16 + hex_value(at[2]));
}

void decode_replace(struct buf *text, char from, char to)
{
    char *bytes = text->data;
    for (size_t i = 0, len = text->len; i < len; i++)
        if (bytes[i] == from)
            bytes[i] = to;
}

void decode_escapes(struct buf *text, struct span input, char escape)
{
    buf_reserve(text, input.len);
    char *out = text->data + text->len;
    while (input.len)
        *out++ = take_byte(&input, escape);
    text->len = (size_t)(out - text->data);
}

static int is_literal(int c)
{
    return c > '\r' && c != '=';
}

/* Not libetpan's decoder, which doubles bare newlines and turns a bad escape into a NUL, so that
 * different texts could be equal. */
void decode_quoted_printable(struct buf *text, struct span input, struct span line_end)
{
    buf_reserve(text, input.len);
    for (bool after_cr = false; input.len;) {
        if (take_soft_break(&input))
            continue;
        char next = input.data[0], byte = take_byte(&input, '=');
        if (after_cr || next == '\n')
            buf_add(text, line_end);
        after_cr = next == '\r';
        if (next != '\r' && next != '\n')
            buf_add_byte(text, byte);
        if (!after_cr)
            buf_add(text, span_take_while(&input, is_literal));
    }
}

bool charset_needs_conversion(const char *charset)
{
    static const char *const unconverted[] = {"", "utf-8", "utf8", "us-ascii", NULL};
    return name_index(unconverted, charset) < 0 && !strchr(charset, '/');
}

/* A conversion that puts "?" for what it cannot read could make an edit look like a repeat, so
 * then the bytes stay as they are. */
void charset_convert(struct buf *text, const char *charset)
{
    struct span input = buf_span(text);
    char *converted;
    size_t len;
    if (charconv_buffer("utf-8", charset, input.data, input.len, &converted, &len) != 0)
        return;
    struct span result = {.data = converted, .len = len};
    if (span_count(result, '?') <= span_count(input, '?')) {
        text->len = 0;
        buf_add(text, result);
    }
    charconv_buffer_free(converted);
}
