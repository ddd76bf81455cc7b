#include "gitbox/mail/stamp.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "gitbox/base/file.h"
#include "gitbox/base/text.h"
#include "gitbox/mail/mail.h"
#include "separator.h"

enum { FLUSH_AT = 65536 };

/* A failure is remembered, and turns every later step into nothing. */
struct copier {
    struct spool *message;
    uint64_t offset;
    int fd;
    struct buf pending;
    bool to_lf;
    bool quotes;     /* "From " lines, as in mboxrd */
    bool is_midline; /* after what has been emitted */
    int error;
};

/* The input at the current offset; empty at the end and after a failure. */
static struct span look(struct copier *copier)
{
    struct span view = span_of("");
    if (!copier->error && !spool_view(copier->message, copier->offset, &view))
        copier->error = errno;
    return view;
}

static void flush(struct copier *copier)
{
    if (!copier->error && !file_write(copier->fd, buf_span(&copier->pending)))
        copier->error = errno;
    copier->pending.len = 0;
}

static void emit(struct copier *copier, struct span bytes)
{
    if (bytes.len)
        copier->is_midline = bytes.data[bytes.len - 1] != '\n';
    for (const char *crlf; copier->to_lf && (crlf = span_find(bytes, "\r\n"));) {
        buf_add(&copier->pending, span_between(bytes.data, crlf));
        bytes = span_between(crlf + 1, span_end(bytes));
    }
    buf_add(&copier->pending, bytes);
    if (copier->pending.len >= FLUSH_AT)
        flush(copier);
}

/* Moves past one line of any length. Returns whether it ended in CRLF. */
static bool pass_line(struct copier *copier, bool keep)
{
    for (struct span view; (view = look(copier)).len;) {
        const char *newline = memchr(view.data, '\n', view.len);
        struct span piece = newline ? span_between(view.data, newline + 1) : view;
        if (keep && copier->quotes && !copier->is_midline && separator_quotes(view) >= 0)
            emit(copier, span_of(">"));
        if (keep)
            emit(copier, piece);
        copier->offset += piece.len;
        if (newline)
            return span_take_suffix(&piece, "\r\n");
    }
    return false;
}

static bool next_line_ends_in_crlf(struct copier *copier)
{
    uint64_t start = copier->offset;
    bool crlf = pass_line(copier, false);
    copier->offset = start;
    return crlf;
}

static bool holds_nul(struct copier *copier)
{
    uint64_t start = copier->offset;
    struct span view;
    while ((view = look(copier)).len && !memchr(view.data, '\0', view.len))
        copier->offset += view.len;
    copier->offset = start;
    return view.len > 0;
}

static void emit_headers(struct copier *copier, const char *headers, const char *line_end)
{
    struct span rest = span_of(headers), line;
    while (span_take_line(&rest, &line)) {
        emit(copier, line);
        emit(copier, span_of(line_end));
    }
}

/* Behind a byte order mark too: it is skipped if dropping others makes this the first line. */
static bool is_our_field(struct span line)
{
    span_skip_bom(&line);
    return span_starts_nocase(line, "X-GitBox-");
}

static void copy_header(struct copier *copier)
{
    bool keep = true;
    for (struct span view; (view = look(copier)).len;) {
        if (span_starts(view, "\n") || span_starts(view, "\r\n"))
            return;
        if (!isblank((unsigned char)view.data[0]))
            keep = !is_our_field(view);
        pass_line(copier, keep);
    }
}

static void copy_rest(struct copier *copier)
{
    while (copier->quotes && look(copier).len)
        pass_line(copier, true);
    for (struct span view; (view = look(copier)).len; copier->offset += view.len)
        emit(copier, view);
}

static void pass_bom(struct copier *copier, bool keep)
{
    struct span view = look(copier), rest = view;
    span_skip_bom(&rest);
    emit(copier, span_head(view, keep ? view.len - rest.len : 0));
    copier->offset += view.len - rest.len;
}

/* Returns the line end of the separator, which the empty line after the message gets too. */
static const char *begin_in_mbox(struct arena *arena, struct copier *copier)
{
    struct span start = look(copier);
    bool has_envelope = mail_has_envelope(start);
    bool is_sound = has_envelope && separator_form(start) >= SEPARATOR_DATED;
    if (!is_sound) {
        struct mail mail = mail_split(start);
        emit(copier, span_of(text_time(arena, "From MAILER-DAEMON %a %b %e %H:%M:%S %Y\n",
                                       mail_claimed_date(&mail))));
    }
    return has_envelope && pass_line(copier, is_sound) && is_sound ? "\r\n" : "\n";
}

bool stamp_write(int fd, struct spool *message, const char *headers, enum stamp_target target)
{
    struct arena arena = {0};
    struct copier copier = {.message = message, .fd = fd, .pending = {.arena = &arena}};
    /* Below our headers, a byte order mark would spoil the field that follows it. */
    bool keeps_bom = target == STAMP_FOR_HOST && !*headers;
    const char *padding = NULL;
    pass_bom(&copier, keeps_bom);
    uint64_t start = copier.offset;
    if (target == STAMP_FOR_MBOX)
        padding = begin_in_mbox(&arena, &copier);
    else if (mail_has_envelope(look(&copier)))
        pass_line(&copier, target == STAMP_FOR_HOST);
    if (copier.offset > start)
        pass_bom(&copier, keeps_bom);
    bool crlf = next_line_ends_in_crlf(&copier);
    copier.to_lf = crlf && target == STAMP_FOR_MAILDIR && !holds_nul(&copier);
    copier.quotes = target == STAMP_FOR_MBOX;

    emit_headers(&copier, headers, crlf ? "\r\n" : "\n");
    copy_header(&copier);
    copy_rest(&copier);
    if (padding)
        emit(&copier,
             span_of(arena_printf(&arena, "%s%s", copier.is_midline ? padding : "", padding)));
    flush(&copier);
    arena_free(&arena);
    errno = copier.error;
    return !copier.error;
}

const char *stamp_encode(struct arena *arena, const char *text)
{
    struct span unprintable = span_of(text);
    span_take_while(&unprintable, isprint);
    if (unprintable.len == 0)
        return text;
    struct buf word = {.arena = arena};
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        buf_add_string(&word, arena_printf(arena, isalnum(*c) ? "%c" : "=%02X", *c));
    return arena_printf(arena, "=?utf-8?q?%s?=", buf_string(&word));
}
