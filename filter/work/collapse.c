#include "job.h"

#include "gitbox/base/complain.h"
#include "gitbox/base/progress.h"
#include "gitbox/mail/stamp.h"
#include "gitbox/store/dryrun.h"

bool collapse_gather(struct session *session, struct sources *sources, struct summary *summary)
{
    session_use_store(session, dryrun_open(NULL));
    bool ok = session_open_ledger(session, LEDGER_BLANK) &&
              import_mail(session, sources, IMPORT_COLLAPSE, summary);
    summary->filed.count = 0; /* those folders were only a means */
    return ok && dryrun_count(session->store, &(size_t){0});
}

static bool is_left_out(const struct folding *folding, const struct dryrun_mail *mail)
{
    if (strcmp(mail->folder, IMPORT_LEFT_OUT) == 0)
        return true;
    if (!span_starts(span_of(mail->headers), "X-GitBox-Verdict"))
        return false;
    return looks_folded(folding, mail->folder, &mail->labels);
}

/* The reader's marks that are in no header yet: those from a Maildir, and those inherited from a
 * folded copy. What the rules give is in X-GitBox-Flags. */
static uint64_t readers_flags(struct arena *arena, const struct dryrun_mail *mail, bool left_out)
{
    struct mail ours = mail_split(span_of(mail->headers));
    struct labels given = labels_from_text(arena, mail_field_text(arena, &ours, "X-GitBox-Flags"));
    return mail->labels.flags & ~given.flags & ~(left_out && *mail->headers ? FLAG_SEEN : 0);
}

static bool write_one(struct arena *arena, struct dryrun_mail *mail, bool left_out,
                      struct outlet outlet)
{
    if (outlet.fd < 0)
        return true;
    struct mail parts = mail_split(buf_span(&mail->spool.head));
    const char *marks = saved_marks_lines(arena, &parts, readers_flags(arena, mail, left_out));
    return stamp_write(outlet.fd, &mail->spool, arena_printf(arena, "%s%s", mail->headers, marks),
                       STAMP_FOR_MBOX) ||
           complain_errno("write", outlet.name);
}

bool collapse_write(struct session *session, struct outlet shown, struct outlet rest,
                    struct summary *summary)
{
    const struct folding folding = session_policy(session, NULL).folding;
    size_t count;
    bool ok = dryrun_count(session->store, &count);
    for (size_t done = 0; ok && done < count && !progress_interrupted(); done++) {
        struct arena arena = {0};
        struct dryrun_mail mail;
        progress_show("Writing", done, count);
        ok = dryrun_get(session->store, &arena, done, &mail);
        bool left_out = is_left_out(&folding, &mail);
        ok = ok && write_one(&arena, &mail, left_out, left_out ? rest : shown);
        summary->written += ok && !left_out;
        spool_close(&mail.spool);
        arena_free(&arena);
    }
    return ok;
}
