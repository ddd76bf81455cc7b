#include "gitbox/mail/fingerprint.h"

#include <string.h>

#include "gitbox/base/digest.h"

enum { BLOCK_SIZE = 4096 };

uint64_t fingerprint_header(const struct mail *mail)
{
    static const char *const fields[] = {"Message-ID", "Date", "From", "To", "Cc", "Subject"};
    uint64_t digest = 0;
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        struct span value = mail_field(mail, fields[i]), line;
        digest = digest_add(digest, span_of(fields[i]));
        while (span_take_line(&value, &line))
            digest = digest_add(digest, span_trim(line));
    }
    /* With neither of the first two, only its route tells a message from its like. */
    struct span header = mail->header, hop, line;
    if (!mail_field(mail, fields[0]).len && !mail_field(mail, fields[1]).len)
        while (mail_next_field(&header, "Received", &hop))
            while (span_take_line(&hop, &line))
                digest = digest_add(digest, span_trim(line));
    return digest;
}

/* Digests in blocks of one size, so that the result does not depend on how the bytes come. */
struct body_digest {
    uint64_t digest;
    size_t len;
    uint64_t newlines; /* held back until something follows them */
    char block[BLOCK_SIZE];
};

static void digest_bytes(struct body_digest *body, struct span bytes)
{
    while (bytes.len) {
        struct span fitting = span_head(bytes, BLOCK_SIZE - body->len);
        memcpy(body->block + body->len, fitting.data, fitting.len);
        body->len += fitting.len;
        bytes = span_from(bytes, fitting.len);
        if (body->len == BLOCK_SIZE) {
            body->digest =
                digest_add(body->digest, (struct span){.data = body->block, .len = BLOCK_SIZE});
            body->len = 0;
        }
    }
}

static void digest_text(struct body_digest *body, struct span text)
{
    size_t len = text.len;
    while (len && text.data[len - 1] == '\n')
        len--;
    for (; len && body->newlines; body->newlines--)
        digest_bytes(body, span_of("\n"));
    digest_bytes(body, span_head(text, len));
    body->newlines += text.len - len;
}

static void digest_lines(struct body_digest *body, struct span view, bool to_lf)
{
    for (const char *crlf; to_lf && (crlf = span_find(view, "\r\n"));) {
        digest_text(body, span_between(view.data, crlf));
        view = span_between(crlf + 1, span_end(view));
    }
    digest_text(body, view);
}

bool fingerprint_body(struct spool *message, struct body_print *print)
{
    struct span head = buf_span(&message->head), view;
    struct mail mail = mail_split(head);
    struct span header = mail.header, first_line = span_take_until(&header, '\n');
    bool to_lf = span_take_suffix(&first_line, "\r");
    struct body_digest body = {0};
    /* Without an empty line there is no telling header from body, so all of it counts. */
    uint64_t offset = head.len - (mail.has_body ? mail.body.len : mail.header.len);
    for (; offset < message->size; offset += view.len) {
        if (!spool_view(message, offset, &view))
            return false;
        digest_lines(&body, view, to_lf);
    }
    *print = (struct body_print){
        .digest = digest_add(body.digest, (struct span){.data = body.block, .len = body.len}),
        .newlines = body.newlines};
    return true;
}

bool body_prints_equal(const struct body_print *a, const struct body_print *b)
{
    return a->digest == b->digest && a->newlines == b->newlines;
}
