#include "gitbox/report.h"

#include <string.h>

#include "gitbox/work/session.h"
#include "transcript.h"

struct wording {
    const struct copy *revision;
    const char *text;   /* NULL if it has been pruned, or shed and its mail is gone */
    const char *before; /* the previous wording, or NULL */
};

struct wordings {
    struct wording *items;
    size_t count;
};

/* The copies that have a wording of the post, from every sender, by date. */
static struct copies read_revisions(struct session *session, const struct thread_key *key,
                                    const char *post)
{
    struct arena *arena = session->arena;
    struct copies all = ledger_copies(session->ledger, arena, key), revisions = {0};
    ARRAY_EACH (copy, &all)
        if (strcmp(copy->post, post) == 0 && copy->text_digest &&
            copy->verdict != VERDICT_DUPLICATE && copy->verdict != VERDICT_REMOVED)
            *ARRAY_PUSH(arena, &revisions) = *copy;
    ledger_read_texts(session->ledger, arena, &revisions);
    texts_recover(session, &revisions);
    copies_sort_by_date(&revisions);
    return revisions;
}

/* Without the extras. */
static struct span text_of(const struct copy *revision)
{
    struct span texts = revision->public_text;
    return span_take_until(&texts, NOTICE_SEPARATOR);
}

/* Another sender's copy of the same words, or of their beginning, is no revision. */
static bool is_echo(struct arena *arena, const struct copy *revision, const struct copies *all)
{
    struct span words = notice_words(arena, text_of(revision));
    ARRAY_EACH (other, all) {
        struct span others = notice_words(arena, text_of(other));
        if (source_traits[revision->source].may_be_cut)
            others = span_head(others, words.len);
        bool preferred =
            source_traits[other->source].dates_edits || source_traits[revision->source].may_be_cut;
        if (other->source != revision->source && preferred && other->public_text.len &&
            span_equal(words, others))
            return true;
    }
    return false;
}

static struct wordings wordings_of(struct arena *arena, const struct copies *revisions)
{
    struct wordings wordings = {0};
    ARRAY_EACH (revision, revisions) {
        if (!source_traits[revision->source].dates_edits && is_echo(arena, revision, revisions))
            continue;
        /* A mail with the same id but another actor is about another comment. */
        const struct wording *last = wordings.count ? &wordings.items[wordings.count - 1] : NULL;
        bool follows = last && (source_traits[revision->source].shares_opening ||
                                person_is(last->revision->actor, revision->actor));
        struct wording wording = {
            .revision = revision,
            .text = revision->public_text.len ? text_block(arena, text_of(revision)) : NULL,
            .before = follows ? last->text : NULL};
        if (!wording.text || !wording.before || strcmp(wording.text, wording.before) != 0)
            *ARRAY_PUSH(arena, &wordings) = wording;
    }
    return wordings;
}

static void print_text(struct arena *arena, const char *subject, const struct wordings *wordings)
{
    printf("%s\n", subject);
    ARRAY_EACH (wording, wordings) {
        const struct copy *revision = wording->revision;
        printf("\n%s\n",
               paint(arena, BOLD,
                     arena_printf(arena, "Revision %td, %s, by %s", wording - wordings->items + 1,
                                  time_for_people(arena, revision->date),
                                  person_name(arena, revision->actor))));
        const char *text = !wording->text ? "(pruned)"
                           : wording->before
                               ? word_diff(arena, wording->before, wording->text, true)
                               : wording->text;
        struct span rest = span_of(text), line;
        while (span_take_line(&rest, &line))
            printf("    %.*s\n", (int)line.len, line.data);
    }
}

static json_t *wordings_json(struct arena *arena, const struct wordings *wordings)
{
    json_t *array = json_array();
    ARRAY_EACH (wording, wordings) {
        bool compares = wording->text && wording->before;
        const struct field fields[] = {
            {"date", json_time(wording->revision->date)},
            {"actor", json_person(wording->revision->actor)},
            {"source", json_text(source_names[wording->revision->source])},
            {"text", json_text(wording->text)},
            {"diff",
             json_text(compares ? word_diff(arena, wording->before, wording->text, false) : NULL)},
            {NULL},
        };
        json_append(array, json_fields(fields));
    }
    return array;
}

bool report_history(struct session *session, const struct link *link, const char *post, bool json)
{
    struct arena *arena = session->arena;
    const char *thread = thread_name(arena, &link->key);
    struct copies revisions = {0};
    if (*post)
        revisions = read_revisions(session, &link->key, post);
    if (!ledger_ok(session->ledger) || revisions.count == 0)
        return false;
    struct wordings wordings = wordings_of(arena, &revisions);
    if (json)
        print_json(JSON_OBJECT({"thread", json_text(thread)}, {"comment", json_text(link->comment)},
                               {"revisions", wordings_json(arena, &wordings)}),
                   "\n");
    else
        print_text(arena, arena_printf(arena, "%s %s", thread, post), &wordings);
    return true;
}
