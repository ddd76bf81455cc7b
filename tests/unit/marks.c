/* The file of muted and followed threads. */
#include "units.h"

#include "gitbox/base/file.h"
#include "gitbox/rules/marks.h"

static const struct config *config_beside(const char *threads)
{
    temporary_file("threads", threads);
    return config_parse(scratch, temporary_file("config", NULL),
                        span_of("aliases = ({from = \"glider\"; to = \"kite\";});"));
}

static void the_last_line_about_a_thread_counts(void **state)
{
    (void)state;
    const struct config *config = config_beside("# mine\n\nmute kite#7\nfollow apache/glider#7\n"
                                                "mute kite#8 # noisy\nignore kite#9\n");
    struct marks marks = marks_load(scratch, config);
    assert_int_equal(marks_find(&marks, config, key_of("kite#7")), MARK_FOLLOW);
    assert_int_equal(marks_find(&marks, config, key_of("glider#8")), MARK_MUTE);
    assert_int_equal(marks_find(&marks, config, key_of("kite#9")), MARK_NONE);
    assert_int_equal(marks_find(&marks, config, key_of("tvm#8")), MARK_NONE);
    assert_int_equal(marks_find(&marks, config, key_of("forge.example/apache/kite#7")), MARK_NONE);
    assert_int_equal(marks.errors.count, 1);
    assert_contains(marks.errors.items[0],
                    "threads:6: expected \"mute REPO#N\" or \"follow REPO#N\"");
}

static void storing_a_mark_leaves_other_lines_alone(void **state)
{
    (void)state;
    const struct config *config = config_beside("# mine\nmute glider#7\nnonsense\nmute kite#8");
    struct span text = span_of("");
    assert_true(marks_store(
        scratch, config, &(struct marked_thread){.mark = MARK_FOLLOW, .key = *key_of("kite#7")}));
    assert_true(marks_store(scratch, config,
                            &(struct marked_thread){.mark = MARK_NONE, .key = *key_of("kite#8")}));
    assert_true(file_read_text(scratch, temporary_file("threads", NULL), &text));
    assert_span(text, "# mine\nnonsense\nfollow apache/kite#7\n");
}

int marks_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_line_about_a_thread_counts),
        cmocka_unit_test(storing_a_mark_leaves_other_lines_alone),
    };
    return cmocka_run_group_tests_name("marks", tests, NULL, NULL);
}
