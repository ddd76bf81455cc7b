#include "gitbox/report.h"

#include <inttypes.h>

#include "gitbox/work/session.h"

enum { TOP = 10, NAME_WIDTH = 30 };

static struct tallies thread_tallies(struct session *session, time_t since)
{
    struct thread_list threads = threads_after_aliases(session, since);
    struct tallies tallies = {0};
    ARRAY_EACH (row, &threads)
        if (row->mails)
            *ARRAY_PUSH(session->arena, &tallies) =
                (struct tally){.name = thread_name(session->arena, &row->key),
                               .mails = row->mails,
                               .folded = row->folded};
    tallies_sort(&tallies);
    return tallies;
}

static struct tallies top(struct tallies tallies)
{
    tallies.count = tallies.count < TOP ? tallies.count : TOP;
    return tallies;
}

/* A bar's "#" is mail that is shown, and its "." mail that is folded. */
static void print_chart(struct arena *arena, const char *title, const struct tallies *tallies)
{
    static const char shown[] = "####################################";
    static const char folded[] = "....................................";
    const int64_t width = sizeof shown - 1;
    if (tallies->count)
        printf("\n%s\n", paint(arena, BOLD, title));
    ARRAY_EACH (tally, tallies) {
        int64_t most = tallies->items[0].mails;
        int64_t length = (tally->mails * width + most - 1) / most;
        int64_t hidden = tally->folded * length / tally->mails;
        printf("  %s %7" PRId64 " %.*s%.*s\n",
               text_fit(arena, printable(arena, tally->name), NAME_WIDTH), tally->mails,
               (int)(length - hidden), shown, (int)hidden, folded);
    }
}

static json_t *tallies_json(const struct tallies *tallies)
{
    json_t *array = json_array();
    ARRAY_EACH (tally, tallies)
        json_append(array, JSON_OBJECT({"name", json_text(tally->name)},
                                       {"mails", json_integer(tally->mails)},
                                       {"folded", json_integer(tally->folded)}));
    return array;
}

void report_stats(struct session *session, time_t since, bool json)
{
    struct arena *arena = session->arena;
    struct ledger *ledger = session->ledger;
    struct tallies all = query_causes(ledger, arena, since), causes = {0};
    struct tallies actors = top(query_actors(ledger, arena, since)),
                   threads = top(thread_tallies(session, since));
    if (!ledger_ok(ledger))
        return;
    ARRAY_EACH (tally, &actors)
        tally->name = person_name(arena, tally->name);
    int64_t notices = 0, folded = 0;
    ARRAY_EACH (tally, &all) {
        notices += tally->mails;
        folded += tally->folded;
        if (tally->folded)
            *ARRAY_PUSH(arena, &causes) = *tally;
    }

    if (json) {
        print_json(JSON_OBJECT({"notices", json_integer(notices)}, {"folded", json_integer(folded)},
                               {"causes", tallies_json(&causes)}, {"actors", tallies_json(&actors)},
                               {"threads", tallies_json(&threads)}),
                   "\n");
        return;
    }
    printf("%s, %" PRId64 " folded (%" PRId64 "%%)\n", counted(arena, notices, "notice"), folded,
           notices ? folded * 100 / notices : 0);
    print_chart(arena, "Why mail was folded", &causes);
    print_chart(arena, "Noisiest actors (# shown, . folded)", &actors);
    print_chart(arena, "Noisiest threads", &threads);
}
