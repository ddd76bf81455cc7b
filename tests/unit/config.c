/* Loading the configuration, and what `check` says of it. */
#include "units.h"

#include "gitbox/decide.h"
#include "rules/schema.h"

#define RULE(body) "rules = ({" body "});"
#define WHEN(body) RULE("when = {" body "};")

struct slip_case {
    const char *text, *error;
};

static void check_errors(const struct slip_case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct config *config = config_parse(scratch, "c", span_of(cases[i].text));
        assert_contains(names_join(scratch, &config->errors, "\n"), cases[i].error);
        assert_int_equal(config->errors.count, 1);
    }
}

static void slips_of_syntax_are_named(void **state)
{
    (void)state;
    static const struct slip_case cases[] = {
        {"# a\n/* b\n*/ me = alice;", "c:3: syntax error: a string needs \"double quotes\""},
        {"me = 'alice';", "a string needs plain \"double quotes\""},
        {"me = \"alice;\n", "c:1: this string has no closing quote on its line"},
        {"me = [\"a\" \"b\"];", "a comma is missing between two strings"},
        {"me = [\"a\"; \"b\"];", "the items of a list are separated by commas"},
        {"me = \"\\x00\";", "a string cannot hold \\x00"},
        {"me = \"a\\", "c:1: this string has no closing quote on its line"},
        {"# a\nme", "c:2: syntax error"},
        {"me = \"a\"; / / b", "c:1: syntax error"},
        {"re/* a */file = true;", "c:1: syntax error"},
        {"me = ;", "a value is missing"},
        {"me =\xC2\xA0\"a\";", "there is a no-break space"},
        {"mé = \"a\";", "only ASCII is allowed"},
        {"keywords = yes;", "write true or false"},
        {"/* me = \"a\";", "this /* comment is never closed"},
        {"@include \"other\"", "@include is not supported"},
        {"rules = [{}];", "a list of groups takes ( ), not [ ]"},
        {"rules = ({}\n{});", "c:1: syntax error: a comma is missing between two groups"},
        {"rules = ({}", "a bracket is still open at the end"},
        {WHEN("number = 010;"), "write this number without a leading zero"},
        {WHEN("number = 12345678901;"), "this number is too large"},
        {WHEN("idle = 14d;"), "a duration is a string, as in \"14d\""},
    };
    check_errors(cases, COUNT_OF(cases));
}

static void wrong_settings_are_named(void **state)
{
    (void)state;
    static const struct slip_case cases[] = {
        {"\nfoldr = \"A\";", "c:2: unknown key `foldr`; did you mean `folder`?"},
        {"keywords = \"true\";", "`keywords` must be true or false, without quotes"},
        {"me = 1;", "`me` must be a string in double quotes, or a list of them"},
        {"me = \"a, b\";", "\"a, b\" is not a login"},
        {"me = \"@me\";", "`me` must name your login"},
        {"sources = [];", "`sources` must not be an empty list"},
        {"layout = \"mh\";", "\"mh\" is not one of: maildir++, fs"},
        {"maildir = \"Mail\";", "`maildir` must start with / or ~/"},
        {"separator = \"ab\";", "`separator` must be one character"},
        {"prefix = \"INBOX\";", "`prefix` must end with the `separator`"},
        {"folded = \"inbox\";", "`folded` cannot be INBOX"},
        {"folded = \"{repo}\";", "`folded` takes no variables"},
        {"aliases = ({from = \"a\";});", "an alias needs a repository in `from` and in `to`"},
        {"aliases = ({from = \"a\"; to = \"b\";}, {from = \"a\"; to = \"c\";});",
         "apache/a has an alias already"},
        {"aliases = ({from = \"a\"; to = \"b\";}, {from = \"b\"; to = \"a\";});",
         "the aliases of apache/b go round in a circle"},
    };
    check_errors(cases, COUNT_OF(cases));
}

static void wrong_rules_are_named(void **state)
{
    (void)state;
    static const struct slip_case cases[] = {
        {RULE("bot = true;"), "`bot` is a condition; put it inside when = { }"},
        {WHEN("fold = true;"), "`fold` is no condition; put it after the closing }"},
        {WHEN("actor = \"@me\";"), "\"@me\" needs the setting me"},
        {WHEN("repo = \"a//c\";"), "is not a repository"},
        {WHEN("idle = \"soon\";"), "is not a duration"},
        {WHEN("text = \"(\";"), "is not a pattern: missing closing parenthesis"},
        {WHEN("text = \"\\n\";"), "holds a control character"},
        {RULE("folder = \"../A\";"), "it is a name inside the Maildir, not a path"},
        {RULE("folder = \"{repo\";"), "has unbalanced braces"},
        {RULE("folder = \"}repo{\";"), "has unbalanced braces"},
        {RULE("folder = \"{rep}\";"), "has the unknown variable {rep}; did you mean {repo}?"},
        {RULE("tags = \"\";"), "must have 1 to 50 characters"},
        {RULE("tags = \"-a\";"), "must not start with -"},
        {RULE("tags = \"a b\";"), "must be an IMAP keyword"},
    };
    check_errors(cases, COUNT_OF(cases));
}

static void only_the_default_file_may_be_missing(void **state)
{
    (void)state;
    const char *missing = temporary_file("missing", NULL);
    const struct config *defaults = config_load(scratch, missing, false);
    assert_int_equal(defaults->errors.count, 0);
    assert_string_equal(defaults->folded, "GitBox/Folded");
    assert_int_equal(rules_count(defaults), 0);
    assert_int_equal(config_load(scratch, missing, true)->errors.count, 1);
    assert_int_equal(rules_count(config_load(scratch, temporary_file("rule", RULE("")), true)), 1);
}

static void aliases_are_followed_to_their_end(void **state)
{
    (void)state;
    const struct config *config = config_from(
        "aliases = ({from = \"a\"; to = \"b\";}, {from = \"Incubator-B\"; to = \"c\";});");
    struct names spellings = config_resolve(scratch, config, key_of("b#7")).aliases;
    assert_string_equal(config_thread_name(scratch, config, key_of("a#7")), "apache/c#7");
    assert_string_equal(names_join(scratch, &spellings, " "), "apache/a apache/b");
}

static void trust_looks_at_the_topmost_field(void **state)
{
    (void)state;
    static const struct {
        const char *header;
        bool trusted;
    } cases[] = {
        {"Auth: pass\nList: dev\n", true},
        {"Auth: pass\n", false},
        {"Auth: fail\nAuth: pass\nList: dev\n", false},
        {"Local: yes\n", true},
    };
    const struct config *config =
        config_from("trust = ({Auth = \"^pass\"; List = \"dev\";}, {Local = \".\";});");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct mail mail = mail_split(span_of(cases[i].header));
        assert_int_equal(config_trusts(scratch, config, &mail), cases[i].trusted);
    }
}

static void wrong_keys_get_advice(void **state)
{
    (void)state;
    static const struct {
        const struct key *keys;
        const char *name, *advice;
    } cases[] = {
        {condition_keys, "Subject", "did you mean `title`?"},
        {condition_keys, "from", "did you mean `actor`?"},
        {condition_keys, "to", "did you mean `list`?"},
        {condition_keys, "List-Id", "did you mean `list`?"},
        {condition_keys, "reveiwer", "did you mean `reviewer`?"},
        {condition_keys, "fileinto", "did you mean `folder`, after the closing }?"},
        {condition_keys, "labels", "did you mean `label`?"},
        {condition_keys, "seen", "is no condition"},
        {condition_keys, "date", "`date`; gitbox-filter.conf(5) lists them"},
        {rule_keys, "move", "did you mean `folder`?"},
        {rule_keys, "to", "did you mean `folder`?"},
        {rule_keys, "mark_as_read", "did you mean `seen`?"},
        {rule_keys, "flg", "did you mean `flag`?"},
        {rule_keys, "subject", "did you mean `title`, inside when = { }?"},
        {rule_keys, "titel", "did you mean `title`, inside when = { }?"},
        {rule_keys, "label", "or label mail with `tags`"},
        {rule_keys, "discard", "no rule deletes mail"},
        {rule_keys, "colour", "`colour`; gitbox-filter.conf(5) lists them"},
        {imap_keys, "PassCmd", "did you mean `password_command`?"},
        {imap_keys, "password", "no secret is stored"},
        {imap_keys, "subject", "`subject`; gitbox-filter.conf(5) lists them"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(advice_on_key(scratch, cases[i].keys, cases[i].name), cases[i].advice);
}

#define STOPPED \
    "c:1: warning: rule \"line 1\" is never reached: rule \"a\" stops all of its mail first"
#define AFTER(first, second) "rules = ({name = \"a\"; stop = true;" first "}, {" second "});"

static void rules_that_never_apply_are_found(void **state)
{
    (void)state;
    static const struct slip_case cases[] = {
        {AFTER("", ""), STOPPED},
        {AFTER("when = {repo = [\"a\", \"b\"];};", "when = {repo = \"a\"; bot = true;};"), STOPPED},
        {AFTER("when = {repo = \"a\";};", "when = {repo = [\"a\", \"b\"];};"), ""},
        {AFTER("when = {repo = \"a\";};", "when = ({repo = \"a\";}, {bot = true;});"), ""},
        {AFTER("unless = {bot = true;};", ""), ""},
        {AFTER("unless = {bot = true;};", "unless = {bot = true;};"), STOPPED},
        {AFTER("when = {repo = \"k*\";};", "when = {repo = \"apache/kite\";};"), STOPPED},
        {"rules = ({name = \"a\"; folder = \"A\";}, {name = \"b\"; folder = \"B\";});",
         "c:1: warning: rule \"b\" has a folder that never wins: rule \"a\" names one first for "
         "all of its mail"},
        {WHEN("source = \"jira\";"), "c:1: warning: rule \"line 1\" has a condition that never "
                                     "holds: its `source` needs \"jira\" in `sources`"},
        {WHEN("event = \"approved\";") "tests = ({notice = {source = \"github\";"
                                       "event = \"approved\";};});",
         ""},
        {AFTER("", "when = {verdict = \"stale\";};"), ""},
        {RULE("when = {bot = true;}; unless = {bot = true;};"),
         "c:1: warning: rule \"line 1\" is never reached: its `unless` holds whenever its `when` "
         "does"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct names warnings =
            rules_warnings(scratch, config_parse(scratch, "c", span_of(cases[i].text)));
        assert_string_equal(names_join(scratch, &warnings, "\n"), cases[i].error);
    }
}

#define TESTING(notice, expect)                                                        \
    "me = \"ann\";" RULE(                                                              \
        "when = {author = \"@me\";}; folder = \"Mine\"; tags = [\"a\", \"b\"];"        \
        "flag = true; keep = \"latest\";") "tests = ({name = \"t\"; notice = {" notice \
                                           "}; expect = {" expect "};});"

static void the_configuration_tests_itself(void **state)
{
    (void)state;
    static const struct slip_case cases[] = {
        {TESTING("author = \"@me\";", "folder = \"Mine\"; tags = [\"b\", \"a\"]; flag = true;"
                                      "seen = false; keep = \"latest\";"),
         ""},
        {TESTING("verdict = \"stale\";", "folder = \"GitBox/Folded\"; fold = true; seen = true;"),
         ""},
        {TESTING("", "folder = \"Mine\";"), "c:1: test \"t\": `folder` is \"\", not \"Mine\""},
        {TESTING("author = \"ann\";", "tags = \"a\";"),
         "c:1: test \"t\": `tags` is [a, b], not [a]"},
        {TESTING("", "fold = true;"), "c:1: test \"t\": `fold` is false, not true"},
        {TESTING("", ""), "c:1: test \"t\" expects nothing"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        size_t count;
        struct names failures = rules_run_tests(
            scratch, config_parse(scratch, "c", span_of(cases[i].text)), plan_foresee, &count);
        assert_string_equal(names_join(scratch, &failures, "\n"), cases[i].error);
        assert_int_equal(count, 1);
    }
}

int config_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slips_of_syntax_are_named),
        cmocka_unit_test(wrong_settings_are_named),
        cmocka_unit_test(wrong_rules_are_named),
        cmocka_unit_test(only_the_default_file_may_be_missing),
        cmocka_unit_test(aliases_are_followed_to_their_end),
        cmocka_unit_test(trust_looks_at_the_topmost_field),
        cmocka_unit_test(wrong_keys_get_advice),
        cmocka_unit_test(rules_that_never_apply_are_found),
        cmocka_unit_test(the_configuration_tests_itself),
    };
    return cmocka_run_group_tests_name("config", tests, NULL, NULL);
}
