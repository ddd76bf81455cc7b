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
    const char *host = folder.name ? folder.host : "", *on_disk = folder_utf7(arena, host);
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
        {"X-GitBox-Flags", labels_text(arena, &(struct labels){plan_step(plan)->change.add.flags})},
        {"X-GitBox-Tags", tags},
        {"X-Label", tags},
        {"Supersedes", bracketed(arena, copy->supersedes)},
    };
    struct buf headers = {arena};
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

struct headers headers_read(struct arena *arena, const struct config *config,
                            const struct mail *mail, uint64_t id)
{
    struct span stamp = mail_field(mail, "X-GitBox-Copy");
    if (stamp.len == 0 || !span_is(stamp, copy_name(arena, id)))
        return (struct headers){.are_a_twins = stamp.len > 0};
    int verdict = name_index(verdict_names, mail_field_text(arena, mail, "X-GitBox-Verdict"));
    const char *folder = mail_field_text(arena, mail, "X-GitBox-Folder");
    const char *labels =
        arena_printf(arena, "%s %s", mail_field_text(arena, mail, "X-GitBox-Flags"),
                     mail_field_text(arena, mail, "X-GitBox-Tags"));
    return (struct headers){
        .are_its_own = true,
        .wished_folded = config->folded && verdict >= 0 &&
                         !verdict_is_repeat((enum verdict)verdict) &&
                         strcmp(folder, folder_host(arena, &config->spelling, config->folded)) == 0,
        .labels = labels_from_text(arena, labels),
    };
}

static bool has_been_moved(const struct folding *folding, const struct filing *filing,
                           const char *folder)
{
    if (filing->folded && is_folded_folder(folding, folder))
        return false; /* that folder may have been renamed */
    /* Where the host chose the folder, only the folded one shows the reader's hand. */
    if (!*filing->place.folder)
        return filing->custody == PLACED_BY_HOST && is_folded_folder(folding, folder);
    return strcmp(filing->place.folder, folder) != 0;
}

static void note_moving(struct filing *filing, const char *folder)
{
    bool was_moved = filing->custody == PLACED_BY_READER;
    bool is_back = was_moved && strcmp(filing->origin, folder) == 0;
    filing->custody = is_back ? PLACED_BY_US : PLACED_BY_READER;
    filing->origin = is_back ? "" : was_moved ? filing->origin : filing->place.folder;
    filing->folded = CAUSE_NONE;
}

struct filing filing_on_finding(struct arena *arena, const struct folding *folding,
                                const struct copy *copy, const struct found *found,
                                const struct headers *headers)
{
    struct filing filing = copy->filing;
    const char *folder = found->place.folder;
    bool is_first_sight = filing.custody == PLACED_BY_NOBODY || filing.custody == PLACED_BY_HOST;
    bool looks_folded = folding->folder ? is_folded_folder(folding, folder)
                                        : names_has(&found->labels.keywords, FOLDED_KEYWORD);
    if (has_been_moved(folding, &filing, folder))
        note_moving(&filing, folder);
    else if (filing.custody != PLACED_BY_READER)
        filing.custody = PLACED_BY_US;
    filing.place = found->place;

    if (looks_folded && !filing.folded) {
        filing.folded = CAUSE_FOUND_FOLDED;
        filing.given.flags |= FLAG_SEEN;
    }
    if (filing.folded == CAUSE_FOUND_FOLDED && filing.custody == PLACED_BY_US &&
        headers->wished_folded)
        filing.folded = CAUSE_RULE;
    /* Some hosts cannot set labels. Then they are still owed, until the reader has had a say. */
    if (is_first_sight)
        filing.given = (found->untouched ? labels_without : labels_with)(arena, &filing.given,
                                                                         &headers->labels);
    return filing;
}
