#include "response.h"

#include <ctype.h>

bool imap_quote(struct buf *out, struct span text)
{
    if (span_count(text, '\r') || span_count(text, '\n') || span_count(text, '\0'))
        return false;
    buf_add_byte(out, '"');
    for (size_t i = 0; i < text.len; i++) {
        if (text.data[i] == '"' || text.data[i] == '\\')
            buf_add_byte(out, '\\');
        buf_add_byte(out, text.data[i]);
    }
    buf_add_byte(out, '"');
    return true;
}

bool response_take_number(struct span *text, uint32_t *number)
{
    struct span rest = *text;
    int64_t value;
    if (!span_take_number(&rest, &value) || value > UINT32_MAX)
        return false;
    span_take(&rest, " ");
    *text = rest;
    *number = (uint32_t)value;
    return true;
}

bool response_is(const struct response *response, const char *name)
{
    return span_is(response->tag, "*") && span_is_nocase(response->name, name);
}

bool response_code(struct span text, const char *code, struct span *value)
{
    if (!span_take(&text, "["))
        return false;
    struct span inside = span_take_until(&text, ']');
    if (!span_is_nocase(span_take_until(&inside, ' '), code))
        return false;
    if (value)
        *value = inside;
    return true;
}

static void split(struct response *response, struct span line)
{
    response->line = line;
    response->tag = span_take_until(&line, ' ');
    response_take_number(&line, &response->number);
    response->name = span_take_until(&line, ' ');
    response->rest = line;
}

static bool past_limit(struct channel *channel, const char *what, int limit)
{
    return health_lose(channel->health, TROUBLE_PROTOCOL,
                       "the server sent %s of over %d bytes; tell its administrator", what, limit);
}

static struct span take_bytes(struct channel *channel, struct response *response, size_t count)
{
    struct span bytes = span_head(channel->unread, count);
    channel->unread = span_from(channel->unread, count);
    response->size += bytes.len;
    return bytes;
}

static bool add_line(struct channel *channel, struct response *response, struct buf *line)
{
    for (const char *end = NULL; !end;) {
        if (!channel_fill(channel))
            return false;
        end = memchr(channel->unread.data, '\n', channel->unread.len);
        size_t count = end ? (size_t)(end - channel->unread.data) + 1 : channel->unread.len;
        if (line->len + count > IMAP_MAX_LINE)
            return past_limit(channel, "a line", IMAP_MAX_LINE);
        buf_add(line, take_bytes(channel, response, count));
    }
    line->len--;
    if (line->len && line->data[line->len - 1] == '\r')
        line->len--;
    return true;
}

/* The text of a status is free, and may end in what looks like a literal. */
static bool may_have_literals(const struct response *response)
{
    static const char *const statuses[] = {"OK", "NO", "BAD", "BYE", "PREAUTH"};
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        if (response_is(response, statuses[i]))
            return false;
    return span_is(response->tag, "*");
}

/* Removes "{SIZE}" from the end of a line. */
static bool take_literal_size(struct buf *line, int64_t *size)
{
    struct span text = buf_span(line);
    if (!span_take_suffix(&text, "}"))
        return false;
    size_t start = text.len;
    while (start && isdigit((unsigned char)text.data[start - 1]))
        start--;
    if (!start || start == text.len || text.data[start - 1] != '{')
        return false;
    struct span digits = span_from(text, start);
    if (!span_take_number(&digits, size))
        *size = INT64_MAX;
    line->len = start - 1;
    line->len -= line->len && line->data[line->len - 1] == '~'; /* it may hold any byte */
    if (line->len && strchr("]>", line->data[line->len - 1]))
        buf_add_byte(line, ' ');
    return true;
}

/* Whether what comes next is the value of BODY[...] or BODY[...]<0>. */
static bool announces_mail(const struct response *response, struct span line)
{
    return response_is(response, "FETCH") && !response->has_mail &&
           (span_take_suffix(&line, "] ") || span_take_suffix(&line, "> "));
}

/* Keeps as much of a literal as is ever asked for. */
static bool add_literal(struct channel *channel, struct response *response, int64_t size,
                        struct spool *into)
{
    for (size_t left = (size_t)size; left;) {
        if (!channel_fill(channel))
            return false;
        struct span bytes = take_bytes(channel, response, left);
        left -= bytes.len;
        bytes = span_head(bytes, (size_t)(IMAP_MAX_MESSAGE - into->size));
        response->is_garbled = response->is_garbled || !spool_append(into, bytes);
    }
    return true;
}

bool response_read(struct channel *channel, struct arena *arena, struct response *response)
{
    struct buf line = {.arena = arena};
    *response = (struct response){.arena = arena, .mail = spool_new(arena)};
    while (add_line(channel, response, &line)) {
        int64_t size;
        split(response, buf_span(&line));
        if (!may_have_literals(response) || !take_literal_size(&line, &size))
            return true;
        bool is_mail = announces_mail(response, buf_span(&line));
        int limit = is_mail ? IMAP_MAX_LITERAL : IMAP_MAX_STRING;
        if (size > limit)
            return past_limit(channel, is_mail ? "a message" : "a string", limit);
        response->has_mail |= is_mail;
        struct arena scratch = {0};
        struct spool string = spool_new(&scratch);
        bool is_whole = add_literal(channel, response, size, is_mail ? &response->mail : &string);
        if (!imap_quote(&line, buf_span(&string.head))) {
            response->is_garbled = true;
            buf_add_string(&line, "NIL");
        }
        arena_free(&scratch);
        if (!is_whole)
            return false;
    }
    return false;
}
