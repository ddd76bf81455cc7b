#include "driver.h"

#include "apply.h"

/* A cover that changes this often between being found and being relied on counts as not found. */
enum { MAX_SEARCHES = 3 };

void driver_begin(struct driver *driver)
{
    driver->finder =
        (struct finder){.job = driver->job, .arena = driver->arena, .ends = driver->finder.ends};
    driver->steps = (struct steps){0};
}

static bool can_go_on(const struct driver *driver)
{
    const struct session *session = driver->job->session;
    return !driver->gives_up &&
           (session->host_waits || driver->only_reads || ledger_ok(session->ledger));
}

static bool take(struct driver *driver, struct message *message)
{
    struct arena scratch = {0};
    bool is_taken = driver->take(driver, &scratch, message);
    arena_free(&scratch);
    return is_taken;
}

static void search_ahead(struct driver *driver, struct message *first, const struct message *end)
{
    struct ledger *ledger = driver->job->session->ledger;
    if (first < end && ledger_look(ledger)) {
        driver->only_asks = true;
        for (struct message *message = first; message < end; message++)
            take(driver, message);
        driver->only_asks = false;
        ledger_commit(ledger);
    }
    finder_search(&driver->finder);
}

/* One turn at the ledger's lock. Returns how many messages it has dealt with. */
static size_t take_turn(struct driver *driver, const struct messages *left, bool *waits)
{
    struct session *session = driver->job->session;
    struct messages taken = {.items = left->items};
    size_t planned = driver->steps.count;
    if (driver->only_reads)
        ledger_look(session->ledger);
    else
        session_lock(session);
    while (taken.count < left->count && !*waits && can_go_on(driver)) {
        *waits = !take(driver, &left->items[taken.count]);
        taken.count += !*waits;
        if (!driver->only_reads && session_turn_is_over(session))
            break;
    }
    if (driver->end_turn && !driver->end_turn(driver, &taken)) {
        struct steps kept = {.items = driver->steps.items, .count = planned};
        ledger_roll_back(session->ledger);
        driver_begin(driver);
        driver->steps = kept;
        *waits = false;
        return 0;
    }
    if (driver->only_reads)
        ledger_commit(session->ledger);
    else
        session_unlock(session);
    return taken.count;
}

bool driver_run(struct driver *driver, const struct messages *messages)
{
    struct messages left = *messages;
    for (int searches = 0; left.count && can_go_on(driver);) {
        bool waits = false;
        driver->finder.asks_no_more = searches >= MAX_SEARCHES;
        size_t taken = take_turn(driver, &left, &waits);
        left = (struct messages){.items = left.items + taken, .count = left.count - taken};
        searches = (taken ? 0 : searches) + waits;
        driver->finder.asks_no_more = false;
        if (waits)
            search_ahead(driver, left.items + 1, left.items + left.count);
    }
    return apply_steps(driver->job, driver->arena, &driver->steps) && !driver->gives_up;
}
