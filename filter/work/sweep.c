#include "gitbox/work/sweep.h"

#include <errno.h>
#include <string.h>

#include "gitbox/base/complain.h"
#include "gitbox/base/file.h"
#include "gitbox/base/lock.h"
#include "gitbox/base/timeout.h"
#include "gitbox/work/mutes.h"
#include "gitbox/work/retire.h"
#include "refile.h"
#include "survey.h"

static bool tidy(struct sweep *sweep)
{
    const struct sweep_options *options = sweep->options;
    struct session *session = sweep->session;
    sweep->applier.is_run = true;
    if (!session_claim_mailbox(session) || !survey_mailbox(sweep))
        return false;
    if (sweep->notices.count)
        mutes_read_folder(session);
    /* Under --new, what is new may displace or unsettle mail that has not been read. */
    sweep->policy.refiles = options->only_new && options->refile && session->config->refile;
    return adopt_notices(sweep) &&
           (options->on_trial ? try_notices(sweep) : review_notices(sweep)) &&
           (!options->only_new || retire_pending(&sweep->applier, false)) &&
           (!sweep->policy.refiles || !sweep->notices.count || refile_threads(&sweep->applier)) &&
           (options->rehearse || survey_finish(sweep));
}

bool sweep_run(struct session *session, const struct sweep_options *options,
               struct summary *summary)
{
    struct store *real = session->store;
    if (options->rehearse)
        session->store = dryrun_open(real);
    struct sweep sweep = {session, options, summary,
                          .applier = {session, summary, .is_sweep = !options->rehearse,
                                      options->on_step, options->context}};
    bool ok = session_start_bulk(session) && apply_recover(&sweep.applier, true) &&
              (options->undo ? undo_run(&sweep) : tidy(&sweep));
    arena_free(&sweep.arena);
    if (options->rehearse) {
        session_use_store(session, real);
        summary->run = 0;
    }
    summary->run = options->undo ? options->undo : summary->run;
    return ok;
}

struct names sweep_folders(struct session *session, struct arena *arena)
{
    struct listed_folders folders = {.warns = true};
    struct names names = {0};
    session->store->ops->folders(session->store, arena, &folders);
    ARRAY_EACH (folder, &folders)
        if (folder->role != ROLE_ALL)
            names_add(arena, &names, folder->name);
    return names;
}

const char *sweep_find_folder(struct session *session, struct arena *arena,
                              const struct names *folders, const char *argument)
{
    struct store *store = session->store;
    struct span name = span_of(argument), dir = span_of(path_absolute(arena, argument));
    span_take_suffix(&name, "/");
    bool is_path = span_take(&dir, store->name) && (!dir.len || span_take(&dir, "/"));
    const char *as_typed = arena_string(arena, name);
    const char *readings[] = {as_typed, folder_of_dir(arena, as_typed),
                              is_path ? folder_of_dir(arena, dir.data) : as_typed};
    for (size_t i = 0; i < COUNT_OF(readings); i++)
        ARRAY_EACH (folder, folders)
            if (strcmp(*folder, store->ops->canonical(store, arena, readings[i])) == 0)
                return *folder;
    return NULL;
}

int sweep_lock(struct session *session, bool quietly)
{
    struct arena arena = {0};
    const char *path = arena_printf(&arena, "%s-sweep", session->ledger_path);
    timeout_renew();
    int lock = file_make_directories(path_parent(&arena, path)) ? lock_file(path) : -1;
    if (lock < 0 && errno != EWOULDBLOCK)
        complain_errno("lock", path);
    else if (lock < 0 && !quietly)
        complain("another sweep is running");
    arena_free(&arena);
    return lock;
}

const char *sweep_mailbox_of(struct session *session, int64_t run)
{
    return journal_mailbox_of(session->ledger, session->arena, run);
}
