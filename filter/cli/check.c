#include "cli/cli.h"

#include "base/file.h"
#include "report/server.h"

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

static void print_as_json(const char *path, const struct findings *findings, bool ok,
                          json_t *server)
{
    const struct field fields[] = {
        {"ok", json_boolean(ok)},
        {"file", json_text(path)},
        {"rules", json_integer((json_int_t)findings->rules)},
        {"tests", json_integer((json_int_t)findings->tests)},
        {"errors", json_names(&findings->errors)},
        {"warnings", json_names(&findings->warnings)},
        {"failures", json_names(&findings->failures)},
        {"server", server},
        {NULL},
    };
    print_json(json_fields(fields), "\n");
}

int run_check(struct invocation *call)
{
    struct session *session = &call->session;
    const char *path = cli_config_path(call);
    *session = (struct session){call->arena,
                                config_load(call->arena, path, call->option[OPT_CONFIG] != NULL)};
    struct findings findings = examine(call->arena, session->config);
    int status = findings.errors.count || findings.failures.count ? EX_CONFIG : EX_OK;
    if (status == EX_OK && cli_is_for_server(call))
        status = cli_hand_over(call);
    const struct inspection *server = call->server ? call->server->inspect(session) : NULL;
    if (call->server)
        status = call->server->status(session);

    if (call->option[OPT_JSON]) {
        print_as_json(path, &findings, status == EX_OK,
                      server ? server_json(session, server) : json_null());
        return status;
    }
    print_findings(call->arena, path, &findings);
    if (server)
        server_print(session, server);
    return status;
}
