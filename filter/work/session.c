#include "work/pipeline.h"

#include <inttypes.h>
#include <string.h>

#include "base/complain.h"

bool session_open_ledger(struct session *session, enum ledger_mode mode)
{
    if (!session->ledger) {
        session->marks = marks_load(session->arena, session->config);
        ARRAY_EACH (error, &session->marks.errors)
            complain("%s", *error);
    }
    ledger_close(session->ledger);
    session->ledger = ledger_open(session->ledger_path, mode);
    return ledger_ok(session->ledger);
}

void session_close(struct session *session)
{
    ledger_close(session->ledger);
    session->ledger = NULL;
    maildir_close(&session->maildir);
}

struct thread_key session_thread_key(struct arena *arena, const struct session *session,
                                     const char *repo, int64_t number)
{
    return (struct thread_key){config_repo_spellings(arena, session->config, repo), number};
}

const char *session_thread_name(struct arena *arena, const struct session *session,
                                const char *repo, int64_t number)
{
    return arena_printf(arena, "%s#%" PRId64, config_canonical_repo(session->config, repo), number);
}

struct folder session_folder(struct arena *arena, const struct session *session, const char *dir)
{
    const struct config *config = session->config;
    if (session_is_folded_dir(session, dir))
        return config->folded;
    const char *name = folder_of_dir(arena, config->layout, dir);
    return (struct folder){name, dir, folder_host(arena, config->prefix, config->separator, name)};
}

bool session_is_folded_dir(const struct session *session, const char *dir)
{
    const struct folder *folded = &session->config->folded;
    return folded->name && strcmp(folded->dir, dir) == 0;
}
