/* The plan of a dry run: for people by what will happen, and as JSON step by step. */
#include "gitbox/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "gitbox/base/digest.h"
#include "gitbox/base/progress.h"
#include "gitbox/work/session.h"

enum { COUNT_WIDTH = 7, THREAD_WIDTH = 26 };

/* The steps that do the same, for the same reason, in one thread. */
struct line {
    const char *heading, *thread, *title;
    int64_t count;
};

/* What the ledger can tell of a step. Any of it may be "". */
struct caption {
    const char *why, *thread, *title;
};

struct preview {
    struct session *session;
    bool json;
    size_t printed;
    ARRAY_OF(struct line *) lines;
    struct table lines_by_digest;
};

struct preview *preview_begin(struct session *session, bool json)
{
    struct preview *preview = arena_alloc(session->arena, sizeof *preview);
    *preview =
        (struct preview){.session = session, .json = json, .lines_by_digest.arena = session->arena};
    printf("%s", json ? "{\"plan\": [\n" : "");
    return preview;
}

static const char *why_of(const struct step *step, const struct copy *copy)
{
    if (step->action == ACTION_INHERIT)
        return "inherited";
    if (step->action == ACTION_RESTORE || !copy)
        return "";
    if (step->action == ACTION_UNFOLD)
        return step->before.folded == CAUSE_MUTED      ? "no longer muted"
               : step->before.folded == CAUSE_OUTDATED ? "`keep` no longer applies"
               : step->before.folded == CAUSE_RULE     ? "no rule folds it now"
                                                       : "its cover is gone";
    if (step->after.folded == CAUSE_REPEAT && !step->is_twin)
        return verdict_names[copy->verdict];
    return step->after.folded ? cause_explain(step->after.folded) : copy->rules;
}

static struct caption caption_of(struct arena *arena, const struct session *session,
                                 const struct step *step)
{
    const struct copy *copy = ledger_copy(session->ledger, arena, step->id);
    struct caption caption = {.why = why_of(step, copy), .thread = "", .title = ""};
    if (copy) {
        struct thread_key key = config_resolve(arena, session->config, &copy->key);
        caption.thread = thread_name(arena, &key);
        caption.title = ledger_thread(session->ledger, arena, &key, 0).title;
    }
    return caption;
}

static const char *clause(struct arena *arena, const char *verb, const struct labels *labels)
{
    return labels_are_empty(labels)
               ? ""
               : arena_printf(arena, "%s %s", verb, labels_text(arena, labels));
}

/* "Fold to GitBox/Folded (duplicate)" */
static const char *step_in_words(struct arena *arena, const struct step *step, const char *why)
{
    static const char *const verbs[] = {
        [ACTION_FOLD] = "Fold",   [ACTION_UNFOLD] = "Unfold", [ACTION_REFILE] = "Refile",
        [ACTION_LABEL] = "Label", [ACTION_INHERIT] = "Label", [ACTION_RESTORE] = "Restore"};
    const struct change *change = &step->change;
    struct labels added = change->add;
    if (step->action == ACTION_FOLD)
        added.flags &= ~FLAG_SEEN; /* that goes without saying */
    const char *where = change_moves(change) ? arena_printf(arena, " to %s", change->to)
                        : step->action == ACTION_LABEL || step->action == ACTION_INHERIT
                            ? ""
                            : " in place";
    return arena_printf(arena, "%s%s%s%s%s%s%s", verbs[step->action], where,
                        clause(arena, *where ? ", adding" : " with", &added),
                        clause(arena, ", removing", &change->remove), *why ? " (" : "", why,
                        *why ? ")" : "");
}

const char *step_in_full(struct arena *arena, const struct session *session,
                         const struct step *step)
{
    struct caption caption = caption_of(arena, session, step);
    return arena_printf(arena, "%s%s%s%s%s", step_in_words(arena, step, caption.why),
                        *caption.thread ? ": " : "", caption.thread, *caption.title ? " " : "",
                        caption.title);
}

static json_t *step_json(struct arena *arena, struct store *store, const struct step *step,
                         const struct caption *caption)
{
    const struct field fields[] = {
        {"action",
         json_text(action_names[step->action == ACTION_INHERIT ? ACTION_LABEL : step->action])},
        {"why", json_text(caption->why)},
        {"thread", json_text(caption->thread)},
        {"title", json_text(caption->title)},
        {"file", json_text(store->ops->describe(store, arena, &step->found))},
        {"from", json_text(step->change.from.folder)},
        {"to", json_text(step->change.to)},
        {"labels", json_text(labels_text(arena, &step->change.add))},
        {"removed_labels", json_text(labels_text(arena, &step->change.remove))},
        {NULL},
    };
    return json_fields(fields);
}

static void count_step(struct preview *preview, struct arena *scratch, const char *heading,
                       const struct caption *caption)
{
    struct arena *arena = preview->session->arena;
    uint64_t digest = digest_add(digest_of(span_of(heading)), span_of(caption->thread));
    struct line *line = table_get(&preview->lines_by_digest, digest);
    if (!line) {
        line = *ARRAY_PUSH(arena, &preview->lines) = arena_alloc(arena, sizeof *line);
        *line = (struct line){.heading = arena_copy(arena, printable(scratch, heading)),
                              .thread = arena_copy(arena, caption->thread),
                              .title = arena_copy(arena, printable(scratch, caption->title))};
        table_set(&preview->lines_by_digest, digest, line);
    }
    line->count++;
}

void preview_add(const struct step *step, void *context)
{
    struct preview *preview = context;
    struct arena arena = {0};
    struct caption caption = caption_of(&arena, preview->session, step);
    if (preview->json) {
        progress_erase();
        print_json_item(step_json(&arena, preview->session->store, step, &caption),
                        preview->printed++);
    } else {
        const char *words = step_in_words(&arena, step, caption.why);
        if (change_moves(&step->change))
            words = arena_printf(&arena, "From %s: %s", step->change.from.folder, words);
        count_step(preview, &arena, words, &caption);
    }
    arena_free(&arena);
}

static int in_order(const void *a, const void *b)
{
    const struct line *left = *(struct line *const *)a, *right = *(struct line *const *)b;
    int order = strcmp(left->heading, right->heading);
    if (!order && left->count != right->count)
        return left->count > right->count ? -1 : 1;
    return order ? order : strcmp(left->thread, right->thread);
}

/* On a terminal it is cut to fit; in a pipe nothing is. */
static void print_line(const struct line *line)
{
    struct arena arena = {0};
    const char *text = arena_printf(&arena, "%*" PRId64 "  %-*s %s", COUNT_WIDTH, line->count,
                                    THREAD_WIDTH, line->thread, line->title);
    if (output_is_terminal())
        text = text_fit(&arena, text, output_columns() - 1);
    printf("%s\n", arena_string(&arena, span_trim_end(span_of(text))));
    arena_free(&arena);
}

void preview_end(struct preview *preview, const struct summary *summary, enum summary_kind kind)
{
    if (preview->json) {
        printf("\n], \"summary\": ");
        print_json(summary_json(summary), "}\n");
        return;
    }
    struct line **lines = preview->lines.items;
    if (preview->lines.count)
        qsort(lines, preview->lines.count, sizeof *lines, in_order);
    for (size_t i = 0; i < preview->lines.count; i++) {
        if (i == 0 || strcmp(lines[i - 1]->heading, lines[i]->heading) != 0) {
            printf("%s", i ? "\n" : "");
            print_wrapped(lines[i]->heading, 0);
        }
        print_line(lines[i]);
    }
    printf("%s", preview->lines.count ? "\n" : "");
    report_summary(summary, kind, true, false);
}
