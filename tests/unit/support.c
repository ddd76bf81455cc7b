#include "units.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "gitbox/base/file.h"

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

const struct thread_key *key_of(const char *name)
{
    struct link *link = arena_alloc(scratch, sizeof *link);
    assert_true(link_parse_reference(scratch, span_of(name), link));
    return &link->key;
}

const char *repeated(const char *text, size_t times)
{
    struct buf all = {scratch};
    while (times--)
        buf_add_string(&all, text);
    return buf_string(&all);
}

const struct config *config_from(const char *text)
{
    const struct config *config = config_parse(scratch, "/nonexistent/config", span_of(text));
    assert_string_equal(names_join(scratch, &config->errors, "\n"), "");
    return config;
}

static const char *directory;

const char *temporary_file(const char *name, const char *content)
{
    if (!directory) {
        const char *parent = getenv("TMPDIR");
        directory = mkdtemp(path_join(scratch, parent ? parent : "/tmp", "gitbox-units-XXXXXX"));
        assert_non_null(directory);
    }
    const char *path = path_join(scratch, directory, name);
    if (content)
        assert_true(file_put(path, O_TRUNC, span_of(content)));
    return path;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

void remove_temporary_files(void)
{
    if (directory && nftw(directory, remove_entry, 4, FTW_DEPTH | FTW_PHYS) != 0)
        perror(directory);
}

static int real_stderr = -1;

void catch_complaints(void)
{
    int fd = open(temporary_file("stderr", ""), O_WRONLY);
    real_stderr = dup(STDERR_FILENO);
    assert_int_equal(dup2(fd, STDERR_FILENO), STDERR_FILENO);
    close(fd);
}

const char *complaints(void)
{
    struct span text = span_of("");
    assert_int_equal(dup2(real_stderr, STDERR_FILENO), STDERR_FILENO);
    close(real_stderr);
    assert_true(file_read_text(scratch, temporary_file("stderr", NULL), &text));
    return arena_string(scratch, text);
}

void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (!strstr(text, part))
        fail_msg("%s:%d: \"%s\" is not in \"%s\"", file, line, part, text);
}
