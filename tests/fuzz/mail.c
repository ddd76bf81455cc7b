/* The mail reader, and writing a message out again. */
#include "fuzz.h"

#include <string.h>
#include <unistd.h>

#include "gitbox/base/file.h"
#include "gitbox/base/text.h"
#include "gitbox/mail/mail.h"
#include "gitbox/mail/route.h"
#include "gitbox/mail/stamp.h"

enum { NOW = 2000000000 };

static struct span pass_through(struct arena *arena, struct span bytes)
{
    static FILE *file;
    file = file ? file : tmpfile();
    REQUIRE(file);
    int fd = fileno(file);
    struct spool message = spool_new(arena);
    struct buf out = {arena};
    REQUIRE(ftruncate(fd, 0) == 0 && lseek(fd, 0, SEEK_SET) == 0);
    REQUIRE(spool_append(&message, bytes) && stamp_write(fd, &message, "", STAMP_FOR_HOST));
    REQUIRE(lseek(fd, 0, SEEK_SET) == 0 && file_read_rest(fd, &out, bytes.len));
    spool_close(&message);
    return buf_span(&out);
}

static struct span without_our_fields(struct arena *arena, struct span bytes)
{
    struct span header = mail_split(bytes).header;
    const char *end = span_end(header);
    struct buf kept = {arena};
    buf_add(&kept, span_between(bytes.data, header.data));
    for (bool is_ours = false; header.len;) {
        struct span line = span_take_until(&header, '\n'), name = line;
        span_skip_bom(&name);
        if (!span_starts(line, " ") && !span_starts(line, "\t"))
            is_ours = span_starts_nocase(name, "X-GitBox-");
        if (!is_ours)
            buf_add(&kept, span_between(line.data, end - header.len));
    }
    buf_add(&kept, span_between(end, span_end(bytes)));
    return buf_span(&kept);
}

static void check_stamping(struct arena *arena, struct span bytes)
{
    struct span out = pass_through(arena, bytes), header = mail_split(out).header, line;
    REQUIRE(span_equal(out, without_our_fields(arena, bytes)));
    while (span_take_line(&header, &line))
        REQUIRE(!span_starts_nocase(line, "X-GitBox-"));
}

static void check_route(struct arena *arena, const struct mail *mail)
{
    struct route route = route_read(arena, mail);
    for (int sign = 0; sign < SIGN_COUNT; sign++)
        ARRAY_EACH (domain, &route.signs[sign].domains)
            REQUIRE(**domain &&
                    !(*domain)[strspn(*domain, "abcdefghijklmnopqrstuvwxyz0123456789-_.")]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct span bytes = {(const char *)data, size}, text;
    struct mail mail = mail_split(bytes);
    REQUIRE(text_is_line(span_of(mail_address(&arena, mail_field_text(&arena, &mail, "From")))) ||
            !text_is_line(mail_field(&mail, "From")));
    REQUIRE(!strpbrk(mail_field_text(&arena, &mail, "Subject"), "\r\n\t\033"));
    REQUIRE(!strpbrk(mail_message_id(&arena, &mail), " >\r\n"));
    REQUIRE(mail_date(&mail, NOW) > 0 && mail_date(&mail, NOW) <= NOW);
    if (mail_text(&arena, &mail, MAIL_PLAIN, span_trim, &text) == MAIL_TEXT_FOUND)
        REQUIRE(!span_find(text, "\r"));
    check_route(&arena, &mail);
    check_stamping(&arena, bytes);
    arena_free(&arena);
    return 0;
}
