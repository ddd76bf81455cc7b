#include "reload.h"

#include "gitbox/base/complain.h"
#include "gitbox/base/digest.h"
#include "gitbox/base/file.h"

/* By its content, since two changes can fall within one tick of a file's clock. */
static bool has_changed(struct reloaded_file *file, const char *path)
{
    struct arena arena = {0};
    struct span text;
    uint64_t last = file->digest;
    file->digest = file_read_text(&arena, path, &text) ? digest_of(text) : 1;
    arena_free(&arena);
    return file->digest != last;
}

static void report_errors(const struct names *errors)
{
    ARRAY_EACH (error, errors)
        complain("%s", *error);
}

/* Frees whichever version is not to be used. */
static bool choose(struct reloaded_file *file, struct arena *fresh, bool is_good, const char *what)
{
    arena_free(is_good ? &file->arena : fresh);
    if (is_good)
        file->arena = *fresh;
    return is_good || complain("keeping the last good %s", what);
}

static bool load_config(struct reloaded_file *file, struct session *session, const char *path)
{
    struct arena arena = {0};
    struct config *config = config_load(&arena, arena_copy(&arena, path), true);
    config->threads_path = session->config->threads_path;
    config->own_path = session->config->own_path;
    report_errors(&config->errors);
    bool is_good = config->errors.count == 0 &&
                   (config->imap || complain("%s no longer sets `imap`", config->path));
    if (is_good)
        session_use_config(session, config);
    return choose(file, &arena, is_good, "configuration");
}

/* The first time there is nothing to fall back on, and the good lines count as they do elsewhere.
 */
static bool load_marks(struct reloaded_file *file, struct session *session, bool is_first)
{
    struct arena arena = {0};
    struct marks marks = marks_load(&arena, session->config);
    report_errors(&marks.errors);
    ARRAY_EACH (thread, &marks.threads) /* they may outlive the configuration's aliases */
        (*thread)->key.repo = arena_copy(&arena, (*thread)->key.repo);
    bool is_good = marks.errors.count == 0 || is_first;
    if (is_good)
        session->file_marks = marks;
    session->has_file_marks = true;
    return choose(file, &arena, is_good, "marks");
}

unsigned reload(struct reloader *reloader, struct session *session)
{
    unsigned reloaded = 0;
    const char *own = session->config->own_path;
    const char *path = own && file_exists(own) ? own : session->config->path;
    if (has_changed(&reloader->config, path) && load_config(&reloader->config, session, path))
        reloaded |= RELOADED_CONFIG;

    struct arena arena = {0};
    bool is_first = !reloader->marks.digest;
    bool changed = has_changed(&reloader->marks, marks_path(&arena, session->config));
    arena_free(&arena);
    /* New aliases give the same marks a new meaning. */
    if ((changed || reloaded) && load_marks(&reloader->marks, session, is_first) && changed)
        reloaded |= RELOADED_MARKS;
    return reloaded;
}

void reloader_free(struct reloader *reloader)
{
    arena_free(&reloader->config.arena);
    arena_free(&reloader->marks.arena);
}
