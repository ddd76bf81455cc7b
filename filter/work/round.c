#include "round.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "gitbox/base/complain.h"
#include "gitbox/base/progress.h"
#include "gitbox/ledger/journal.h"
#include "gitbox/ledger/notes.h"

struct round {
    struct session session;
    struct summary summary;
    const struct watch_options *options;
};

bool round_may_run(struct session *session)
{
    struct arena arena = {0};
    const char *mailbox = session_mailbox(session);
    const char *changed = journal_mailbox_of(
        session->ledger, &arena, journal_run_before(session->ledger, INT64_MAX, STEP_DONE));
    bool is_swept = (changed && strcmp(changed, mailbox) == 0) ||
                    *notes_cursor(session->ledger, &arena, mailbox, "INBOX", STAGE_SWEPT);
    ARRAY_EACH (folder, &session->config->watched)
        is_swept =
            is_swept || *notes_cursor(session->ledger, &arena, mailbox, *folder, STAGE_SWEPT);
    arena_free(&arena);
    return is_swept;
}

static void log_step(const struct step *step, void *context)
{
    const struct round *round = context;
    round->options->on_step(&round->session, step, round->summary.run);
}

static enum round_end sweep_new_mail(struct round *round)
{
    struct session *session = &round->session;
    const struct sweep_options options = {
        .refile = true, .only_new = true, .on_step = log_step, .context = round};
    if (!round_may_run(session)) {
        if (ledger_ok(session->ledger))
            complain("the ledger knows no sweep of %s; waiting for `gitbox-filter sweep --refile`",
                     session_mailbox(session));
        return ROUND_FAILED;
    }
    bool completed = sweep_run(session, &options, &round->summary);
    progress_erase();
    return !completed ? ROUND_FAILED : round->summary.failed ? ROUND_PARTIAL : ROUND_DONE;
}

enum round_end round_run(const struct session *session, const struct watch_options *options)
{
    struct arena arena = {0};
    struct round round = {.session = *session, .summary.arena = &arena, .options = options};
    round.session.arena = &arena;
    int lock = sweep_lock(&round.session, true);
    if (lock < 0)
        return errno == EWOULDBLOCK ? ROUND_BUSY : ROUND_FAILED;
    session_open_ledger(&round.session, LEDGER_WRITE);
    enum round_end end = sweep_new_mail(&round);
    ledger_close(round.session.ledger);
    close(lock);
    arena_free(&arena);
    return end;
}
