#include "gitbox/report.h"

#include <inttypes.h>
#include <string.h>

enum { EXAMPLES = 2, NEARLY_ALL_PERCENT = 95, ENOUGH_TO_TELL = 10, INDENT = 9 };

struct example {
    const char *thread, *title, *actor, *message_id;
    enum event event;
    time_t date;
};

struct rule_matches {
    struct rule_outline rule;
    int64_t results[TRIAL_STOPPED + 1];
    int64_t folders_lost;
    ARRAY_OF(struct example) examples; /* each of another thread */
};

struct matches {
    struct arena *arena;
    int64_t notices;
    ARRAY_OF(struct rule_matches) rules;
};

struct matches *matches_begin(struct arena *arena, const struct config *config)
{
    struct matches *matches = arena_alloc(arena, sizeof *matches);
    matches->arena = arena;
    for (size_t i = 0; i < rules_count(config); i++)
        ARRAY_PUSH(arena, &matches->rules)->rule = rules_outline(arena, config, i);
    return matches;
}

static void add_example(struct arena *arena, struct rule_matches *rule, const struct plan *plan)
{
    const struct notice *notice = plan->notice;
    ARRAY_EACH (example, &rule->examples)
        if (rule->examples.count == EXAMPLES || strcmp(example->thread, plan->thread_name) == 0)
            return;
    *ARRAY_PUSH(arena, &rule->examples) = (struct example){
        .thread = arena_copy(arena, plan->thread_name),
        .title = arena_copy(arena, *notice->title ? notice->title : plan->recall.thread.title),
        .actor = arena_copy(arena, person_name(arena, notice->actor)),
        .message_id = arena_copy(arena, notice->message_id),
        .event = notice->event,
        .date = notice->date,
    };
}

void matches_add(const struct plan *plan, void *context)
{
    struct matches *matches = context;
    matches->notices++;
    ARRAY_EACH (trial, &plan->outcome.trials) {
        struct rule_matches *rule = &matches->rules.items[trial - plan->outcome.trials.items];
        rule->results[trial->result]++;
        rule->folders_lost += trial->folder_lost;
        if (trial->result == TRIAL_MATCHED)
            add_example(matches->arena, rule, plan);
    }
}

static int64_t times_tried(const struct matches *matches, const struct rule_matches *rule)
{
    return matches->notices - rule->results[TRIAL_STOPPED] - rule->results[TRIAL_SKIPPED];
}

static bool matches_nearly_all(const struct matches *matches, const struct rule_matches *rule)
{
    int64_t tried = times_tried(matches, rule);
    return rule->rule.has_conditions && tried >= ENOUGH_TO_TELL &&
           rule->results[TRIAL_MATCHED] * 100 >= tried * NEARLY_ALL_PERCENT;
}

static const char *why_nothing(const struct matches *matches, const struct rule_matches *rule)
{
    if (rule->results[TRIAL_EXCEPTED])
        return ": its `unless` holds wherever its `when` does";
    return rule->results[TRIAL_STOPPED] && !times_tried(matches, rule)
               ? ": earlier rules stop all mail"
               : "";
}

/* What its writer is unlikely to have meant. */
static struct names remarks_on(const struct matches *matches, const struct rule_matches *rule)
{
    struct arena *arena = matches->arena;
    struct names remarks = {0};
    int64_t matched = rule->results[TRIAL_MATCHED], gave_up = rule->results[TRIAL_GAVE_UP];
    bool nearly_all = matches_nearly_all(matches, rule);
    if (matches->notices && !matched)
        names_add(arena, &remarks,
                  arena_printf(arena, "It matches nothing%s.", why_nothing(matches, rule)));
    if (nearly_all)
        names_add(arena, &remarks, "It matches nearly all the mail that it is tried on.");
    if (rule->rule.bracketed && (nearly_all || (matches->notices && !matched)))
        names_add(arena, &remarks,
                  arena_printf(arena,
                               "In \"%s\", [ ] stands for any one of the characters inside; "
                               "write \\\\[ and \\\\] for brackets.",
                               rule->rule.bracketed));
    if (matched && rule->folders_lost == matched)
        names_add(arena, &remarks, "Its folder never wins: an earlier rule names one each time.");
    if (gave_up)
        names_add(arena, &remarks,
                  arena_printf(arena, "A pattern hit the match limit on %s.",
                               counted(arena, gave_up, "notice")));
    return remarks;
}

static json_t *example_json(const struct example *example)
{
    const struct field fields[] = {
        {"thread", json_text(example->thread)},
        {"title", json_text(example->title)},
        {"event", json_text(event_names[example->event])},
        {"actor", json_text(example->actor)},
        {"date", json_time(example->date)},
        {"message_id", json_text(example->message_id)},
        {NULL},
    };
    return json_fields(fields);
}

static json_t *rule_json(const struct matches *matches, const struct rule_matches *rule)
{
    struct names remarks = remarks_on(matches, rule);
    json_t *examples = json_array();
    ARRAY_EACH (example, &rule->examples)
        json_append(examples, example_json(example));
    const struct field fields[] = {
        {"name", json_text(rule->rule.name)},
        {"line", json_integer(rule->rule.line)},
        {"matched", json_integer(rule->results[TRIAL_MATCHED])},
        {"tried", json_integer(times_tried(matches, rule))},
        {"folder_lost", json_integer(rule->folders_lost)},
        {"nearly_all", json_boolean(matches_nearly_all(matches, rule))},
        {"remarks", json_names(&remarks)},
        {"examples", examples},
        {NULL},
    };
    return json_fields(fields);
}

json_t *matches_json(const struct matches *matches)
{
    json_t *rules = json_array();
    ARRAY_EACH (rule, &matches->rules)
        json_append(rules, rule_json(matches, rule));
    return JSON_OBJECT({"notices", json_integer(matches->notices)}, {"rules", rules});
}

static void print_example(struct arena *arena, const struct example *example)
{
    const char *line =
        printable(arena, arena_printf(arena, "%s, %s by %s: %s", example->thread,
                                      event_names[example->event], example->actor, example->title));
    if (output_is_terminal())
        line = shortened(arena, line, output_columns() - INDENT - 1);
    printf("%*s%s\n", INDENT, "", paint(arena, DIM, line));
}

static void print_rule(const struct matches *matches, const struct rule_matches *rule)
{
    struct arena *arena = matches->arena;
    struct names remarks = remarks_on(matches, rule);
    printf("\n%s: matches %" PRId64 " of %" PRId64, paint(arena, BOLD, rule->rule.name),
           rule->results[TRIAL_MATCHED], matches->notices);
    if (times_tried(matches, rule) < matches->notices)
        printf(" (%" PRId64 " not tried)", matches->notices - times_tried(matches, rule));
    if (rule->folders_lost)
        printf("; its folder loses for %" PRId64, rule->folders_lost);
    printf("\n");
    ARRAY_EACH (remark, &remarks) {
        printf("  %s  ", paint(arena, YELLOW, "Note:"));
        print_wrapped(*remark, INDENT);
    }
    ARRAY_EACH (example, &rule->examples)
        print_example(arena, example);
}

void matches_print(const struct matches *matches, const char *mailbox)
{
    printf("%s: %s\n", mailbox, counted(matches->arena, matches->notices, "notice"));
    if (!matches->notices || !matches->rules.count)
        return;
    printf("A rule is not tried after a `stop`, nor on repeats unless it names `verdict`.\n");
    ARRAY_EACH (rule, &matches->rules)
        print_rule(matches, rule);
}
