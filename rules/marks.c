#include "gitbox/rules/marks.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "gitbox/base/complain.h"
#include "gitbox/base/digest.h"
#include "gitbox/base/file.h"
#include "gitbox/base/lock.h"
#include "gitbox/base/text.h"
#include "gitbox/notice.h"

const char *const mark_names[] = {"", "mute", "follow", NULL};

const char *marks_path(struct arena *arena, const struct config *config)
{
    return config->threads_path ? config->threads_path
                                : path_join(arena, path_parent(arena, config->path), "threads");
}

/* Returns why the file cannot be used, or NULL. */
static const char *read_marks(struct arena *arena, const char *path, struct span *text)
{
    *text = span_of("");
    if (!file_read_text(arena, path, text) && errno != ENOENT && errno != ENOTDIR)
        return strerror(errno);
    return text_file_problem(*text);
}

/* A blank line or a comment gives MARK_NONE. */
static bool parse_line(struct arena *arena, const struct config *config, struct span line,
                       struct marked_thread *thread)
{
    *thread = (struct marked_thread){.mark = MARK_NONE};
    line = span_trim(line);
    if (line.len == 0 || span_starts(line, "#"))
        return true;
    int mark = name_index(mark_names, arena_string(arena, span_take_while(&line, isgraph)));
    span_take_while(&line, isspace);
    struct span reference = span_take_while(&line, isgraph);
    span_take_while(&line, isspace);
    struct link link;
    if (mark <= MARK_NONE || !link_parse_reference(arena, reference, &link) || !*link.key.repo ||
        (line.len && !span_starts(line, "#")))
        return false;
    *thread = (struct marked_thread){.key = link.key, .mark = (enum mark)mark};
    thread->key.repo = config_canonical_repo(config, &link.key);
    return true;
}

/* A line that was pasted can look right and not be. */
static const char *unseen_cause(struct span line)
{
    static const char *const unseen[] = {"\xC2\xA0", "\xE2\x80\x8B", "\xEF\xBB\xBF"};
    for (size_t i = 0; i < COUNT_OF(unseen); i++)
        if (span_find(line, unseen[i]))
            return "; it holds a no-break or zero-width space, so type it again";
    return "";
}

static uint64_t digest_key(const struct thread_key *key, const char *repo)
{
    uint64_t digest = digest_add((uint64_t)key->number, span_of(repo));
    return digest_add(digest_add(digest, span_of(key->host)), span_of(key->series));
}

static struct marked_thread *add_thread(struct arena *arena, struct marks *marks,
                                        const struct marked_thread *from)
{
    struct marked_thread *thread = arena_alloc(arena, sizeof *thread);
    *thread = *from;
    *ARRAY_PUSH(arena, &marks->threads) = thread;
    marks->by_key.arena = arena;
    table_set(&marks->by_key, digest_key(&from->key, from->key.repo), thread);
    return thread;
}

struct marked_thread *marks_add(struct arena *arena, struct marks *marks,
                                const struct thread_key *key)
{
    struct marked_thread *thread = table_get(&marks->by_key, digest_key(key, key->repo));
    return thread ? thread : add_thread(arena, marks, &(struct marked_thread){.key = *key});
}

static struct thread_key as_written(struct arena *arena, const struct thread_key *key)
{
    return key->is_incubating ? thread_key_incubating(arena, key) : *key;
}

/* Only the ledger knows whether a podling's thread has kept that name. */
static void add_line(struct arena *arena, struct marks *marks, const struct marked_thread *line)
{
    struct thread_key key = as_written(arena, &line->key);
    struct marked_thread *thread = add_thread(arena, marks, line);
    table_set(&marks->by_key, digest_key(&key, key.repo), thread);
}

struct marks marks_load(struct arena *arena, const struct config *config)
{
    struct marks marks = {0};
    const char *path = marks_path(arena, config);
    struct span text, line;
    const char *problem = read_marks(arena, path, &text);
    if (problem)
        names_add(arena, &marks.errors, arena_printf(arena, "%s: %s", path, problem));
    for (int number = 1; !problem && span_take_line(&text, &line); number++) {
        struct marked_thread thread;
        if (!parse_line(arena, config, line, &thread))
            names_add(arena, &marks.errors,
                      arena_printf(arena, "%s:%d: expected \"mute REPO#N\" or \"follow REPO#N\"%s",
                                   path, number, unseen_cause(line)));
        else if (thread.mark != MARK_NONE)
            add_line(arena, &marks, &thread);
    }
    return marks;
}

const struct marked_thread *marks_get(const struct marks *marks, const struct config *config,
                                      const struct thread_key *key)
{
    return marks->threads.count
               ? table_get(&marks->by_key, digest_key(key, config_canonical_repo(config, key)))
               : NULL;
}

enum mark marks_find(const struct marks *marks, const struct config *config,
                     const struct thread_key *key)
{
    const struct marked_thread *thread = marks_get(marks, config, key);
    return !thread ? MARK_NONE : thread->has_mail_in_mute_folder ? MARK_MUTE : thread->mark;
}

static bool names_thread(struct arena *arena, const struct thread_key *listed,
                         const struct thread_key *key)
{
    struct thread_key podling = as_written(arena, listed);
    return thread_key_compare(listed, key) == 0 || thread_key_compare(&podling, key) == 0;
}

static bool rewrite(struct arena *arena, const struct config *config, const char *path,
                    const struct marked_thread *thread)
{
    struct span text, line;
    const char *problem = read_marks(arena, path, &text);
    if (problem)
        return complain("%s: %s", path, problem);
    struct thread_key key = config_resolve(arena, config, &thread->key);
    struct buf out = {.arena = arena};
    while (span_take_line(&text, &line)) {
        struct marked_thread listed;
        if (parse_line(arena, config, line, &listed) && listed.mark != MARK_NONE &&
            names_thread(arena, &listed.key, &key))
            continue;
        buf_add(&out, line);
        buf_add_byte(&out, '\n');
    }
    if (thread->mark != MARK_NONE)
        buf_add_string(&out, arena_printf(arena, "%s %s\n", mark_names[thread->mark],
                                          thread_name(arena, &key)));
    return file_replace(path, buf_span(&out), 0) || complain_errno("write", path);
}

bool marks_store(struct arena *arena, const struct config *config,
                 const struct marked_thread *thread)
{
    const char *path = marks_path(arena, config), *directory = path_parent(arena, path);
    int lock = file_make_directories(directory) ? lock_directory(directory) : -1;
    if (lock < 0)
        return complain_errno("write in", directory);
    bool ok = rewrite(arena, config, path, thread);
    close(lock);
    return ok;
}
