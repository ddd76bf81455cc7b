#include "units.h"

#include "filter/store/maildir/maildir.h"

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

static void roles_follow_from_names(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        enum role role;
    } folders[] = {
        {"trash", ROLE_TRASH},
        {"[Gmail]/Sent Mail", ROLE_SENT},
        {"INBOX.Junk.2020", ROLE_JUNK},
        {"GitBox/spam", ROLE_PLAIN},
        {"Sentry", ROLE_PLAIN},
        {"INBOX", ROLE_PLAIN},
        {"All Mail", ROLE_ALL},
        {"[Gmail]/Lists/kite", ROLE_PLAIN},
        {"[Gmail]", ROLE_PLAIN},
        {"[Gmail].Starred", ROLE_ALL},
        {"work/[Google Mail]/Alle Nachrichten", ROLE_ALL},
        {"work/[Gmail]_Spam", ROLE_JUNK},
        {"Papierkorb", ROLE_TRASH},
        {"INBOX/papierkorb/2020", ROLE_TRASH},
        {"[Gmail]/Papierkorb", ROLE_TRASH},
        {"Papierkorb2", ROLE_PLAIN},
        {"GitBox/Papierkorb", ROLE_PLAIN},
        {"Old/Gone", ROLE_TRASH},
        {"Old", ROLE_PLAIN},
    };
    const struct names trash = names_split(scratch, "Papierkorb, INBOX.Old.Gone", ',');
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (folder_role(&trash, folders[i].name) != folders[i].role)
            fail_msg("%s has another role", folders[i].name);
}

static void a_key_outlasts_flags_and_uids(void **state)
{
    (void)state;
    assert_string_equal(mailfile_key(scratch, "cur/1.x,U=12,S=3:2,FSa"), "1.x,S=3");
    assert_string_equal(mailfile_key(scratch, "new/1.x"), "1.x");
    uint64_t letters = mailfile_letters("cur/1.x:2,zSaF");
    assert_string_equal(mailfile_name(scratch, "1.x", span_of(":"), letters), "cur/1.x:2,FSaz");
    assert_string_equal(mailfile_name(scratch, "1.x", span_of(":"), 0), "new/1.x");
    assert_string_equal(mailfile_key(scratch, "cur/1.x,U=2;2,S"), "1.x");
    static const char *const without_flags[] = {"new/1.x,S=2,W", "new/1.x2,S", "new/2,S",
                                                "new/1;2,S=3"};
    for (size_t i = 0; i < COUNT_OF(without_flags); i++)
        assert_string_equal(mailfile_key(scratch, without_flags[i]),
                            without_flags[i] + strlen("new/"));
}

int folder_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_in_modified_utf7),
        cmocka_unit_test(only_modified_utf7_is_decoded),
        cmocka_unit_test(roles_follow_from_names),
        cmocka_unit_test(a_key_outlasts_flags_and_uids),
    };
    return cmocka_run_group_tests_name("folder", tests, NULL, NULL);
}
