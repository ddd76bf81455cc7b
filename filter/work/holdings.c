#include "work/holdings.h"

#include <string.h>

#include "base/digest.h"
#include "base/progress.h"
#include "mail/mail.h"

enum { FIRST_BUCKET_COUNT = 1024, BLOCK_SIZE = 4096 };

static uint64_t digest_header(const struct mail *mail)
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
            body->digest = digest_add(body->digest, (struct span){body->block, BLOCK_SIZE});
            body->len = 0;
        }
    }
}

static void digest_lines(struct body_digest *body, struct span view)
{
    while (view.len) {
        size_t before = view.len;
        struct span line = span_take_until(&view, '\n');
        bool ended = before > line.len;
        while (line.len) {
            struct span piece = span_take_until(&line, '\r');
            for (; piece.len && body->newlines; body->newlines--)
                digest_bytes(body, span_of("\n"));
            digest_bytes(body, piece);
        }
        body->newlines += ended;
    }
}

bool holdings_fingerprint(struct spool *message, struct fingerprint *fingerprint)
{
    struct span head = buf_span(&message->head), view;
    struct mail mail = mail_split(head);
    struct body_digest body = {0};
    for (uint64_t offset = head.len - mail.body.len; offset < message->size; offset += view.len) {
        if (!spool_view(message, offset, &view))
            return false;
        digest_lines(&body, view);
    }
    *fingerprint = (struct fingerprint){
        digest_header(&mail), digest_add(body.digest, (struct span){body.block, body.len})};
    return true;
}

static void link_in(struct holdings *holdings, struct holding *holding)
{
    struct holding **bucket =
        &holdings->buckets[holding->fingerprint.header % holdings->bucket_count];
    holding->next = *bucket;
    *bucket = holding;
}

static void grow(struct holdings *holdings)
{
    struct holding **old = holdings->buckets;
    size_t old_count = holdings->bucket_count;
    holdings->bucket_count = old_count ? old_count * 2 : FIRST_BUCKET_COUNT;
    holdings->buckets = arena_alloc(holdings->arena, holdings->bucket_count * sizeof(void *));
    for (size_t i = 0; i < old_count; i++) {
        for (struct holding *holding = old[i], *next; holding; holding = next) {
            next = holding->next;
            link_in(holdings, holding);
        }
    }
}

static void add(struct holdings *holdings, struct holding value)
{
    if (holdings->count++ == holdings->bucket_count)
        grow(holdings);
    struct holding *holding = arena_alloc(holdings->arena, sizeof *holding);
    *holding = value;
    link_in(holdings, holding);
}

void holdings_add(struct holdings *holdings, const struct fingerprint *fingerprint)
{
    add(holdings, (struct holding){*fingerprint});
}

static bool read_holding(const struct maildir *maildir, struct holding *holding, bool whole)
{
    struct arena arena = {0};
    struct mailfile file = holding->file;
    struct spool message = spool_new(&arena);
    int64_t mtime;
    bool ok = maildir_read(&arena, maildir, &file, &message, &mtime) == CHANGE_DONE;
    if (ok && whole) {
        ok = holdings_fingerprint(&message, &holding->fingerprint);
    } else if (ok) {
        struct mail mail = mail_split(buf_span(&message.head));
        holding->fingerprint.header = digest_header(&mail);
    }
    spool_close(&message);
    arena_free(&arena);
    return ok;
}

struct holdings holdings_survey(struct arena *arena, const struct maildir *maildir)
{
    struct holdings holdings = {arena, maildir};
    struct names dirs = {0};
    struct mailfiles files = {0};
    grow(&holdings);
    maildir_list_folders(arena, maildir, &dirs);
    ARRAY_EACH (dir, &dirs)
        maildir_list_files(arena, maildir, *dir, &files);
    for (size_t i = 0; i < files.count && !progress_interrupted(); i++) {
        struct holding holding = {.file = files.items[i]};
        progress_show("Reading", i, files.count);
        if (read_holding(maildir, &holding, false))
            add(&holdings, holding);
    }
    return holdings;
}

const struct holding *holdings_find(struct holdings *holdings,
                                    const struct fingerprint *fingerprint)
{
    struct holding *holding = holdings->buckets[fingerprint->header % holdings->bucket_count];
    for (; holding; holding = holding->next) {
        if (holding->fingerprint.header != fingerprint->header)
            continue;
        if (!holding->fingerprint.body)
            read_holding(holdings->maildir, holding, true);
        if (holding->fingerprint.body == fingerprint->body)
            return holding;
    }
    return NULL;
}
