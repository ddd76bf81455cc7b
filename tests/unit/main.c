#include "units.h"

static struct arena arena;
struct arena *const scratch = &arena;

int main(void)
{
    int failed = base_tests() + mail_tests() + folder_tests() + verdict_tests();
    failed += senders_tests() + notice_tests() + ordinary_tests() + thread_tests();
    failed += gateway_tests() + forges_tests() + route_tests() + remarks_tests();
    failed += siblings_tests() + settle_tests() + step_tests() + plan_tests() + computers_tests();
    failed += config_tests() + rules_tests() + marks_tests() + ledger_tests();
    failed += deliver_tests() + import_tests() + sweep_tests() + unfold_tests() + journal_tests();
    failed += turn_tests() + doubt_tests() + restore_tests();
    remove_temporary_files();
    arena_free(scratch);
    return failed != 0;
}
