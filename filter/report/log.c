/* What `watch` does, a line at a time. */
#include "gitbox/report.h"

#include <inttypes.h>

#include "gitbox/base/complain.h"
#include "gitbox/base/progress.h"

void report_event(const char *text)
{
    struct arena arena = {0};
    bool has_failed = ferror(stdout);
    progress_erase();
    printf("%s %s\n", time_for_programs(&arena, time(NULL)), printable(&arena, text));
    /* A full disk is no reason to stop filing, nor to say so for each line. */
    if ((fflush(stdout) != 0 || ferror(stdout)) && !has_failed)
        complain_errno("write", "the log to standard output");
    arena_free(&arena);
}

void report_step(const struct session *session, const struct step *step, int64_t run)
{
    struct arena arena = {0};
    const char *line = step_in_full(&arena, session, step);
    report_event(run ? arena_printf(&arena, "Run %" PRId64 ": %s", run, line) : line);
    arena_free(&arena);
}
