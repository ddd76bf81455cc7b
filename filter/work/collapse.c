#include "gitbox/work/collapse.h"

#include "gitbox/base/complain.h"
#include "gitbox/base/progress.h"
#include "gitbox/mail/stamp.h"
#include "gitbox/store/shelf.h"

bool collapse_gather(struct session *session, struct sources *sources, struct summary *summary)
{
    session_use_store(session, dryrun_open(NULL));
    bool ok = session_open_ledger(session, LEDGER_BLANK) &&
              import_mail(session, sources, IMPORT_COLLAPSE, summary);
    summary->filed.count = 0; /* those folders were only a means */
    return ok && !dryrun_shelf(session->store)->failed;
}

static bool is_left_out(const struct folding *folding, const struct shelved *shelved)
{
    if (strcmp(shelved->folder, IMPORT_LEFT_OUT) == 0)
        return true;
    if (!*shelved->headers)
        return false;
    return folding->folder ? strcmp(shelved->folder, folding->folder) == 0
                           : names_has(&shelved->labels.keywords, FOLDED_KEYWORD);
}

/* The reader's marks that are in no header yet: those from a Maildir, and those inherited from a
 * folded copy. What the rules give is in X-GitBox-Flags. */
static uint64_t readers_flags(struct arena *arena, const struct shelved *shelved, bool left_out)
{
    struct mail ours = mail_split(span_of(shelved->headers));
    struct labels given = labels_from_text(arena, mail_field_text(arena, &ours, "X-GitBox-Flags"));
    return shelved->labels.flags & ~given.flags & ~(left_out && *shelved->headers ? FLAG_SEEN : 0);
}

static bool write_one(struct arena *arena, struct shelved *shelved, bool left_out,
                      struct outlet outlet)
{
    if (outlet.fd < 0)
        return true;
    struct mail mail = mail_split(buf_span(&shelved->message.head));
    const char *marks = saved_marks_lines(arena, &mail, readers_flags(arena, shelved, left_out));
    return stamp_write(outlet.fd, &shelved->message,
                       arena_printf(arena, "%s%s", shelved->headers, marks), STAMP_FOR_MBOX) ||
           complain_errno("write", outlet.name);
}

bool collapse_write(struct session *session, struct outlet shown, struct outlet rest,
                    struct summary *summary)
{
    const struct folding folding = session_policy(session, NULL).folding;
    struct shelf *shelf = dryrun_shelf(session->store);
    const size_t count = shelf->entries.count;
    bool ok = true;
    for (size_t done = 0; ok && done < count && !progress_interrupted(); done++) {
        struct arena arena = {0};
        struct shelved shelved;
        progress_show("Writing", done, count);
        ok = shelf_get(shelf, &arena, done, &shelved);
        bool left_out = is_left_out(&folding, &shelved);
        ok = ok && write_one(&arena, &shelved, left_out, left_out ? rest : shown);
        summary->written += ok && !left_out;
        spool_close(&shelved.message);
        arena_free(&arena);
    }
    return ok;
}
