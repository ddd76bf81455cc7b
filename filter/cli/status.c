/* status, show, done and digest. */
#include "cli.h"

#include <unistd.h>

#include "gitbox/base/file.h"
#include "gitbox/report/board.h"

enum { USUAL_PERIOD = 14 * 24 * 3600 };

/* A server that is silent for longer leaves the answer to the ledger. */
enum { ANSWER_SECONDS = 4 };

static void warn_without_me(const struct invocation *call)
{
    if (call->config->me.count == 0 && call->config->own_path)
        complain("to see which threads wait for you, run `gitbox-filter init --me YOUR-LOGIN`");
    else if (call->config->me.count == 0)
        complain("to see which threads wait for you, put me = [\"YOUR-LOGIN\"]; in %s",
                 cli_config_path(call));
}

bool cli_reach_mailbox(struct invocation *call)
{
    struct session *session = call->session;
    bool is_there = session_is_on_server(session)
                        ? session_connect(session)
                        : file_exists(session_mailbox(session)) ||
                              complain_errno("open", session_mailbox(session));
    if (!is_there)
        session_use_store(session, NULL);
    return is_there;
}

static void warn_of_age(struct invocation *call)
{
    time_t last = sweep_last_look(call->session);
    if (last)
        complain("this is from the ledger, which last saw all of the mailbox %s ago",
                 age_in_brief(call->arena, time(NULL) - last));
    else
        complain("this is from the ledger, which may lack mail");
}

/* Learns what is new, and opens the ledger. Returns whether the mailbox could be reached. */
static bool catch_up(struct invocation *call)
{
    struct session *session = call->session;
    session_set_timeout(session, ANSWER_SECONDS);
    bool is_there = cli_reach_mailbox(call);
    bool has_all = is_there && sweep_catch_up(session);
    if (session_trouble(session).lost)
        session_use_store(session, NULL);
    if (!session_read_ledger(session))
        return is_there;
    if (!has_all && session_has_threads(session))
        warn_of_age(call);
    marking_read(session);
    return is_there;
}

void cli_catch_up_if_own(struct invocation *call)
{
    if (session_read_ledger(call->session) &&
        session_is_own_mailbox(call->session, !call->option[OPT_LEDGER]) &&
        (session_is_on_server(call->session) || file_exists(session_mailbox(call->session))))
        catch_up(call);
}

void cli_warn_of_no_mail(struct invocation *call)
{
    if (session_read_ledger(call->session) && !session_has_threads(call->session))
        complain(
            "the ledger knows no mail yet; `sweep` reads your mailbox, and `import` an archive");
}

int run_status(struct invocation *call)
{
    struct session *session = call->session;
    struct period period = {.since =
                                call->option[OPT_SINCE] ? call->when : time(NULL) - USUAL_PERIOD};
    warn_without_me(call);
    catch_up(call);
    if (!session_read_ledger(session))
        return EX_TEMPFAIL;
    cli_warn_of_no_mail(call);
    struct board board = board_make(session, period, call->option[OPT_REPO]);
    if (!session_read_ledger(session))
        return EX_TEMPFAIL;
    if (!report_status(session, &board, call->option[OPT_ALL], call->option[OPT_JSON]))
        complain("the mailbox cannot be read, so unread mail is not counted");
    return cli_ledger_status(call);
}

static int unknown_thread(struct invocation *call, const struct thread_key *key)
{
    if (!session_read_ledger(call->session))
        return EX_TEMPFAIL;
    complain("the ledger has no mail of %s", thread_name(call->arena, key));
    return EX_NOINPUT;
}

int run_show(struct invocation *call)
{
    struct session *session = call->session;
    struct targets targets = {0};
    cli_catch_up_if_own(call);
    int status = cli_read_targets(call, &targets);
    if (status != EX_OK)
        return status;
    const struct thread_key *key = &targets.items->link.key;
    const struct view view = {.is_whole = call->option[OPT_ALL],
                              .only_new = call->option[OPT_NEW],
                              .json = call->option[OPT_JSON]};
    session_set_timeout(session, ANSWER_SECONDS);
    session_read_ledger(call->session);
    struct pager pager = call->option[OPT_JSON] ? (struct pager){.terminal = -1} : pager_begin();
    if (!report_thread(session, key, view))
        return unknown_thread(call, key);
    session_close(session);
    return pager_end(&pager);
}

static int mark_done(struct invocation *call, const struct thread_key *key, struct period unseen)
{
    enum done_result result = done_mark(call->session, key, !call->option[OPT_UNDO]);
    if (result == DONE_UNKNOWN)
        return unknown_thread(call, key);
    const char *name = thread_name(call->arena, key);
    if (result == DONE_BUSY) {
        complain("another computer is moving mail, and %s might end up doubled; try again", name);
        return EX_TEMPFAIL;
    }
    int news = result == DONE_ENDED ? done_count_news(call->session, key, unseen.serial) : 0;
    if (news)
        printf("This covers %s that you may not have seen; `show` prints the thread.\n",
               counted(call->arena, news, "new mail"));
    if (result == DONE_ENDED)
        printf("%s no longer waits for you.\nTo take that back: gitbox-filter done --undo %s%s\n",
               name, cli_quoted(call->arena, name), cli_places(call));
    else
        printf("%s %s.\n", name,
               result == DONE_RENEWED ? "waits for you again" : "is not waiting for you");
    return EX_OK;
}

static int mark_all_done(struct invocation *call, const struct targets *targets,
                         struct period unseen)
{
    struct session *session = call->session;
    int status = EX_OK;
    if (!session_open_ledger(session, LEDGER_WRITE))
        return EX_TEMPFAIL;
    session_set_timeout(session, 0);
    marking_read(session);
    ARRAY_EACH (target, targets) {
        int own = mark_done(call, &target->link.key, unseen);
        status = status == EX_OK ? own : status;
    }
    if (!marking_refile(session))
        complain("not all mail was refiled; `gitbox-filter sweep --refile` will do the rest");
    return status;
}

int run_done(struct invocation *call)
{
    if (call->option[OPT_LIST] || call->option[OPT_JSON])
        return cli_list_done(call);
    const struct config *config = call->config;
    if (!session_read_ledger(call->session))
        return EX_TEMPFAIL;
    struct period unseen = period_from_now(call->session);
    if (config->done_folder || (config->refile && (config->needs & NEEDS_TIMELINE)))
        catch_up(call);
    else
        session_use_store(call->session, NULL);
    struct targets targets = {0};
    int status = cli_read_targets(call, &targets);
    if (status != EX_OK)
        return status;
    if (!file_exists(call->ledger_path)) {
        complain("there is no ledger yet, so no thread waits for you");
        return EX_NOINPUT;
    }
    int lock = sweep_lock(call->session, false);
    if (lock < 0)
        return EX_TEMPFAIL;
    status = mark_all_done(call, &targets, unseen);
    close(lock);
    return status;
}

int run_digest(struct invocation *call)
{
    struct session *session = call->session;
    bool prints = call->option[OPT_STDOUT];
    bool is_on_server = session_is_on_server(session);
    if (!is_on_server && !file_exists(call->ledger_path) && !file_exists(session_mailbox(session)))
        return EX_OK;
    warn_without_me(call);
    if (!catch_up(call) && !prints)
        return is_on_server ? EX_TEMPFAIL : EX_CANTCREAT;

    struct period next = period_from_now(session);
    struct period period = call->option[OPT_SINCE] ? (struct period){.since = call->when}
                                                   : period_since_digest(session, USUAL_PERIOD);
    struct board board = board_make(session, period, NULL);
    const char *mail = digest_compose(session, &board);
    if (!session_read_ledger(session))
        return EX_TEMPFAIL;
    if (mail && prints)
        printf("%s", mail);
    if (mail && !prints && (!session_open_ledger(session, LEDGER_WRITE)))
        return EX_TEMPFAIL;
    if (!mail || prints || period_store_digest(session, mail, next))
        return EX_OK;
    int status = cli_server_status(call);
    return status == EX_OK ? EX_TEMPFAIL : status;
}
