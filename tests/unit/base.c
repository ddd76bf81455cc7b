#include "units.h"

#include "gitbox/base/digest.h"
#include "gitbox/base/names.h"
#include "gitbox/base/table.h"
#include "gitbox/base/text.h"

static void spans_reach_past_a_nul(void **state)
{
    (void)state;
    struct span rest = {"a\0b\nc", 5}, line;
    assert_true(span_take_line(&rest, &line));
    assert_int_equal(line.len, 3);
    assert_non_null(span_find(line, "b"));
    assert_span(rest, "c");
}

static void numbers_do_not_overflow(void **state)
{
    (void)state;
    int64_t number;
    struct span large = span_of("3000000000x"), too_large = span_of("9999999999999999999");
    assert_true(span_take_number(&large, &number));
    assert_int_equal(number, INT64_C(3000000000));
    assert_false(span_take_number(&too_large, &number));
    assert_int_equal(too_large.len, 19);
}

static void arrays_keep_their_items_as_they_grow(void **state)
{
    (void)state;
    ARRAY_OF(int) numbers = {0};
    for (int i = 0; i < 100; i++)
        *ARRAY_PUSH(scratch, &numbers) += i;
    int sum = 0;
    ARRAY_EACH (number, &numbers)
        sum += *number;
    assert_int_equal(sum, 4950);
}

static void allocations_of_any_size_keep_apart(void **state)
{
    (void)state;
    enum { LONGEST = 600 };
    char *strings[LONGEST];
    struct buf growing = {scratch};
    for (int len = 0; len < LONGEST; len++) {
        strings[len] = arena_printf(scratch, "%*s", len, "");
        assert_int_equal((uintptr_t)strings[len] % _Alignof(max_align_t), 0);
        arena_release(scratch, arena_alloc(scratch, (size_t)len));
        buf_add_byte(&growing, 'x');
    }
    for (size_t len = 0; len < LONGEST; len++)
        assert_true(strspn(strings[len], " ") == len && strlen(strings[len]) == len);
    assert_int_equal(span_count(buf_span(&growing), 'x'), LONGEST);
}

static void only_a_star_is_special_in_a_name(void **state)
{
    (void)state;
    assert_true(name_matches("*[bot]", "Renovate[BOT]"));
    assert_true(name_matches("a*b*", "axxbb"));
    assert_false(name_matches("*[bot]", "robot"));
    assert_false(name_matches("a?", "ab"));
    assert_false(name_matches("a*b", "abc"));
}

static void text_fits_in_columns_not_bytes(void **state)
{
    (void)state;
    assert_string_equal(text_fit(scratch, "été", 5), "été  ");
    assert_string_equal(text_fit(scratch, "日本語の題", 8), "日本... ");
    assert_string_equal(text_fit(scratch, "abcd", 2), "ab");
}

static void digests_mind_the_boundaries(void **state)
{
    (void)state;
    assert_int_not_equal(digest_add(digest_of(span_of("ab")), span_of("c")),
                         digest_add(digest_of(span_of("a")), span_of("bc")));
    assert_int_equal(digest_of(span_of("")), 0);
}

static void a_table_keeps_colliding_keys_as_it_grows(void **state)
{
    (void)state;
    static char values[100];
    struct table table = {scratch};
    assert_null(table_get(&table, 1));
    for (uint64_t i = 1; i < sizeof values; i++)
        table_set(&table, i << 32, &values[i]);
    for (uint64_t i = 1; i < sizeof values; i++)
        assert_ptr_equal(table_get(&table, i << 32), &values[i]);
    assert_null(table_get(&table, 1));

    table_set(&table, UINT64_C(1) << 32, values);
    assert_ptr_equal(table_get(&table, UINT64_C(1) << 32), values);
    assert_int_equal(table.count, sizeof values - 1);
}

int base_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spans_reach_past_a_nul),
        cmocka_unit_test(numbers_do_not_overflow),
        cmocka_unit_test(arrays_keep_their_items_as_they_grow),
        cmocka_unit_test(allocations_of_any_size_keep_apart),
        cmocka_unit_test(only_a_star_is_special_in_a_name),
        cmocka_unit_test(text_fits_in_columns_not_bytes),
        cmocka_unit_test(digests_mind_the_boundaries),
        cmocka_unit_test(a_table_keeps_colliding_keys_as_it_grows),
    };
    return cmocka_run_group_tests_name("base", tests, NULL, NULL);
}
