/* What all senders' notices have in common. */
#include "sender.h"

#include <inttypes.h>

#include "gitbox/base/digest.h"
#include "gitbox/base/text.h"

enum { MAX_LIST_ID = 255 };

static const char *read_list(struct arena *arena, const struct mail *mail)
{
    struct span id = span_after_last(span_of(mail_field_text(arena, mail, "List-Id")), '<');
    return text_lower(arena, span_head(span_trim(span_take_until(&id, '>')), MAX_LIST_ID));
}

uint64_t complete_extras_digest(const struct notice *notice)
{
    uint64_t digest = 0;
    ARRAY_EACH (extra, &notice->extras)
        digest = digest_add(digest_add(digest_add(digest, extra->path), extra->hunk), extra->text);
    return digest;
}

/* What tells one sending from another: the Date, or failing even a Message-ID, the first hop. */
static struct span sending_stamp(struct arena *arena, const struct mail *mail,
                                 const struct notice *notice)
{
    struct span stamp = mail_field(mail, "Date"), header = mail->header;
    if (stamp.len == 0 && !*notice->message_id)
        while (mail_next_field(&header, "Received", &stamp))
            ;
    return notice_words(arena, stamp);
}

static uint64_t identify(struct arena *arena, const struct mail *mail, const struct notice *notice)
{
    const char *fields = arena_printf(
        arena, "%s %s %s %s %s %s %s %d %" PRIx64 " %" PRIx64, notice->message_id,
        source_names[notice->source], thread_name(arena, &notice->key), type_names[notice->type],
        event_names[notice->event], notice->actor, notice->comment, notice->is_removal,
        notice->escaped_digest ? notice->escaped_digest : notice->text_digest,
        notice->extras_digest);
    return digest_add(digest_of(span_of(fields)), sending_stamp(arena, mail, notice));
}

void complete_identity(struct arena *arena, const struct mail *mail, struct notice *notice)
{
    /* What is left of such a text compares with no other, so the notice is a copy of no post. */
    if (notice->is_unreadable) {
        notice->post = "";
        notice->revisable = false;
    }
    notice->message_id = mail_message_id(arena, mail);
    notice->text_digest = digest_of(notice->text);
    notice->extras_digest = complete_extras_digest(notice);
    notice->id = identify(arena, mail, notice);
}

void complete_facts(struct arena *arena, const struct mail *mail, struct notice *notice, time_t now)
{
    notice->list = read_list(arena, mail);
    notice->stated_date = mail_parse_date(mail_field(mail, "Date"));
    notice->claimed = notice->stated_date ? notice->stated_date : mail_claimed_date(mail);
    notice->date = mail_limit_date(mail, notice->claimed, now);
    notice_read_remarks(arena, notice);
    notice->words = notice_own_words(arena, notice);
}
