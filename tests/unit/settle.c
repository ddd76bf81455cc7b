/* The rule for hiding and showing, as tables: what is wanted, what is found, and the steps. */
#include "units.h"

#include "gitbox/decide/settle.h"

/* A message. Unless it says otherwise, it lies in the inbox, where we filed it. */
struct side {
    const char *in, *labels, *filed, *origin, *given, *message_id;
    enum cause folded;
    enum role role;
    enum ground ground;
    bool was_read, arrives, handed, moved, missing, wished_away;
};

struct settling {
    const char *steps;
    struct wanted wanted;
    struct side own, cover;
    bool in_place;
};

static const char *or_else(const char *text, const char *otherwise)
{
    return text ? text : otherwise;
}

static struct found found_of(const struct side *side)
{
    const char *folder = or_else(side->in, side->arrives ? "" : "INBOX");
    return (struct found){{folder, "1"},
                          side->role ? side->role : folder_role(&(struct names){0}, folder),
                          labels_from_text(scratch, or_else(side->labels, "")),
                          .undo_data = ""};
}

static struct copy copy_of(const struct side *side, uint64_t id)
{
    enum placed_by placed_by = side->arrives  ? PLACED_BY_NOBODY
                               : side->handed ? PLACED_BY_HOST
                               : side->moved  ? PLACED_BY_READER
                                              : PLACED_BY_US;
    const char *folder = side->handed ? "" : or_else(side->filed, found_of(side).place.folder);
    return (struct copy){id, .message_id = or_else(side->message_id, ""), .ground = side->ground,
                         .cover = id + 1,
                         .filing = {placed_by,
                                    {folder, "1"},
                                    or_else(side->origin, ""),
                                    side->folded,
                                    side->was_read,
                                    labels_from_text(scratch, or_else(side->given, ""))}};
}

static void add_part(struct buf *text, const char *prefix, const char *part)
{
    buf_add_string(text, *part ? prefix : "");
    buf_add_string(text, part);
}

static const char *steps_text(const struct steps *steps)
{
    struct buf text = {scratch};
    ARRAY_EACH (step, steps) {
        add_part(&text, step->needs_previous ? ", then " : "",
                 change_is_empty(&step->change) ? "stay" : action_names[step->action]);
        add_part(&text, " to ", change_moves(&step->change) ? step->change.to : "");
        add_part(&text, " +", labels_text(scratch, &step->change.add));
        add_part(&text, " -", labels_text(scratch, &step->change.remove));
        add_part(&text, " as ", cause_names[step->after.folded]);
    }
    return steps->count ? buf_string(&text) : "not ours";
}

static void check(const struct settling *cases, size_t count)
{
    for (const struct settling *c = cases; c < cases + count; c++) {
        const struct folding folding = {c->in_place ? NULL : "Folded", true};
        const struct copy own = copy_of(&c->own, 1), other = copy_of(&c->cover, 2);
        struct found here = found_of(&c->own), there = found_of(&c->cover);
        there.place.key = "2";
        const struct cover cover = {&other, c->cover.missing ? NULL : &there, c->cover.wished_away};
        struct steps steps = settle(scratch, &folding, &c->wanted, &own, &here, &cover);
        if (strcmp(steps_text(&steps), c->steps) != 0)
            fail_msg("row %td: \"%s\", not \"%s\"", c - cases + 1, steps_text(&steps), c->steps);
    }
}

#define RULES .by_rules = true
#define FOLD(cause) "fold to Folded +\\Seen as " cause

static void a_cover_must_be_in_sight(void **state)
{
    (void)state;
    static const struct settling cases[] = {
        {FOLD("repeat"), {CAUSE_REPEAT}},
        {FOLD("superseded"), {CAUSE_SUPERSEDED}, .cover = {"Archive", .filed = "INBOX"}},
        {FOLD("repeat"), {CAUSE_REPEAT}, .cover = {.filed = "Folded", .folded = CAUSE_RULE}},
        {"fold +\\Seen folded as repeat", {CAUSE_REPEAT}, .in_place = true},
        {"stay", {CAUSE_NONE}},
        {"stay", {CAUSE_REPEAT}, .cover = {.missing = true}},
        {"stay", {CAUSE_REPEAT}, .cover = {"Trash"}},
        {"stay", {CAUSE_REPEAT}, .cover = {"Junk"}},
        {"stay", {CAUSE_REPEAT}, .cover = {"Folded"}},
        {"stay", {CAUSE_REPEAT}, .cover = {"All Mail", .role = ROLE_ALL}},
        {"stay", {CAUSE_REPEAT}, .cover = {.labels = "\\Deleted"}},
        {"stay", {CAUSE_REPEAT}, .cover = {"Once Folded", .folded = CAUSE_RULE}},
        {"stay", {CAUSE_REPEAT}, .cover = {.folded = CAUSE_RULE}, true},
        {"stay", {CAUSE_REPEAT}, .cover = {.folded = CAUSE_RULE, .handed = true}, true},
    };
    check(cases, COUNT_OF(cases));
}

#define WISHED_AWAY .folded = CAUSE_RULE, .wished_away = true

static void a_wish_extends_to_repeats_only(void **state)
{
    (void)state;
    static const struct settling cases[] = {
        {FOLD("rule"), {RULES, CAUSE_RULE}, .cover = {.missing = true}},
        {FOLD("muted"), {CAUSE_SUPERSEDED, RULES, CAUSE_MUTED}},
        {FOLD("repeat"), {CAUSE_REPEAT, RULES, CAUSE_MUTED}},
        {FOLD("repeat"), {CAUSE_REPEAT}, .cover = {"Folded", WISHED_AWAY}},
        {"stay", {CAUSE_REPEAT}, .cover = {"Folded", "\\Deleted", WISHED_AWAY}},
        {"stay", {CAUSE_REPEAT}, .cover = {"Trash", .filed = "Folded", WISHED_AWAY}},
        {"stay", {CAUSE_REPEAT}, {.ground = GROUND_OTHER_SENDER}, {"Folded", WISHED_AWAY}},
        {"stay", {CAUSE_SUPERSEDED}, .cover = {"Folded", WISHED_AWAY}},
        {"stay", {CAUSE_OUTRANKED}, .cover = {"Folded", WISHED_AWAY}},
    };
    check(cases, COUNT_OF(cases));
}

#define FOLDED(cause) "Folded", "\\Seen", .given = "\\Seen", .folded = (cause)

static void only_the_end_of_a_wish_unfolds(void **state)
{
    (void)state;
    static const struct settling cases[] = {
        {"unfold to Lists -\\Seen", {RULES}, {FOLDED(CAUSE_RULE), .origin = "Lists"}},
        {"unfold to Lists", {RULES}, {FOLDED(CAUSE_MUTED), .origin = "Lists", .was_read = true}},
        {"unfold to Mine -\\Seen", {RULES, .folder = "Mine"}, {FOLDED(CAUSE_RULE), .origin = "A"}},
        {"unfold to Rest -\\Seen", {RULES, .fallback = "Rest"}, {FOLDED(CAUSE_OUTDATED)}},
        {"unfold to Rest", {RULES, .fallback = "Rest", {FLAG_SEEN}}, {FOLDED(CAUSE_RULE)}},
        {"unfold -\\Seen folded",
         {RULES},
         {.labels = "\\Seen folded", .folded = CAUSE_RULE},
         .in_place = true},
        {"stay as rule", {CAUSE_NONE}, {FOLDED(CAUSE_RULE)}},
        {"stay as muted", {RULES, CAUSE_MUTED}, {FOLDED(CAUSE_RULE)}},
        {"stay as superseded", {CAUSE_SUPERSEDED, RULES}, {FOLDED(CAUSE_RULE)}},
        {"stay as outdated", {RULES, .keeps_latest = true}, {FOLDED(CAUSE_OUTDATED)}},
        {"stay as repeat", {CAUSE_REPEAT, RULES}, {FOLDED(CAUSE_REPEAT)}, {.missing = true}},
        {"stay as found", {RULES}, {FOLDED(CAUSE_FOUND_FOLDED)}},
        {"stay as rule", {RULES, CAUSE_RULE}, {FOLDED(CAUSE_FOUND_FOLDED)}},
    };
    check(cases, COUNT_OF(cases));
}

static void mail_is_filed_and_labelled_once(void **state)
{
    (void)state;
    static const struct settling cases[] = {
        {"label to Mine +\\Flagged",
         {RULES, .folder = "Mine", "Rest", {FLAG_FLAGGED}},
         {.arrives = true}},
        {"label to Rest", {RULES, .fallback = "Rest"}, {.arrives = true}},
        {"stay", {RULES, .folder = "Mine"}},
        {"stay", {RULES, .fallback = "Rest", .refile = true}},
        {"refile to Mine", {RULES, .folder = "Mine", .refile = true}},
        {"label +\\Flagged", {RULES, .labels = {FLAG_FLAGGED}}},
        {"stay", {RULES, .labels = {FLAG_FLAGGED}}, {.labels = "\\Flagged"}},
        {"stay", {RULES, .labels = {FLAG_FLAGGED}}, {.given = "\\Flagged"}},
        {"stay", {RULES, .labels = {FLAG_FLAGGED}, .noted = {FLAG_FLAGGED}}},
        {"stay as rule", {RULES, CAUSE_RULE}, {"Folded", .given = "\\Seen", .folded = CAUSE_RULE}},
    };
    check(cases, COUNT_OF(cases));
}

static void the_cover_inherits_first(void **state)
{
    (void)state;
    static const struct settling cases[] = {
        {"inherit +\\Flagged \\Answered todo, then " FOLD("superseded"),
         {CAUSE_SUPERSEDED},
         {.labels = "\\Flagged \\Answered todo"}},
        {"fold to Folded as superseded", {CAUSE_SUPERSEDED}, {.labels = "\\Seen"}},
        {"inherit +\\Seen, then fold to Folded as outranked",
         {CAUSE_OUTRANKED},
         {.labels = "\\Seen"}},
        {FOLD("repeat"), {CAUSE_REPEAT}, {.labels = "\\Flagged"}, {.labels = "\\Flagged"}},
        {FOLD("repeat"), {CAUSE_REPEAT}, {.labels = "\\Flagged"}, {.given = "\\Flagged"}},
        {FOLD("rule"), {RULES, CAUSE_RULE}, {.labels = "\\Flagged"}},
    };
    check(cases, COUNT_OF(cases));
}

static void folding_marks_no_shown_namesake_as_read(void **state)
{
    (void)state;
    static const struct settling cases[] = {
        {"fold to Folded as repeat", {CAUSE_REPEAT}, {.message_id = "a"}, {.message_id = "a"}},
        {FOLD("repeat"),
         {CAUSE_REPEAT},
         {.message_id = "a"},
         {.labels = "\\Seen", .message_id = "a"}},
        {FOLD("repeat"), {CAUSE_REPEAT}, {.message_id = "a"}, {.message_id = "b"}},
        {"fold to Folded as rule", {RULES, CAUSE_RULE, .shares_name = true}},
    };
    check(cases, COUNT_OF(cases));
}

static void the_readers_filing_stands(void **state)
{
    (void)state;
    static const struct settling cases[] = {
        {"not ours", {RULES, CAUSE_RULE}, {"Archive", .filed = "INBOX"}},
        {"not ours", {RULES, CAUSE_RULE}, {.moved = true}},
        {"not ours", {RULES, CAUSE_RULE}, {.labels = "\\Deleted"}},
        {"stay", {CAUSE_SUPERSEDED, .is_readers = true}, {"Lists", .handed = true}},
        {FOLD("superseded"), {CAUSE_SUPERSEDED}, {.handed = true}},
        {FOLD("superseded"),
         {CAUSE_SUPERSEDED, .is_readers = true},
         {"Lists", .handed = true},
         {"Lists", .handed = true}},
    };
    check(cases, COUNT_OF(cases));
}

int settle_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cover_must_be_in_sight),
        cmocka_unit_test(a_wish_extends_to_repeats_only),
        cmocka_unit_test(only_the_end_of_a_wish_unfolds),
        cmocka_unit_test(mail_is_filed_and_labelled_once),
        cmocka_unit_test(the_cover_inherits_first),
        cmocka_unit_test(folding_marks_no_shown_namesake_as_read),
        cmocka_unit_test(the_readers_filing_stands),
    };
    return cmocka_run_group_tests_name("settle", tests, NULL, NULL);
}
