/* What `watch` does, a line at a time. */
#include "report/report.h"

#include <inttypes.h>

#include "base/complain.h"
#include "base/progress.h"
#include "report/output.h"

void report_event(const char *text)
{
    struct arena arena = {0};
    bool has_failed = ferror(stdout);
    progress_erase();
    printf("%s %s\n", text_time(&arena, "%Y-%m-%dT%H:%M:%SZ", time(NULL)),
           text_line(&arena, span_of(text)));
    /* A full disk is no reason to stop filing, nor to say so for each line. */
    if ((fflush(stdout) != 0 || ferror(stdout)) && !has_failed)
        complain_errno("write", "the log to standard output");
    arena_free(&arena);
}

void report_step(const struct session *session, const struct step *step, int64_t run)
{
    struct arena arena = {0};
    struct caption caption = caption_of(&arena, session, step);
    struct buf line = {&arena};
    if (run)
        buf_add_string(&line, arena_printf(&arena, "Run %" PRId64 ": ", run));
    buf_add_string(&line, step_in_words(&arena, step, caption.why));
    if (*caption.thread)
        buf_add_string(&line, arena_printf(&arena, ": %s %s", caption.thread, caption.title));
    report_event(arena_string(&arena, span_trim_end(buf_span(&line))));
    arena_free(&arena);
}
