/* status, show, done and digest. */
#include "cli.h"

#include "gitbox/base/file.h"
#include "gitbox/report/board.h"
#include "gitbox/work/attention.h"
#include "gitbox/work/mutes.h"

enum { USUAL_PERIOD = 14 * 24 * 3600 };

static void warn_without_me(const struct invocation *call)
{
    if (call->session.config->me.count == 0)
        complain("to see which threads wait for you, put me = [\"YOUR-LOGIN\"]; in %s",
                 cli_config_path(call));
}

/* If it cannot be reached, that has been said, and the session is left without a store. */
static bool reach_mailbox(struct invocation *call)
{
    struct session *session = &call->session;
    bool is_there = call->server ? call->server->connect(session)
                                 : file_exists(session_mailbox(session)) ||
                                       complain_errno("open", session_mailbox(session));
    if (is_there)
        mutes_read_folder(session);
    else
        session_use_store(session, NULL);
    return is_there;
}

int run_status(struct invocation *call)
{
    struct session *session = &call->session;
    struct period period = {call->option[OPT_SINCE] ? call->when : time(NULL) - USUAL_PERIOD};
    if (!session_open_dated_ledger(session))
        return EX_TEMPFAIL;
    warn_without_me(call);
    if (attention_is_blank(session))
        complain(
            "the ledger knows no mail yet; `sweep` reads your mailbox, and `import` an archive");
    reach_mailbox(call);
    struct board board = board_make(session, period, call->option[OPT_REPO]);
    if (!ledger_ok(session->ledger))
        return EX_TEMPFAIL;
    if (!report_status(session, &board, call->option[OPT_ALL], call->option[OPT_JSON]))
        complain("the mailbox cannot be read, so unread mail is not counted");
    return cli_ledger_status(call);
}

static int unknown_thread(struct invocation *call, const struct thread_key *key)
{
    if (!ledger_ok(call->session.ledger))
        return EX_TEMPFAIL;
    complain("the ledger has no mail of %s", thread_name(call->arena, key));
    return EX_NOINPUT;
}

int run_show(struct invocation *call)
{
    struct session *session = &call->session;
    struct targets targets = {0};
    int status = cli_read_targets(call, &targets);
    if (status != EX_OK)
        return status;
    const struct thread_key *key = &targets.items->link.key;
    cli_read_ledger(call);
    struct pager pager = call->option[OPT_JSON] ? (struct pager){.terminal = -1} : pager_begin();
    if (!report_thread(session, key, call->option[OPT_JSON]))
        return unknown_thread(call, key);
    session_close(session);
    return pager_end(&pager);
}

static int mark_done(struct invocation *call, const struct thread_key *key)
{
    enum done_result result = attention_done(&call->session, key, !call->option[OPT_UNDO]);
    if (result == DONE_UNKNOWN)
        return unknown_thread(call, key);
    const char *name = thread_name(call->arena, key);
    if (result == DONE_ENDED)
        printf("%s no longer waits for you.\nTo take that back: gitbox-filter done --undo %s%s\n",
               name, cli_quoted(call->arena, name), cli_places(call));
    else
        printf("%s %s.\n", name,
               result == DONE_RENEWED ? "waits for you again" : "is not waiting for you");
    return EX_OK;
}

int run_done(struct invocation *call)
{
    struct session *session = &call->session;
    struct targets targets = {0};
    int status = cli_read_targets(call, &targets);
    if (status != EX_OK)
        return status;
    if (!file_exists(session->ledger_path)) {
        complain("there is no ledger yet, so no thread waits for you");
        return EX_NOINPUT;
    }
    if (!session_open_ledger(session, LEDGER_WRITE) || !session_start_bulk(session))
        return EX_TEMPFAIL;
    ARRAY_EACH (target, &targets) {
        int own = mark_done(call, &target->link.key);
        status = status == EX_OK ? own : status;
    }
    if (attention_moves_mail(session) && reach_mailbox(call) && !attention_refile(session))
        complain("not all mail was refiled; `gitbox-filter sweep --refile` will do the rest");
    return status;
}

int run_digest(struct invocation *call)
{
    struct session *session = &call->session;
    bool prints = call->option[OPT_STDOUT];
    if (!file_exists(session->ledger_path))
        return EX_OK;
    if (prints ? !session_open_dated_ledger(session)
               : !session_open_ledger(session, LEDGER_WRITE) || !session_start_bulk(session))
        return EX_TEMPFAIL;
    warn_without_me(call);
    if (!reach_mailbox(call) && !prints)
        return call->server ? EX_TEMPFAIL : EX_CANTCREAT;

    struct period next = attention_next_period(session);
    struct period period = call->option[OPT_SINCE] ? (struct period){call->when}
                                                   : attention_digest_period(session, USUAL_PERIOD);
    struct board board = board_make(session, period, NULL);
    const char *mail = digest_compose(session, &board);
    if (!ledger_ok(session->ledger))
        return EX_TEMPFAIL;
    if (mail && prints)
        printf("%s", mail);
    if (!mail || prints || attention_store_digest(session, mail, next))
        return EX_OK;
    int status = cli_server_status(call);
    return status == EX_OK ? EX_TEMPFAIL : status;
}
