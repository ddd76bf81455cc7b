#include "gitbox/decide/headers.h"

#include <ctype.h>
#include <string.h>

#include "gitbox/base/text.h"
#include "gitbox/mail/stamp.h"

static const char *bracketed(struct arena *arena, const char *message_id)
{
    return *message_id ? arena_printf(arena, "<%s>", message_id) : "";
}

const char *headers_of_plan(struct arena *arena, const struct plan *plan)
{
    const struct notice *notice = plan->notice;
    const struct copy *copy = &plan->copy;
    struct folder folder = plan_folder(arena, plan);
    /* An import keeps the reader's own folders, which the header must not make ours. */
    bool is_ours = folder.name && (!plan->wanted.is_readers || plan_step(plan)->after.folded);
    const char *host = is_ours ? folder.host : "", *on_disk = folder_utf7(arena, host);
    struct names all_tags = plan_tags(arena, plan);
    const char *tags = names_join(arena, &all_tags, " ");
    const struct {
        const char *name, *value;
    } fields[] = {
        {"X-GitBox-Verdict", verdict_names[plan->judgement.verdict]},
        {"X-GitBox-Thread", plan->thread_name},
        {"X-GitBox-Type", type_names[notice->type]},
        {"X-GitBox-Event", event_names[notice->event]},
        {"X-GitBox-Actor", stamp_encode(arena, person_name(arena, notice->actor))},
        {"X-GitBox-Comment", notice->comment},
        {"X-GitBox-Revision", copy->revision ? arena_printf(arena, "%d", copy->revision) : ""},
        {"X-GitBox-Copy", copy_name(arena, copy->id)},
        {"X-GitBox-Source", source_names[notice->source]},
        {"X-GitBox-Folder", stamp_encode(arena, host)},
        /* For hosts that make the directory themselves. */
        {"X-GitBox-Folder-UTF7", strcmp(on_disk, host) != 0 ? on_disk : ""},
        {"X-GitBox-Flags",
         labels_text(arena, &(struct labels){.flags = plan_step(plan)->change.add.flags})},
        {"X-GitBox-Tags", tags},
        {"X-Label", tags},
        {"Supersedes", bracketed(arena, copy->supersedes)},
    };
    struct buf headers = {.arena = arena};
    buf_reserve(&headers, 512);
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        const char *const pieces[] = {fields[i].name, ": ", fields[i].value, "\n"};
        for (size_t j = 0; *fields[i].value && j < COUNT_OF(pieces); j++)
            buf_add_string(&headers, pieces[j]);
    }
    return buf_string(&headers);
}

const char *headers_of_errors(struct arena *arena, const struct names *errors)
{
    enum { MAX_REASON = 800 }; /* a line of mail may have 998 bytes */
    char *reason = arena_string(arena, span_head(span_of(errors->items[0]), MAX_REASON));
    for (char *c = reason; *c; c++)
        if (!isprint((unsigned char)*c))
            *c = '?';
    return arena_printf(arena, "X-GitBox-Warning: not sorted: %s (see `gitbox-filter check`)\n",
                        reason);
}

#define DOUBTED "not believed, by its "

const char *headers_of_doubt(struct arena *arena, const struct doubt *doubt)
{
    return arena_printf(arena, "X-GitBox-Warning: " DOUBTED "%s (see `gitbox-filter explain`)\n",
                        doubt_names[doubt->cause]);
}

static const char *or_dash(const char *text)
{
    return text && *text ? text : "-";
}

const char *headers_log_line(struct arena *arena, const struct plan *plan, const char *folder)
{
    return arena_printf(arena, "%s\t%s\t%s\t%s\t%s\t%s\n",
                        text_time(arena, "%Y-%m-%dT%H:%M:%SZ", plan->policy->now),
                        or_dash(bracketed(arena, plan->notice->message_id)), plan->thread_name,
                        verdict_names[plan->judgement.verdict], or_dash(plan->copy.rules),
                        or_dash(folder));
}

static enum doubt_cause read_doubt(const struct mail *mail)
{
    struct span warning = mail_field(mail, "X-GitBox-Warning");
    if (span_take(&warning, DOUBTED))
        for (enum doubt_cause cause = DOUBT_AUTHENTICATION; doubt_names[cause]; cause++)
            if (span_starts(warning, doubt_names[cause]))
                return cause;
    return DOUBT_NONE;
}

struct headers headers_read(struct arena *arena, const struct config *config,
                            const struct mail *mail, uint64_t id, const char *folder)
{
    struct span stamp = mail_field(mail, "X-GitBox-Copy");
    if (stamp.len == 0)
        return (struct headers){.doubted = read_doubt(mail)};
    const char *named = mail_field_text(arena, mail, "X-GitBox-Folder");
    bool is_there = *folder && strcmp(named, folder_host(arena, &config->spelling, folder)) == 0;
    if (!span_is(stamp, copy_name(arena, id)))
        return (struct headers){
            .are_a_twins = true, .name_its_folder = is_there, .doubted = read_doubt(mail)};
    int verdict = name_index(verdict_names, mail_field_text(arena, mail, "X-GitBox-Verdict"));
    const char *labels =
        arena_printf(arena, "%s %s", mail_field_text(arena, mail, "X-GitBox-Flags"),
                     mail_field_text(arena, mail, "X-GitBox-Tags"));
    return (struct headers){
        .are_its_own = true,
        .wished_folded = config->folded && verdict >= 0 &&
                         !verdict_is_repeat((enum verdict)verdict) &&
                         strcmp(named, folder_host(arena, &config->spelling, config->folded)) == 0,
        .name_its_folder = is_there,
        .labels = labels_from_text(arena, labels),
    };
}
