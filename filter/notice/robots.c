/* The robots that report whether a change builds and passes its tests. */
#include "prose.h"

#include <ctype.h>

#include "gitbox/base/text.h"
#include "gitbox/mail/scan.h"

enum { MAX_WORDS = 200 };

enum part { WHOLE, FIRST_LINE, LAST_BULLET };

/* Phrases have "|" between them. A "#" at the start of one stands for a number other than 0. The
 * first row that finds anything decides. */
static const struct robot {
    const char *actors;
    const char *needs; /* in the text; or NULL */
    enum part part;
    const char *fail, *pass;
} robots[] = {
    {.actors = "*-yetus|Apache-HBase",
     .part = FIRST_LINE,
     .fail = "-1 overall",
     .pass = "+1 overall"},
    /* A bullet is a commit, which passes if any of its runs does. */
    {.actors = "flinkbot|hudi-bot", .part = LAST_BULLET, .fail = "", .pass = "[SUCCESS]"},
    {.actors = "flinkbot|hudi-bot", .part = LAST_BULLET, .fail = "[FAILURE]", .pass = ""},
    {.actors = "SparkQA",
     .fail = "This patch **fails|test status failure",
     .pass = "passes all tests|test status success"},
    {.actors = "AmplabJenkins|asfbot|asfgit|asf-ci", .fail = "Test FAILed", .pass = "Test PASSed"},
    {.actors = "asfbot|asfgit|asf-ci", .part = FIRST_LINE, .fail = "FAILURE", .pass = "SUCCESS"},
    {.actors = "blueorangutan",
     .needs = "Packaging result",
     .fail = "\u2716|:heavy_multiplication_x:",
     .pass = "\u2714|:heavy_check_mark:"},
    {.actors = "blueorangutan", .fail = "Trillian Build Failed|# have error", .pass = "# look OK"},
    {.actors = "codecov*", .fail = "# Tests Failed:", .pass = ""},
    {.actors = "github-actions*",
     .needs = "Results for commit",
     .fail = "# \u274c|# :x:|# [:x:]|# \U0001f525|# :fire:|# [:fire:]",
     .pass = "# \u2705|# \u2714|# :heavy_check_mark:|# [:heavy_check_mark:]"},
    {.actors = "github-actions*", .part = FIRST_LINE, .fail = "Checks are failing", .pass = ""},
};

/* Each site names its own, so these are tried on all comments there. The configuration says whose
 * count. */
static const struct robot on_gerrit[] = {
    {.part = FIRST_LINE, .fail = "Verified-1|Verified-2", .pass = "Verified+1|Verified+2"},
    {.fail = "Build Failed|Build Unstable|Build failed",
     .pass = "Build Successful|Build succeeded"},
};

static bool is_robot(const struct robot *robot, const char *actor)
{
    for (struct span rest = span_of(robot->actors); rest.len;) {
        char pattern[32] = "";
        struct span name = span_head(span_take_until(&rest, '|'), sizeof pattern - 1);
        if (name_matches(memcpy(pattern, name.data, name.len), actor))
            return true;
    }
    return false;
}

static bool ends_with_count(struct span text)
{
    size_t digits = 0;
    while (digits < text.len && isdigit((unsigned char)text.data[text.len - 1 - digits]))
        digits++;
    return digits > 1 || (digits && span_end(text)[-1] != '0');
}

/* The first line that has one of the phrases, or NULL. */
static const char *find_line(struct arena *arena, struct span text, const char *phrases)
{
    for (struct span list = span_of(phrases); list.len;) {
        struct span phrase = span_take_until(&list, '|');
        bool is_counted = span_take(&phrase, "#");
        const char *wanted = arena_string(arena, phrase);
        for (struct span rest = text; scan_past(&rest, wanted);) {
            struct span before = span_between(text.data, rest.data - phrase.len);
            if (is_counted && !ends_with_count(before))
                continue;
            struct span line = span_between(text.data, span_end(span_take_until(&rest, '\n')));
            return text_line(arena, span_head(span_last_line(line), MAX_WORDS));
        }
    }
    return NULL;
}

static struct stated_vote read_report(struct arena *arena, const struct robot *robot,
                                      struct span text)
{
    if (robot->needs && !span_find(text, robot->needs))
        return (struct stated_vote){0};
    if (robot->part == LAST_BULLET) {
        const char *bullet = span_find_last_line(text, "* ");
        text = bullet ? span_between(bullet, span_end(text)) : span_of("");
    }
    text = robot->part == WHOLE ? text : span_take_until(&text, '\n');
    const char *line = find_line(arena, text, robot->fail);
    if (line)
        return (struct stated_vote){.vote = VOTE_FAIL, .words = line};
    line = find_line(arena, text, robot->pass);
    return (struct stated_vote){.vote = line ? VOTE_PASS : VOTE_NONE, .words = line};
}

struct stated_vote robots_find_result(struct arena *arena, const struct notice *notice)
{
    struct stated_vote stated = {0};
    for (size_t i = 0; i < COUNT_OF(robots) && !stated.vote; i++)
        if (is_robot(&robots[i], notice->actor))
            stated = read_report(arena, &robots[i], notice->text);
    for (size_t i = 0; i < COUNT_OF(on_gerrit) && !stated.vote; i++)
        if (notice->source == SOURCE_GERRIT)
            stated = read_report(arena, &on_gerrit[i], notice->text);
    return stated;
}
