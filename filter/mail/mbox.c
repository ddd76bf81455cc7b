#include "gitbox/mail/mbox.h"

#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gitbox/base/complain.h"
#include "gitbox/base/file.h"
#include "gitbox/base/progress.h"
#include "gitbox/mail/mail.h"
#include "separator.h"

enum { LOOKAHEAD = 1 << 16, MAX_STATED_LENGTH = 16 << 20 };

enum oddity {
    ODDITY_KEPT,
    ODDITY_SINGLE,
    ODDITY_UNPADDED,
    ODDITY_LENGTH,
    ODDITY_FORM,
    ODDITY_NOT_TEXT
};

/* Once is enough for a file, whose writer will have done the same throughout. */
static void warn(struct mbox *mbox, enum oddity oddity)
{
    static const char *const texts[] = {
        [ODDITY_KEPT] = "this \"From \" line is kept as text, for want of a date in it or a header "
                        "after it; if it starts a message, two are joined",
        [ODDITY_SINGLE] = "another message seems to start here, but the file has no \"From \" line "
                          "on top, so it is taken as one",
        [ODDITY_UNPADDED] = "this \"From \" line is taken to start a message, though no empty line "
                            "comes before it",
        [ODDITY_LENGTH] = "this \"From \" line is taken to start a message, though it lies within "
                          "the last one's Content-Length, which is wrong or over 16 MiB",
        [ODDITY_FORM] = "this \"From \" line is taken to start a message, though the file's first "
                        "has another form",
        [ODDITY_NOT_TEXT] =
            "a compressed or UTF-16 file seems to start here; it is kept as part of "
            "the message before it",
    };
    if (!(mbox->oddities & 1U << oddity))
        complain("%s, line %" PRIu64 ": %s", mbox->name, mbox->lines + 1, texts[oddity]);
    mbox->oddities |= 1U << oddity;
}

/* Has `wanted` bytes ahead, if the input has that many. */
static void fill(struct mbox *mbox, size_t wanted)
{
    struct buf *buffer = &mbox->buffer;
    if (mbox->ahead.len >= wanted || mbox->at_end)
        return;
    if (buffer->len - mbox->ahead.len + wanted > buffer->capacity) {
        memmove(buffer->data, mbox->ahead.data, mbox->ahead.len);
        buffer->len = mbox->ahead.len;
        buf_reserve(buffer, 2 * wanted - buffer->len);
        mbox->ahead.data = buffer->data;
    }
    while (mbox->ahead.len < wanted && !mbox->at_end) {
        size_t room = buffer->capacity - buffer->len;
        ssize_t got = progress_interrupted() ? -1
                                             : file_read_some(mbox->fd, buffer->data + buffer->len,
                                                              room < LOOKAHEAD ? room : LOOKAHEAD);
        if (got < 0 && !progress_interrupted())
            complain_errno("read", mbox->name);
        mbox->failed |= got < 0;
        mbox->at_end = got <= 0;
        mbox->ahead.len += got > 0 ? (size_t)got : 0;
        buffer->len += got > 0 ? (size_t)got : 0;
    }
}

/* Consumes all that comes before `rest`, which is a tail of what lies ahead. */
static void advance_to(struct mbox *mbox, struct span rest)
{
    mbox->consumed += mbox->ahead.len - rest.len;
    mbox->ahead = rest;
    fill(mbox, LOOKAHEAD);
}

static void skip_bom(struct mbox *mbox)
{
    struct span rest = mbox->ahead;
    span_skip_bom(&rest);
    advance_to(mbox, rest);
}

static void keep(struct mbox *mbox, struct spool *message, struct span bytes)
{
    if (message && !mbox->failed)
        mbox->failed = !spool_append(message, bytes);
}

/* Consumes a line of any length, or as much of it as comes before a separator. */
static void pass_line(struct mbox *mbox, struct spool *message)
{
    for (bool ended = false; !ended && mbox->ahead.len;) {
        struct span rest = mbox->ahead;
        struct span line =
            mbox->has_odd_line_ends ? take_any_line(&rest) : span_take_until(&rest, '\n');
        ended = line.len < mbox->ahead.len;
        const char *separator = ended ? separator_within(line, mbox->ahead) : NULL;
        if (separator) {
            line = span_between(line.data, separator);
            rest = span_from(mbox->ahead, line.len);
        }
        keep(mbox, message, line);
        if (ended && !separator) {
            keep(mbox, message, span_of("\n"));
            mbox->lines++;
        }
        advance_to(mbox, rest);
    }
}

static inline const char *binary_kind(struct span start)
{
    static const char utf16[] = "it is in UTF-16; save it as UTF-8";
    static const struct {
        const char *magic, *what;
    } kinds[] = {
        {"\x1F\x8B\x08", "it is compressed; unpack it with gunzip"},
        {"PK\x03\x04", "it is a zip archive; unpack it"},
        {"\xD0\xCF\x11\xE0", "it is an Outlook file; save the message as .eml"},
        {"\xFF\xFE", utf16},
        {"\xFE\xFF", utf16},
    };
    /* It is asked of every line. */
    if (!start.len || (isprint((unsigned char)*start.data) && *start.data != 'P'))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (span_starts(start, kinds[i].magic))
            return kinds[i].what;
    return NULL;
}

/* Goes to the first message. False if what is there is not one. */
static bool begin(struct mbox *mbox)
{
    skip_bom(mbox);
    for (struct span rest = mbox->ahead; rest.len && span_is_blank(take_any_line(&rest));) {
        mbox->lines++;
        advance_to(mbox, rest);
        rest = mbox->ahead;
    }
    struct span header = mbox->ahead;
    if (!mail_has_envelope(header))
        return !header.len || starts_like_mail(header);
    mbox->is_mbox = true;
    mbox->first_form = separator_form(header);
    take_any_line(&header);
    return starts_like_mail(header) || separator_likeness(mbox->ahead, true) == IS_SEPARATOR;
}

enum mbox_status mbox_open(struct arena *arena, const char *path, struct mbox *mbox)
{
    bool is_stdin = strcmp(path, "-") == 0;
    *mbox = (struct mbox){.name = is_stdin ? "standard input" : path, .buffer = {.arena = arena}};
    mbox->fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (mbox->fd < 0 || fstat(mbox->fd, &status) != 0) {
        complain_errno("read", mbox->name);
        return MBOX_UNREADABLE;
    }
    mbox->size = S_ISREG(status.st_mode) && !is_stdin ? (uint64_t)status.st_size : 0;
    mbox->ahead = buf_span(&mbox->buffer);
    fill(mbox, LOOKAHEAD);
    bool is_mail = begin(mbox);
    if (mbox->failed || is_mail)
        return mbox->failed ? MBOX_UNREADABLE : MBOX_OK;
    const char *kind = binary_kind(mbox->ahead);
    if (!kind && span_count(span_head(mbox->ahead, 2), '\0'))
        kind = "it holds NUL bytes; if it is UTF-16, save it as UTF-8";
    complain("%s is not mail: %s", mbox->name,
             kind ? kind : "it starts with neither a \"From \" line nor a mail header");
    return MBOX_NOT_MAIL;
}

void mbox_close(struct mbox *mbox)
{
    if (mbox->fd > STDIN_FILENO)
        close(mbox->fd);
    mbox->fd = -1;
}

bool mbox_has_more(const struct mbox *mbox)
{
    return mbox->ahead.len && !mbox->failed;
}

/* Takes the empty line that a writer puts after each message. */
static bool take_padding(struct span *text)
{
    struct span rest = *text;
    span_skip_bom(&rest);
    if (!span_starts(rest, "\n") && !span_starts(rest, "\r"))
        return false;
    take_any_line(&rest);
    *text = rest;
    return true;
}

static enum likeness likeness_of(const struct mbox *mbox, struct span text)
{
    return text.len ? separator_likeness(text, mbox->first_form == SEPARATOR_UNKNOWN)
                    : IS_SEPARATOR;
}

/* mutt and Dovecot quote nothing, and state the body's length instead. Any sender can write that
 * field too, so it counts only if a message ends just there. */
static bool is_within_length(struct mbox *mbox)
{
    if (mbox->consumed >= mbox->stated_end)
        return false;
    uint64_t left = mbox->stated_end - mbox->consumed;
    if (mbox->length == LENGTH_UNTRIED && left <= MAX_STATED_LENGTH) {
        fill(mbox, (size_t)left + LOOKAHEAD);
        struct span rest = span_from(mbox->ahead, (size_t)left);
        take_padding(&rest);
        bool fits = left <= mbox->ahead.len && likeness_of(mbox, rest) == IS_SEPARATOR;
        mbox->length = fits ? LENGTH_FITS : LENGTH_MISFITS;
    }
    return mbox->length == LENGTH_FITS;
}

/* Whether the next line ends in neither LF nor CRLF, rather than holding a stray CR. */
static bool ends_oddly(struct span text)
{
    struct span rest = text, line = take_any_line(&rest);
    struct span end = span_between(span_end(line), rest.data);
    return span_is(end, "\r\r\n") ||
           (span_is(end, "\r") &&
            (!rest.len || isspace((unsigned char)*rest.data) || mail_begins_field(rest)));
}

static void begin_message(struct mbox *mbox, struct spool *message)
{
    skip_bom(mbox);
    if (mbox->is_mbox) {
        struct span rest = mbox->ahead;
        enum separator_form form = separator_form(rest);
        if (form != SEPARATOR_CLASSIC && form != mbox->first_form)
            warn(mbox, ODDITY_FORM);
        take_any_line(&rest);
        mbox->has_odd_line_ends = ends_oddly(mbox->ahead);
        pass_line(mbox, span_starts(rest, ">From ") ? NULL : message);
        skip_bom(mbox);
    }
    mbox->has_odd_line_ends = ends_oddly(mbox->ahead);
    mbox->length = LENGTH_UNTRIED;
    mbox->stated_end = 0;
    struct mail mail = mail_split(mbox->ahead);
    struct span field = mail_field(&mail, "Content-Length");
    int64_t length;
    if (!mbox->has_odd_line_ends && mail.has_body && span_take_number(&field, &length))
        mbox->stated_end = mbox->consumed + (mbox->ahead.len - mail.body.len) + (uint64_t)length;
}

/* If the message ends here, goes to the next. Otherwise warns of any doubt about that. */
static bool take_end(struct mbox *mbox)
{
    struct span rest = mbox->ahead;
    bool is_padded = take_padding(&rest);
    size_t padding = mbox->ahead.len - rest.len;
    enum likeness likeness = likeness_of(mbox, rest);
    if (!mbox->is_mbox) {
        if (!is_padded && likeness == IS_SEPARATOR)
            warn(mbox, ODDITY_SINGLE);
        return false;
    }
    bool is_binary = !is_padded && binary_kind(rest);
    if ((!likeness && !is_binary) || is_within_length(mbox))
        return false;
    if (likeness != IS_SEPARATOR) {
        if (!is_padded)
            warn(mbox, is_binary ? ODDITY_NOT_TEXT : ODDITY_KEPT);
        return false;
    }
    mbox->lines += is_padded;
    advance_to(mbox, span_from(mbox->ahead, padding));
    if (mbox->ahead.len && mbox->consumed < mbox->stated_end)
        warn(mbox, ODDITY_LENGTH);
    else if (!is_padded && mbox->consumed != mbox->stated_end)
        warn(mbox, ODDITY_UNPADDED);
    return true;
}

/* Consumes at one go the lines that need no closer look: those before the next "From ", or the
 * start of a binary file. The last of them is left, since it may be padding. */
static void pass_plain_lines(struct mbox *mbox, struct spool *message)
{
    struct span rest = span_head(mbox->ahead, LOOKAHEAD), passed = span_head(rest, 0);
    uint64_t count = 0;
    for (const char *end; (end = memchr(rest.data, '\n', rest.len)); count++) {
        struct span line = span_between(rest.data, end);
        if ((memchr(line.data, 'F', line.len) && span_find(line, "From ")) || binary_kind(line))
            break;
        passed = span_between(passed.data, line.data);
        rest = span_between(end + 1, span_end(rest));
    }
    keep(mbox, message, passed);
    mbox->lines += count ? count - 1 : 0;
    advance_to(mbox, span_from(mbox->ahead, passed.len));
}

bool mbox_next(struct mbox *mbox, struct spool *message)
{
    if (!mbox_has_more(mbox))
        return false;
    begin_message(mbox, message);
    while (mbox_has_more(mbox) && !take_end(mbox)) {
        if (mbox->is_mbox && separator_quotes(mbox->ahead) > 0 && !is_within_length(mbox))
            advance_to(mbox, span_from(mbox->ahead, 1));
        pass_line(mbox, message);
        if (!mbox->has_odd_line_ends)
            pass_plain_lines(mbox, message);
    }
    return !mbox->failed;
}

bool mbox_holds_several(struct span bytes)
{
    struct mbox mbox = {.ahead = bytes, .at_end = true, .oddities = ~0U};
    /* Most mail is settled by this, which is much quicker. */
    return span_find(span_from(bytes, strlen("\357\273\277From")), "From ") && begin(&mbox) &&
           mbox.is_mbox && mbox_next(&mbox, NULL) && mbox_has_more(&mbox);
}
