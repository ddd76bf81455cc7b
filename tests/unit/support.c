#include "units.h"

struct recognition recognition_from(const char *mail, unsigned sources)
{
    struct spool spool = spool_new(scratch);
    assert_true(spool_append(&spool, span_of(mail)));
    struct recognition recognition = notice_recognise(scratch, &spool, sources, UNITS_NOW);
    spool_close(&spool);
    return recognition;
}

const struct notice *notice_from(const char *mail)
{
    struct recognition recognition = recognition_from(mail, ALL_SOURCES);
    if (!recognition.notice)
        fail_msg("ordinary, since %s:\n%.2000s", recognition.why_not, mail);
    return recognition.notice;
}

const char *repeated(const char *text, size_t times)
{
    struct buf all = {scratch};
    while (times--)
        buf_add_string(&all, text);
    return buf_string(&all);
}
