#include "cli/cli.h"

#include "base/file.h"

struct findings {
    struct names errors, warnings, failures;
    size_t rules, tests;
};

static struct findings examine(struct arena *arena, const struct config *config)
{
    struct findings findings = {.rules = rules_count(config)};
    struct marks marks = marks_load(arena, config);
    names_add_all(arena, &findings.errors, &config->errors);
    names_add_all(arena, &findings.errors, &marks.errors);
    if (config->errors.count == 0) {
        findings.warnings = rules_unreachable(arena, config);
        findings.failures = rules_run_tests(arena, config, plan_foresee, &findings.tests);
    }
    return findings;
}

/* Without our name in front, so that editors can jump to the place. */
static void print_each(struct arena *arena, const struct names *lines)
{
    ARRAY_EACH (line, lines)
        (void)fprintf(stderr, "%s\n", text_line(arena, span_of(*line)));
}

static void print_findings(struct arena *arena, const char *path, const struct findings *findings)
{
    print_each(arena, &findings->errors);
    print_each(arena, &findings->warnings);
    print_each(arena, &findings->failures);
    if (findings->errors.count || findings->failures.count)
        return;
    if (file_exists(path))
        printf("%s: %s, %s passed\n", path, counted(arena, (int64_t)findings->rules, "rule"),
               counted(arena, (int64_t)findings->tests, "test"));
    else
        printf("%s does not exist.\nThe defaults apply; `gitbox-filter init` writes a first one.\n",
               path);
}

int run_check(struct invocation *call)
{
    const char *path = cli_config_path(call);
    struct findings findings =
        examine(call->arena, config_load(call->arena, path, call->option[OPT_CONFIG] != NULL));
    bool ok = findings.errors.count == 0 && findings.failures.count == 0;
    if (call->option[OPT_JSON])
        print_json(json_pack("{sb so sI sI so so so}", "ok", ok, "file", json_text(path), "rules",
                             (json_int_t)findings.rules, "tests", (json_int_t)findings.tests,
                             "errors", json_names(&findings.errors), "warnings",
                             json_names(&findings.warnings), "failures",
                             json_names(&findings.failures)),
                   "\n");
    else
        print_findings(call->arena, path, &findings);
    return ok ? EX_OK : EX_CONFIG;
}
