/* A plan in words: the headers for the host, and the line for the log. */
#include "work/pipeline.h"

#include <fcntl.h>
#include <string.h>

#include "base/complain.h"
#include "base/file.h"
#include "base/text.h"
#include "mail/stamp.h"

static const char *bracketed(struct arena *arena, const char *message_id)
{
    return *message_id ? arena_printf(arena, "<%s>", message_id) : "";
}

const char *plan_headers(struct arena *arena, const struct plan *plan)
{
    const struct notice *notice = plan->notice;
    const struct copy *copy = &plan->copy;
    const char *folder = plan->folder.name ? plan->folder.host : "";
    const char *on_disk = folder_utf7(arena, folder);
    const char *tags = names_join(arena, &plan->tags, " ");
    struct names flags = flags_imap_names(arena, plan->labels.flags);
    const struct {
        const char *name, *value;
    } fields[] = {
        {"X-GitBox-Verdict", verdict_names[plan->judgement.verdict]},
        {"X-GitBox-Thread", plan->thread_name},
        {"X-GitBox-Type", type_names[notice->type]},
        {"X-GitBox-Event", event_names[notice->event]},
        {"X-GitBox-Actor", notice->actor},
        {"X-GitBox-Comment", notice->comment},
        {"X-GitBox-Revision", copy->revision ? arena_printf(arena, "%d", copy->revision) : ""},
        {"X-GitBox-Copy", copy_name(arena, copy->id)},
        {"X-GitBox-Source", source_names[notice->source]},
        {"X-GitBox-Folder", stamp_encode(arena, folder)},
        /* For hosts that make the directory themselves. */
        {"X-GitBox-Folder-UTF7", strcmp(on_disk, folder) != 0 ? on_disk : ""},
        {"X-GitBox-Flags", names_join(arena, &flags, " ")},
        {"X-GitBox-Tags", tags},
        {"X-Label", tags},
        {"Supersedes", bracketed(arena, copy->supersedes)},
    };
    struct buf headers = {arena};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (*fields[i].value)
            buf_add_string(&headers,
                           arena_printf(arena, "%s: %s\n", fields[i].name, fields[i].value));
    return buf_string(&headers);
}

static const char *or_dash(const char *text)
{
    return text && *text ? text : "-";
}

void plan_log(struct arena *arena, const struct session *session, const struct plan *plan)
{
    const char *path = session->config->log;
    if (!path)
        return;
    const char *line = arena_printf(arena, "%s\t%s\t%s\t%s\t%s\t%s\n",
                                    text_time(arena, "%Y-%m-%dT%H:%M:%SZ", time(NULL)),
                                    or_dash(bracketed(arena, plan->notice->message_id)),
                                    plan->thread_name, verdict_names[plan->judgement.verdict],
                                    or_dash(plan->copy.rules), or_dash(plan->folder.name));
    /* One write to the end keeps the lines of parallel deliveries apart. */
    int fd = file_make_directories(path_parent(arena, path))
                 ? open(path, O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0600)
                 : -1;
    if (fd < 0 || !file_close(fd, file_write(fd, span_of(line))))
        complain_errno("write the log", path);
}
