#include "mail/mbox.h"

#include <ctype.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/complain.h"
#include "base/file.h"
#include "base/progress.h"
#include "base/text.h"
#include "mail/mail.h"

enum { BUFFER_SIZE = 1 << 18, LOOKAHEAD = 1 << 16, MAX_SEPARATOR = 1000 };

static ssize_t read_more(struct mbox *mbox, char *into, size_t room)
{
    ssize_t got = progress_interrupted() ? -1 : file_read_some(mbox->fd, into, room);
    if (got < 0 && !progress_interrupted())
        complain_errno("read", mbox->name);
    return got;
}

/* Keeps LOOKAHEAD bytes ahead, if the input has that many. */
static void fill(struct mbox *mbox)
{
    if (mbox->ahead.len >= LOOKAHEAD || mbox->at_end)
        return;
    char *buffer = mbox->buffer.data;
    memmove(buffer, mbox->ahead.data, mbox->ahead.len);
    mbox->ahead.data = buffer;
    while (mbox->ahead.len < BUFFER_SIZE / 2 && !mbox->at_end) {
        ssize_t got = read_more(mbox, buffer + mbox->ahead.len, BUFFER_SIZE - mbox->ahead.len);
        mbox->failed |= got < 0;
        mbox->at_end = got <= 0;
        mbox->ahead.len += got > 0 ? (size_t)got : 0;
    }
}

static void consume(struct mbox *mbox, size_t count)
{
    mbox->consumed += count;
    mbox->ahead = span_from(mbox->ahead, count);
    fill(mbox);
}

/* Consumes a line of any length, appending it to `message` unless that is NULL. */
static void pass_line(struct mbox *mbox, struct spool *message)
{
    for (const char *newline = NULL; !newline && mbox->ahead.len;) {
        newline = memchr(mbox->ahead.data, '\n', mbox->ahead.len);
        struct span piece = newline ? span_between(mbox->ahead.data, newline + 1) : mbox->ahead;
        if (message && !mbox->failed)
            mbox->failed = !spool_append(message, piece);
        consume(mbox, piece.len);
    }
}

static bool has_time_of_day(struct span line)
{
    for (size_t i = 1; i + 2 < line.len; i++)
        if (line.data[i] == ':' && isdigit((unsigned char)line.data[i - 1]) &&
            isdigit((unsigned char)line.data[i + 1]) && isdigit((unsigned char)line.data[i + 2]))
            return true;
    return false;
}

/* git format-patch always writes this date, and its output gets pasted into mail. */
static bool is_patch_separator(struct span text)
{
    return span_find(span_take_until(&text, '\n'), " Mon Sep 17 00:00:00 2001") != NULL;
}

/* Not every writer escapes "From " in a body, so a separator must look the part: a time (or
 * nothing, from Thunderbird) on the line, and a header after it. */
static bool is_separator(const struct mbox *mbox, struct span text)
{
    if (!mail_has_envelope(text) || (is_patch_separator(text) && !mbox->is_patch_series))
        return false;
    struct span line = span_trim_end(span_take_until(&text, '\n'));
    return line.len <= MAX_SEPARATOR &&
           (has_time_of_day(line) || span_is(line, "From") || span_is(line, "From -")) &&
           (mail_begins_field(text) || span_starts(text, ">From "));
}

static bool is_message(struct span text)
{
    static const char *const fields[] = {"From",     "Date",        "Message-ID",
                                         "Received", "Return-Path", "Delivered-To"};
    struct mail mail = mail_split(text);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (mail_begins_field(mail.header) && mail_field(&mail, fields[i]).len)
            return true;
    return false;
}

static const char *what_else(struct span start, const char *text_problem)
{
    static const struct {
        const char *magic, *what;
    } kinds[] = {
        {"\x1F\x8B", "it is compressed; unpack it with gunzip"},
        {"PK\x03\x04", "it is a zip archive; unpack it"},
        {"\xD0\xCF\x11\xE0", "it is an Outlook file; save the message as .eml"},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (span_starts(start, kinds[i].magic))
            return kinds[i].what;
    if (text_problem)
        return text_problem;
    return start.len ? "it starts with neither a \"From \" line nor a mail header" : "it is empty";
}

enum mbox_status mbox_open(struct arena *arena, const char *path, struct mbox *mbox)
{
    bool is_stdin = strcmp(path, "-") == 0;
    *mbox = (struct mbox){is_stdin ? "standard input" : path, .buffer = {arena}};
    mbox->fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (mbox->fd < 0 || fstat(mbox->fd, &status) != 0) {
        complain_errno("read", mbox->name);
        return MBOX_UNREADABLE;
    }
    mbox->size = S_ISREG(status.st_mode) && !is_stdin ? (uint64_t)status.st_size : 0;
    buf_reserve(&mbox->buffer, BUFFER_SIZE);
    mbox->ahead.data = mbox->buffer.data;
    fill(mbox);
    if (mbox->failed)
        return MBOX_UNREADABLE;

    struct span start = mbox->ahead;
    span_skip_bom(&start);
    span_skip_blank_lines(&start);
    consume(mbox, mbox->ahead.len - start.len);
    mbox->is_patch_series = is_patch_separator(mbox->ahead);
    mbox->is_mbox = is_separator(mbox, mbox->ahead) ||
                    (mail_has_envelope(mbox->ahead) && is_message(mbox->ahead));
    struct span rest = mbox->ahead;
    const char *problem = text_file_problem(span_take_until(&rest, '\n'));
    if (!problem && (mbox->is_mbox || is_message(mbox->ahead)))
        return MBOX_OK;
    complain("%s is not mail: %s", mbox->name, what_else(mbox->ahead, problem));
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

/* Whether the next line is the empty one that an mbox writer puts after each message. */
static bool at_padding(const struct mbox *mbox)
{
    struct span rest = mbox->ahead;
    return (span_take(&rest, "\n") || span_take(&rest, "\r\n")) &&
           (rest.len == 0 || is_separator(mbox, rest));
}

static bool at_quoted_from(struct span text)
{
    bool quoted = false;
    while (span_take(&text, ">"))
        quoted = true;
    return quoted && span_starts(text, "From ");
}

bool mbox_next(struct mbox *mbox, struct spool *message)
{
    if (!mbox_has_more(mbox))
        return false;
    if (mbox->is_mbox)
        pass_line(mbox, NULL);
    while (mbox_has_more(mbox) && !(mbox->is_mbox && is_separator(mbox, mbox->ahead))) {
        if (mbox->is_mbox && at_quoted_from(mbox->ahead))
            consume(mbox, 1);
        pass_line(mbox, mbox->is_mbox && at_padding(mbox) ? NULL : message);
    }
    return !mbox->failed;
}
