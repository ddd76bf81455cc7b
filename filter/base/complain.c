#include "gitbox/base/complain.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sysexits.h>
#include <unistd.h>

#include "gitbox/base/progress.h"
#include "gitbox/base/text.h"

bool complain(const char *format, ...)
{
    int saved = errno;
    struct arena arena = {0};
    va_list args;
    va_start(args, format);
    const char *message = arena_vprintf(&arena, format, args);
    va_end(args);
    progress_erase();
    (void)fprintf(stderr, "gitbox-filter: %s\n", text_line(&arena, span_of(message)));
    arena_free(&arena);
    errno = saved;
    return false;
}

bool complain_errno(const char *action, const char *path)
{
    return complain("cannot %s %s: %s", action, path, strerror(errno));
}

void panic(const char *file, int line, const char *condition)
{
    complain("internal error, please report it: %s:%d: expected %s", file, line, condition);
    _exit(EX_TEMPFAIL);
}
