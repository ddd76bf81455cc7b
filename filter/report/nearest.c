/* What the user may have meant by a number alone, or by a thread that is not in the ledger. */
#include "gitbox/report.h"

#include <string.h>

#include "gitbox/base/complain.h"
#include "gitbox/work/session.h"

/* As it is typed after the repository: "#9126". */
static const char *number_of(struct arena *arena, const struct thread_key *key)
{
    return thread_name(arena, key) + strlen(repo_name(arena, key));
}

void report_unknown_thread(struct session *session, const struct thread_key *key)
{
    struct arena *arena = session->arena;
    if (ledger_thread(session->ledger, arena, key, 0).last_date)
        return;
    const char *repo = repo_name(arena, key), *number = number_of(arena, key);
    struct thread_list known = threads_after_aliases(session, 0);
    struct names repos = {0}, numbers = {0};
    /* Backwards, so that of two numbers that are equally near the later one is named. */
    for (size_t i = known.count; i-- > 0;) {
        const struct thread_key *other = &known.items[i].key;
        names_add(arena, &repos, repo_name(arena, other));
        if (strcmp(repo_name(arena, other), repo) == 0)
            names_add(arena, &numbers, number_of(arena, other));
    }
    if (numbers.count && !names_has(&numbers, number))
        complain("the ledger has never seen %s%s; the nearest is %s%s", repo, number, repo,
                 name_nearest(&numbers, number));
    else if (!numbers.count && repos.count)
        complain("the ledger has never seen the repository %s; the nearest is %s", repo,
                 name_nearest(&repos, repo));
}

struct thread_keys report_numbered_threads(struct session *session, int64_t number)
{
    struct arena *arena = session->arena;
    struct thread_keys keys =
        threads_resolve(session, query_threads_by_number(session->ledger, arena, number), NULL);
    if (keys.count == 1 || !ledger_ok(session->ledger))
        return keys;
    complain(keys.count ? "several threads have the number %lld; name one of them:"
                        : "the ledger has no thread with the number %lld; name it as REPO#N",
             (long long)number);
    ARRAY_EACH (key, &keys)
        complain("  %s  %s", thread_short_name(thread_name(arena, key)),
                 printable(arena, ledger_thread(session->ledger, arena, key, 0).title));
    return keys;
}
