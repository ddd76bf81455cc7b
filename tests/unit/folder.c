#include "units.h"

#include "store/maildir/maildir.h"

static void names_are_in_modified_utf7(void **state)
{
    (void)state;
    assert_string_equal(folder_utf7(scratch, "台北/日本語"), "&U,BTFw-/&ZeVnLIqe-");
    assert_string_equal(folder_utf7(scratch, "R&D é"), "R&-D &AOk-");
    assert_string_equal(folder_utf7(scratch, "\xF0\x9F\x98\x80"), "&2D3eAA-");
}

static void only_modified_utf7_is_decoded(void **state)
{
    (void)state;
    static const char *const others[] = {"R&D", "&AOk", "&AGE-", "&2D0-", "Café", "&"};
    assert_string_equal(folder_of_utf7(scratch, "&U,BTFw-/&ZeVnLIqe-"), "台北/日本語");
    assert_string_equal(folder_of_utf7(scratch, "R&-D &AOk-"), "R&D é");
    assert_string_equal(folder_of_utf7(scratch, "&2D3eAA-"), "\xF0\x9F\x98\x80");
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_string_equal(folder_of_utf7(scratch, others[i]), others[i]);
}

static void special_folders_are_known_at_the_top_only(void **state)
{
    (void)state;
    assert_int_equal(folder_role("trash"), ROLE_TRASH);
    assert_int_equal(folder_role("[Gmail]/Sent Mail"), ROLE_SENT);
    assert_int_equal(folder_role("INBOX.Junk.2020"), ROLE_JUNK);
    assert_int_equal(folder_role("GitBox/spam"), ROLE_PLAIN);
    assert_int_equal(folder_role("Sentry"), ROLE_PLAIN);
    assert_int_equal(folder_role("INBOX"), ROLE_PLAIN);
}

static void a_key_outlasts_flags_and_uids(void **state)
{
    (void)state;
    assert_string_equal(mailfile_key(scratch, "cur/1.x,U=12,S=3:2,FSa"), "1.x,S=3");
    assert_string_equal(mailfile_key(scratch, "new/1.x"), "1.x");
    uint64_t letters = mailfile_letters("cur/1.x:2,zSaF");
    assert_string_equal(mailfile_name(scratch, "1.x", letters), "cur/1.x:2,FSaz");
    assert_string_equal(mailfile_name(scratch, "1.x", 0), "new/1.x");
}

int folder_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_in_modified_utf7),
        cmocka_unit_test(only_modified_utf7_is_decoded),
        cmocka_unit_test(special_folders_are_known_at_the_top_only),
        cmocka_unit_test(a_key_outlasts_flags_and_uids),
    };
    return cmocka_run_group_tests_name("folder", tests, NULL, NULL);
}
