#include "cli.h"

#include "gitbox/base/file.h"
#include "gitbox/base/progress.h"

struct findings {
    struct names errors, warnings, failures;
    size_t rules, tests;
    const struct inspection *server; /* or NULL */
    const struct matches *matches;   /* or NULL */
    struct summary mailbox;
};

static struct findings examine(struct arena *arena, const struct config *config)
{
    struct findings findings = {.rules = rules_count(config), .mailbox.arena = arena};
    struct marks marks = marks_load(arena, config);
    names_add_all(arena, &findings.errors, &config->errors);
    names_add_all(arena, &findings.errors, &marks.errors);
    if (config->errors.count == 0) {
        findings.warnings = rules_warnings(arena, config);
        findings.failures = rules_run_tests(arena, config, plan_foresee, &findings.tests);
    }
    return findings;
}

/* Without our name in front, so that editors can jump to the place. */
static void print_each(struct arena *arena, const struct names *lines)
{
    ARRAY_EACH (line, lines)
        (void)fprintf(stderr, "%s\n", printable(arena, *line));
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

static void print_as_json(const struct invocation *call, const struct findings *findings, bool ok)
{
    const struct field fields[] = {
        {"ok", json_boolean(ok)},
        {"file", json_text(call->config->path)},
        {"rules", json_count(findings->rules)},
        {"tests", json_count(findings->tests)},
        {"errors", json_names(&findings->errors)},
        {"warnings", json_names(&findings->warnings)},
        {"failures", json_names(&findings->failures)},
        {"server", findings->server ? server_json(call->session, findings->server) : json_null()},
        {"spared", summary_folders_json(call->arena, &findings->mailbox.spared)},
        {"matches", findings->matches ? matches_json(findings->matches) : json_null()},
        {NULL},
    };
    print_json(json_fields(fields), "\n");
}

/* A dry run of a sweep, on a private copy of the ledger. */
static int count_matches(struct invocation *call, struct findings *findings)
{
    struct session *session = call->session;
    struct matches *matches = matches_begin(call->arena, call->config);
    const struct sweep_options options = {
        .is_dry_run = true, .on_trial = matches_add, .context = matches};
    struct summary summary = {.arena = call->arena};
    int status = cli_list_folders(call, &(struct names){0});
    if (status != EX_OK)
        return status;
    cli_warn_of_missing_ledger(call);
    bool completed =
        session_open_ledger(session, LEDGER_SCRATCH) && sweep_run(session, &options, &summary);
    progress_erase();
    if (completed && cli_server_status(call) == EX_OK)
        findings->matches = matches;
    return cli_summary_status(call, &summary, completed);
}

static int examine_mailbox(struct invocation *call, struct findings *findings)
{
    int status = cli_use_mailbox(call);
    if (session_is_on_server(call->session))
        findings->server = session_inspect(call->session);
    if (status == EX_OK && (findings->server || file_exists(session_mailbox(call->session))))
        sweep_find_spared(call->session, &findings->mailbox);
    status = status == EX_OK ? cli_server_status(call) : status;
    return status == EX_OK && call->option[OPT_MATCHES] ? count_matches(call, findings) : status;
}

int run_check(struct invocation *call)
{
    cli_load_config(call);
    struct session *session = call->session;
    struct findings findings = examine(call->arena, call->config);
    int status = findings.errors.count || findings.failures.count ? EX_CONFIG : EX_OK;
    /* The counts may show why a test fails. */
    if (status == EX_OK || (call->option[OPT_MATCHES] && !findings.errors.count)) {
        int of_mailbox = examine_mailbox(call, &findings);
        status = status == EX_OK ? of_mailbox : status;
    }
    if (call->option[OPT_JSON]) {
        print_as_json(call, &findings, status == EX_OK);
        return status;
    }
    print_findings(call->arena, call->config->path, &findings);
    if (findings.server)
        server_print(session, findings.server);
    summary_print_spared(&findings.mailbox, SWEEP_SAMPLE);
    if (findings.matches)
        matches_print(findings.matches, session_mailbox(session));
    return status;
}
