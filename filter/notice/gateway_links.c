/* Links that a gateway has wrapped in one of its own:
 *
 *     https://REGION.safelinks.protection.outlook.com/?url=TARGET&data=...&reserved=0
 *     https://urldefense.proofpoint.com/v1/url?u=TARGET&k=...
 *     https://urldefense.proofpoint.com/v2/url?u=TARGET&d=...&e=
 *     https://urldefense.com/v3/__TARGET__;BASE64!!...$
 *
 * What follows the target differs from mail to mail. */
#include "gateway.h"

#include <ctype.h>

#include "gitbox/mail/decode.h"
#include "gitbox/mail/scan.h"

enum { MAX_NESTING = 4, MAX_LINK = 65536 };

static const char scheme[] = "https://";

static int is_link_byte(int c)
{
    return c > ' ' && c != 0x7F;
}

static int is_target_byte(int c)
{
    return is_link_byte(c) && !strchr("&<>\"", c);
}

static int is_value_byte(int c)
{
    return isalnum(c) || (c && strchr("%-_=+/|", c));
}

/* Takes the wrapper's own parameters, but not the punctuation of a sentence that ends with them. */
static void skip_parameters(struct span *text)
{
    for (struct span rest = *text; span_take(&rest, "&amp;") || span_take(&rest, "&");) {
        bool is_last = span_take(&rest, "reserved=0") || span_take(&rest, "e=");
        if (!is_last && !(span_take_while(&rest, islower).len && span_take(&rest, "=")))
            return;
        for (*text = rest; !is_last && span_take_while(&rest, is_value_byte).len;) {
            *text = rest;
            span_take(&rest, ".");
        }
        if (is_last)
            return;
        rest = *text;
    }
}

/* Version 2 writes "_" for a slash, and "-" for the percent sign of an escape. */
static bool take_query(struct span *text, struct buf *target, bool is_v2)
{
    struct buf value = {.arena = target->arena};
    buf_add(&value, span_take_while(text, is_target_byte));
    if (is_v2)
        decode_replace(&value, '_', '/');
    decode_escapes(target, buf_span(&value), is_v2 ? '-' : '%');
    skip_parameters(text);
    return true;
}

/* In version 3, "*" stands for the next of the characters that were taken out, and "**" and a
 * base64 digit for that many bytes of them and two more. */
static bool fill_in(struct buf *target, struct span pattern, struct span removed)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    for (const char *star; (star = span_find(pattern, "*"));) {
        buf_add(target, span_take_until(&pattern, '*'));
        size_t count = 1;
        if (pattern.len > 1 && star[1] == '*' && scan_is_word_byte((unsigned char)star[2])) {
            count = (size_t)(strchr(digits, star[2]) - digits) + 2;
            pattern = span_from(pattern, 2);
        }
        while (count < removed.len && (removed.data[count] & 0xC0) == 0x80)
            count++;
        if (count > removed.len)
            return false;
        buf_add(target, span_head(removed, count));
        removed = span_from(removed, count);
    }
    buf_add(target, pattern);
    return !removed.len;
}

static bool take_v3(struct span *text, struct buf *target)
{
    const char *start = text->data;
    while (text->len && is_link_byte((unsigned char)*text->data) && !span_starts(*text, "__;"))
        *text = span_from(*text, 1);
    struct span pattern = span_between(start, text->data);
    if (!span_take(text, "__;"))
        return false;
    struct buf encoded = {.arena = target->arena}, removed = {.arena = target->arena};
    buf_add(&encoded, span_take_while(text, scan_is_word_byte));
    decode_replace(&encoded, '-', '+');
    decode_replace(&encoded, '_', '/');
    decode_base64(&removed, buf_span(&encoded));
    span_take(text, "==");
    span_take(text, "=");
    while (span_take(text, "!"))
        span_take_while(text, scan_is_word_byte);
    span_take(text, "$");
    /* It may have lost one slash of the two. */
    if (!span_starts(pattern, scheme) && span_take(&pattern, "https:/"))
        buf_add_string(target, scheme);
    return fill_in(target, pattern, buf_span(&removed));
}

/* A link to a meeting or a shared document has a path such as "/ap/t-59584e83/". */
static bool take_safe_path(struct span *text)
{
    if (span_take(text, "/ap/"))
        span_take_while(text, scan_is_host_byte);
    return span_take(text, "/?url=");
}

/* `*text` starts after the scheme. If it is no wrapped link, what has been looked at is gone all
 * the same, so that no byte is looked at twice. */
static bool take_wrapped(struct span *text, struct buf *target)
{
    struct span host = span_take_while(text, scan_is_host_byte);
    if (span_take_suffix(&host, "safelinks.protection.outlook.com") ||
        span_take_suffix(&host, "safelinks.protection.office365.us"))
        return (!host.len || span_take_suffix(&host, ".")) && take_safe_path(text) &&
               take_query(text, target, false);
    if (!span_is(host, "urldefense.com") && !span_is(host, "urldefense.proofpoint.com") &&
        !span_is(host, "urldefense.us"))
        return false;
    if (span_take(text, "/v3/__"))
        return take_v3(text, target);
    bool is_v2 = span_take(text, "/v2/url?u=");
    return (is_v2 || span_take(text, "/v1/url?u=")) && take_query(text, target, is_v2);
}

/* A comment's author could else put white space, and so a marker of the layout, in a link. */
static bool is_link(struct span target)
{
    return span_find(target, ":") && scan_is_all(target, is_link_byte);
}

/* Proofpoint can add the target's host, as " [example.org]" or " [example[.]org]". */
static void skip_host_note(struct span *text, struct span target)
{
    struct span rest = *text;
    span_take_until(&target, '/');
    if (!span_take(&target, "/") || !span_take(&rest, " ["))
        return;
    struct span host = span_take_while(&target, scan_is_host_byte);
    for (size_t i = 0; i < host.len; i++)
        if (!span_take(&rest, (char[]){host.data[i], '\0'}) &&
            !(host.data[i] == '.' && span_take(&rest, "[.]")))
            return;
    if (span_take(&rest, "]"))
        *text = rest;
}

/* Text that was made from HTML shows a link as "TARGET<WRAPPED>". */
static void add_target(struct buf *out, struct span target, struct span *rest)
{
    struct span before = buf_span(out);
    if (span_take_suffix(&before, "<") &&
        span_equal(span_from(before, before.len - target.len), target) && span_take(rest, ">"))
        out->len--;
    else
        buf_add(out, target);
    skip_host_note(rest, target);
}

static struct span unwrap(struct arena *arena, struct span text, int depth)
{
    struct buf out = {.arena = arena};
    struct span rest = text;
    while (depth < MAX_NESTING && scan_past_by(&rest, scheme, ':')) {
        struct arena scratch = {0};
        struct buf target = {.arena = &scratch};
        const char *link = rest.data - strlen(scheme);
        struct span taken = span_head(rest, MAX_LINK);
        bool is_wrapped = take_wrapped(&taken, &target) && is_link(buf_span(&target));
        rest = span_between(taken.data, span_end(rest));
        if (is_wrapped) {
            buf_reserve(&out, text.len);
            buf_add(&out, span_between(text.data, link));
            add_target(&out, unwrap(&scratch, buf_span(&target), depth + 1), &rest);
            text = rest;
        }
        arena_free(&scratch);
    }
    if (!out.len)
        return text;
    buf_add(&out, text);
    return buf_span(&out);
}

struct span gateway_unwrap_links(struct arena *arena, struct span text)
{
    return unwrap(arena, text, 0);
}
